"""Every exception becomes a result with a code."""

import logging

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next

logger = logging.getLogger(__name__)


async def report_failures(call: Call, proceed: Next) -> Result:
    try:
        return await proceed(call)
    except ToolError as error:
        return Result.failure(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            return Result.failure(from_os_error(error))
        logger.exception("%s failed unexpectedly (call %s)", call.name, call.id)
        return Result.failure(
            ToolError(
                "internal",
                f"{call.name} hit a bug ({type(error).__name__}). The server's log has the details under {call.id}.",
            )
        )

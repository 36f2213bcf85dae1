"""The last stage: run the handler, and hold what it returns to its spec."""

import base64
import inspect
import json
import logging
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic_core import to_jsonable_python

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.validate import Validator

logger = logging.getLogger(__name__)


async def run_handler(call: Call) -> Result:
    binding = call.tool.binding
    call.begun = True
    running = binding.handler(call, binding.stub.input_type.model_validate(call.own_arguments))
    if not inspect.isawaitable(running):
        raise ToolError("internal", f"{call.name} has a bug: its handler is a plain `def`, not an `async def`.")
    result = Result.success(await running)
    if call.spec.kind == "resource" and isinstance(result.data, bytes):
        result = replace(result, data={"blob": base64.b64encode(result.data).decode()})
    if call.spec.whole_output:
        _check_output(call, _validator(call.spec.whole_output), result.data)
    if notices := [mark["notice"] for mark in call.spec.deprecations if _is_used(mark, call.arguments)]:
        result = replace(result, message=" ".join([result.message, *notices]).strip())
    return result


@cache
def _validator(schema: str) -> Validator:
    return Validator(json.loads(schema))


def _check_output(call: Call, validator: Validator, output: Any) -> None:
    if not validator.problems(output):
        return
    # A plain dict may hold a path, a date or a model, which will be sent as JSON.
    if problems := validator.problems(to_jsonable_python(output)):
        # They quote the result, so they stay in the log.
        logger.error("%s returned what its spec does not allow (call %s): %s", call.name, call.id, " ".join(problems))
        raise ToolError(
            "internal",
            f"{call.name} ran, but hit a bug: its result breaks its own schema. "
            f"The server's log has the details under {call.id}.",
        )


def _is_used(deprecation: JsonObject, arguments: JsonObject) -> bool:
    if "parameter" not in deprecation:
        return True
    given = arguments.get(deprecation["parameter"])
    if "value" not in deprecation:
        return given is not None
    values = given if isinstance(given, list) else [given]
    return any(deprecation["value"] in (value, json.dumps(value)) for value in values)

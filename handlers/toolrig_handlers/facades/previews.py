"""What an approval shows of bash_kill."""

from toolrig import Call
from toolrig.core.permissions.previews import Preview
from toolrig_generated.models.facades import BashKillInput
from toolrig_handlers.facades.background import Background
from toolrig_handlers.shared.previews import stopping


async def kill(call: Call, args: BashKillInput) -> Preview:
    return await stopping(call, call.service(Background).get(args.id).job_id)

"""The pipeline stage that sends a call with `machine` to that worker."""

from dataclasses import replace

from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.permissions.previews import Preview
from toolrig.core.pipeline.stage import Next

# The other mixins' parameters have done their work by now. These still serve the worker's approvals and audit log.
_PASSED_ON = frozenset({"purpose", "explanation"})


async def route(call: Call, proceed: Next) -> Result:
    if call.machine is None:
        return await proceed(call)
    # Imported late, as most servers never reach a worker.
    from toolrig.remote.controller.channel import WorkerChannel

    result = await WorkerChannel(call, call.machine).invoke(call.name, _arguments_for_worker(call))
    # To the worker's handler the call was a local one.
    if isinstance(result.data, dict) and result.data.get("machine", call.machine) is None:
        result = replace(result, data={**result.data, "machine": call.machine})
        call.make_room_for(result)
    return result


async def preview_on_worker(call: Call) -> Preview | None:
    from toolrig.remote.controller.channel import WorkerChannel

    assert call.machine is not None
    return await WorkerChannel(call, call.machine).preview(_arguments_for_worker(call))


def _arguments_for_worker(call: Call) -> JsonObject:
    kept_here = call.spec.mixin_parameters - _PASSED_ON
    return {name: value for name, value in call.arguments.items() if name not in kept_here}

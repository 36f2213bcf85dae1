"""A call's way into a worker's pipeline."""

from dataclasses import dataclass
from typing import Any

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Image, Result
from toolrig.core.call import Call
from toolrig.core.permissions.previews import Preview
from toolrig.remote.controller.fleet import Fleet, Worker
from toolrig.remote.controller.relay import on_behalf_of
from toolrig.remote.link.messages import CallReply, CallRequest, ToolRequest
from toolrig.remote.link.peer import Peer, PeerLost
from toolrig.version import __version__


@dataclass(frozen=True, slots=True)
class WorkerChannel:
    """Sends calls that this controller has validated. The worker may have an older or newer version of the tool."""

    call: Call
    machine: str

    async def invoke(self, tool: str, arguments: JsonObject) -> Result:
        fleet = self.call.service(Fleet)
        worker = await fleet.named(self.machine)
        with worker.busy_with("calls"):
            peer = await worker.peer()
            if tool not in worker.tools:
                raise self._mismatch(worker, f"has no {tool}.")
            result = await self._send(worker, peer, tool, arguments)
            if worker.tools[tool] == fleet.tools[tool] or not self._did_not_understand(result):
                return result
            # Many clients spell out every default, which uses nothing that the worker lacks.
            needed = _without_defaults(arguments, self.call.spec.input_schema)
            if needed != arguments:
                result = await self._send(worker, peer, tool, needed)
            if self._did_not_understand(result):
                cause = f"has another version of {tool}, which cannot take this call. {result.message}"
                raise self._mismatch(worker, cause)
            return result

    async def preview(self, arguments: JsonObject) -> Preview | None:
        """What the call would do there. Raises the `ToolError` that it is bound to fail with."""
        call = self.call
        worker = await call.service(Fleet).named(self.machine)
        request = ToolRequest(tool=call.name, arguments=arguments, caller=on_behalf_of(call))
        with worker.busy_with("calls"):
            try:
                message = await worker.relay.request(await worker.peer(), call, self.machine, "preview", request)
            except PeerLost:
                raise ToolError("machine_offline", f"Worker `{self.machine}` went away. Try again later.") from None
            except ToolError as error:
                if error.code != "schema_mismatch":
                    raise
                return self._no_preview()
        reply = CallReply.of(message)
        result = Result(reply.ok, reply.text, reply.data)
        if result.code == "invalid_argument" and worker.tools[call.name] != call.service(Fleet).tools[call.name]:
            return self._no_preview()
        result.raise_if_failed()
        return Preview.model_validate(result.data) if result.data else None

    def _no_preview(self) -> Preview | None:
        if not self.call.spec.preview.files:
            return None
        return Preview(facts=["The worker runs another version of toolrig, and cannot show what this would change"])

    async def _send(self, worker: Worker, peer: Peer, tool: str, arguments: JsonObject) -> Result:
        call = self.call
        request = CallRequest(tool=tool, arguments=arguments, limit=call.result_limit, caller=on_behalf_of(call))
        if call.approved_files is not None:
            request.approved_files = dict(call.approved_files)
        try:
            message = await worker.relay.request(peer, call, self.machine, "call", request)
        except PeerLost:
            raise self._lost(tool) from None
        reply = CallReply.of(message)
        call.result_limit = reply.limit
        call.begun = reply.begun
        images = [Image(data, mime_type) for data, mime_type in zip(message.blobs, reply.images, strict=True)]
        return Result(reply.ok, reply.text, reply.data, images, reply.meta)

    def _did_not_understand(self, result: Result) -> bool:
        """Whether the worker's schema refused arguments that ours took. Nothing has run then."""
        return result.code == "invalid_argument" and not self.call.begun

    def _mismatch(self, worker: Worker, cause: str) -> ToolError:
        return ToolError(
            "schema_mismatch",
            f"Worker `{self.machine}` (toolrig {worker.version}) {cause} To upgrade it to the controller's toolrig "
            f"({__version__}) and pack (`{self.call.tool.pack.name}`), run the command from a new invite there.",
        )

    def _lost(self, tool: str) -> ToolError:
        if self.call.policy.effect == "read":
            return ToolError("machine_offline", f"Worker `{self.machine}` went away during {tool}. Try again later.")
        return ToolError(
            "outcome_unknown",
            f"Worker `{self.machine}` went away during {tool}, which may or may not have taken effect. "
            "It will not be sent again. Check its effect before you repeat it.",
        )


def _without_defaults(value: Any, shape: JsonObject) -> Any:
    """The value without the optional properties, at any depth, that only repeat their default or are null."""
    for option in (shape, *shape.get("anyOf", ())):
        if isinstance(value, list) and "items" in option:
            return [_without_defaults(item, option["items"]) for item in value]
        if isinstance(value, dict) and "properties" in option:
            kept = {}
            for name, item in value.items():
                inner = option["properties"].get(name, {})
                if name in option.get("required", ()) or item != inner.get("default"):
                    kept[name] = _without_defaults(item, inner)
            return kept
    return value

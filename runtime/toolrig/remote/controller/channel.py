"""A call's way into a worker's pipeline."""

from dataclasses import dataclass

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Image, Result
from toolrig.core.call import Call
from toolrig.remote.controller.fleet import Fleet, Worker
from toolrig.remote.link.link import Message
from toolrig.remote.link.peer import PeerLost
from toolrig.version import __version__


@dataclass(frozen=True, slots=True)
class WorkerChannel:
    call: Call
    machine: str

    async def invoke(self, tool: str, arguments: JsonObject) -> Result:
        call = self.call
        worker = call.service(Fleet).named(self.machine)
        with worker.busy_with("calls"):
            peer = await worker.peer()
            self._check_schema(worker, tool)
            body = {"tool": tool, "arguments": arguments, "limit": call.result_limit}
            try:
                reply = await worker.relay.request(peer, call, self.machine, "call", body)
            except PeerLost:
                raise self._lost(tool) from None
        # The worker has bounded the result, to more than usual if a parameter asked for that.
        call.result_limit = reply.body["limit"]
        call.begun = reply.body["begun"]
        return _result(reply)

    def _check_schema(self, worker: Worker, tool: str) -> None:
        theirs = worker.tools.get(tool)
        if theirs != self.call.service(Fleet).tools[tool]:
            raise ToolError(
                "schema_mismatch",
                f"Worker `{self.machine}` (toolrig {worker.version}) has {'another version of' if theirs else 'no'} "
                f"{tool}. Give it the same toolrig ({__version__}) and pack (`{self.call.tool.pack.name}`) as the "
                "controller; the command from a new invite does that.",
            )

    def _lost(self, tool: str) -> ToolError:
        if self.call.policy.effect == "read":
            return ToolError("machine_offline", f"Worker `{self.machine}` went away during {tool}. Try again later.")
        return ToolError(
            "outcome_unknown",
            f"Worker `{self.machine}` went away during {tool}, which may or may not have taken effect. "
            "It will not be sent again. Check its effect before you repeat it.",
        )


def _result(reply: Message) -> Result:
    body = reply.body
    images = [Image(data, mime_type) for data, mime_type in zip(reply.blobs, body["images"], strict=True)]
    return Result(body["ok"], body["message"], body["data"], images, body["meta"])

"""What a worker does for its controller: calls, resets and its part in transfers, all under its own jail and mode."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from functools import partial

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.catalog.specs import Policy
from toolrig.core import pipeline
from toolrig.core.asking import Answer, Question
from toolrig.core.call import Call, Caller
from toolrig.core.pipeline.approval import approve
from toolrig.core.pipeline.failures import report_failures
from toolrig.core.pipeline.mode import check_mode
from toolrig.core.pipeline.record import record
from toolrig.core.runtime import Runtime
from toolrig.remote.link.link import Message
from toolrig.remote.link.peer import Peer, PeerLost, unknown_operation
from toolrig.remote.transfer.service import TransferService


class WorkerCalls:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: dict[Call, asyncio.Task[Result]] = {}

    async def serve(self, peer: Peer, operation: str, request: Message) -> Message:
        match operation:
            case "call":
                return await self._call(peer, request.body)
            case "reset":
                return self._reset()
            case "agree":
                return await self._agree(peer, request.body)
            case "transfer":
                return await self._runtime.services.get(TransferService).step(request)
        raise unknown_operation(operation)

    async def _call(self, peer: Peer, body: JsonObject) -> Message:
        call = self._new_call(peer, body)
        if not call.spec.remote:
            raise ToolError("schema_mismatch", f"{call.name} is not a remote tool on this worker.")
        _load_handler(call)
        call.result_limit = body["limit"]
        result = await self._run(peer, call, pipeline.run)
        described = {"images": [image.mime_type for image in result.images], "meta": result.meta}
        course = {"limit": call.result_limit, "begun": call.begun}
        return Message({**result.envelope(), **described, **course}, [image.data for image in result.images])

    async def _agree(self, peer: Peer, body: JsonObject) -> Message:
        """Take on one end of a transfer, if this worker's mode and its caller allow the tool that asks."""
        transfers, terms = self._runtime.services.get(TransferService), body["terms"]
        call = self._new_call(peer, body)
        if "type" not in terms:
            # Being the source only reads.
            spec = replace(call.spec, policy=Policy("read", False, ()), policy_parameter=None)
            call.tool = replace(call.tool, spec=spec)

        async def agree(call: Call) -> Result:
            return Result(True, "", await transfers.agree(terms))

        permitted = partial(check_mode, proceed=partial(approve, proceed=agree))
        result = await self._run(peer, call, partial(record, proceed=partial(report_failures, proceed=permitted)))
        result.raise_if_failed()
        return Message(result.data)

    def _reset(self) -> Message:
        counts = {"queued": 0, "reads": 0, "preserved": 0}
        for call, task in self._running.items():
            if _is_safe_to_cancel(call):
                task.cancel()
            counts["queued" if not call.begun else "reads" if _is_safe_to_cancel(call) else "preserved"] += 1
        return Message(counts)

    def _new_call(self, peer: Peer, body: JsonObject) -> Call:
        tool = self._runtime.catalog.tools.get(body["tool"])
        if tool is None:
            raise ToolError("schema_mismatch", f"The worker has no {body['tool']}. Run one toolrig version on both.")
        # With the controller's id, the two audit logs can be read side by side.
        return Call(self._runtime, tool, _caller(peer, body["caller"]), body["arguments"], id=body["caller"]["call"])

    async def _run(self, peer: Peer, call: Call, stages: Callable[[Call], Awaitable[Result]]) -> Result:
        async def run() -> Result:
            return await stages(call)

        task: asyncio.Task[Result] = self._runtime.spawn(run())
        self._running[call] = task
        task.add_done_callback(lambda _: self._running.pop(call))
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            # A caller who cancels means it. A controller that is merely gone should not leave a change half made.
            if not peer.lost or _is_safe_to_cancel(call):
                task.cancel()
            raise
        if not task.cancelled():
            return task.result()
        if _is_safe_to_cancel(call):
            raise ToolError("cancelled", f"The worker was reset or stopped, and {call.name} had changed nothing.")
        raise ToolError("outcome_unknown", f"The worker stopped during {call.name}. Check its effect before you retry.")


def _load_handler(call: Call) -> None:
    """A one-line join goes on without the packages that have no wheel for its machine."""
    try:
        _ = call.tool.binding
    except ModuleNotFoundError as error:
        raise ToolError(
            "unavailable",
            f"{call.name} needs the Python module `{error.name}`, which this worker lacks. "
            f"Install it for {sys.executable} there, or use another machine.",
        ) from error


def _is_safe_to_cancel(call: Call) -> bool:
    return not call.begun or call.policy.effect == "read"


def _caller(peer: Peer, given: JsonObject) -> Caller:
    async def ask(call: Call, question: Question) -> Answer:
        try:
            return Answer(**(await peer.request("ask", Message({"call": given["call"], **asdict(question)}))).body)
        except PeerLost:
            raise ToolError("nobody_to_ask", "The controller went away before it answered.") from None

    async def report(message: str) -> None:
        # A call never waits for its progress to arrive, and nobody wants old news after a reconnect.
        if peer.link.connected:
            peer.notify("progress", Message({"call": given["call"], "message": message}))

    scopes = None if given["scopes"] is None else frozenset(given["scopes"])
    on_progress = report if given["progress"] else None
    return Caller(given["client"], given["actor"], scopes, ask, on_progress, unproven=given["unproven"])

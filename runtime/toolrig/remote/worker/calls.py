"""What a worker does for its controller: calls, resets and its part in transfers, all under its own jail and mode."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from functools import partial

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.catalog.specs import Policy
from toolrig.core.asking import Answer, Question
from toolrig.core.call import Call, Caller
from toolrig.core.runtime import Runtime
from toolrig.remote.link.messages import (
    AgreeRequest,
    AskRequest,
    CallReply,
    CallRequest,
    FullAskReply,
    Message,
    OnBehalfOf,
    Progress,
    ResetReply,
    ToolRequest,
)
from toolrig.remote.link.peer import Peer, PeerLost, unknown_operation
from toolrig.remote.transfer.service import TransferService
from toolrig.text.surrogates import without_surrogates

# Being the source of a transfer only reads, whatever the tool does elsewhere.
_SOURCE_POLICY = Policy("read", gated=False, scopes=())


class WorkerCalls:
    """Answers the controller's requests. `serve` is what a `Peer` is given."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: dict[Call, asyncio.Task[Result]] = {}

    async def serve(self, peer: Peer, operation: str, request: Message) -> Message:
        match operation:
            case "call":
                return await self._call(peer, CallRequest.of(request))
            case "preview":
                return await self._preview(peer, ToolRequest.of(request))
            case "reset":
                return self._reset().message()
            case "agree":
                return await self._agree(peer, AgreeRequest.of(request))
            case "transfer":
                return await self._runtime.services.get(TransferService).step(request)
        raise unknown_operation(operation)

    async def _call(self, peer: Peer, request: CallRequest) -> Message:
        call = self._remote_call(peer, request)
        call.result_limit = request.limit
        call.approved_files = request.approved_files
        return _reply(call, await self._run(peer, call, self._runtime.pipeline.run))

    async def _preview(self, peer: Peer, request: ToolRequest) -> Message:
        call = self._remote_call(peer, request)
        return _reply(call, await self._runtime.pipeline.preview(call))

    async def _agree(self, peer: Peer, request: AgreeRequest) -> Message:
        """Take on one end of a transfer, if this worker's mode and its caller allow the tool that asks."""
        call = self._new_call(peer, request)
        if request.terms.type is None:
            call.own_policy = _SOURCE_POLICY

        async def agree(call: Call) -> Result:
            return Result.success(await call.service(TransferService).agree(request.terms))

        result = await self._run(peer, call, partial(self._runtime.pipeline.permit, work=agree))
        result.raise_if_failed()
        return Message(result.data)

    def _reset(self) -> ResetReply:
        counts = ResetReply()
        for call, task in self._running.items():
            if not _is_safe_to_cancel(call):
                counts.preserved += 1
                continue
            task.cancel()
            if call.begun:
                counts.reads += 1
            else:
                counts.queued += 1
        return counts

    def _remote_call(self, peer: Peer, request: ToolRequest) -> Call:
        call = self._new_call(peer, request)
        if not call.spec.remote:
            raise ToolError("schema_mismatch", f"{call.name} is not a remote tool on this worker.")
        _load_handler(call)
        return call

    def _new_call(self, peer: Peer, request: ToolRequest) -> Call:
        tool = self._runtime.catalog.tools.get(request.tool)
        if tool is None:
            raise ToolError("schema_mismatch", f"The worker has no {request.tool}. Join it again with a new invite.")
        # With the controller's id, the two audit logs can be read side by side.
        return Call(self._runtime, tool, _caller(peer, request.caller), request.arguments, id=request.caller.call)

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


def _reply(call: Call, result: Result) -> Message:
    reply = CallReply(
        ok=result.ok,
        message=result.message,
        data=result.data,
        images=[image.mime_type for image in result.images],
        meta=result.meta,
        limit=call.result_limit,
        begun=call.begun,
    )
    return reply.message([image.data for image in result.images])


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


def _caller(peer: Peer, given: OnBehalfOf) -> Caller:
    async def ask(call: Call, question: Question) -> Answer:
        request = AskRequest(
            call=given.call,
            kind=question.kind,
            text=question.text,
            choices=list(question.choices),
            offers=list(question.offers),
            diff=question.diff,
        )
        try:
            reply = FullAskReply.of(await peer.request("ask", request.message()))
        except PeerLost:
            raise ToolError("nobody_to_ask", "The controller went away before it answered.") from None
        return Answer(reply.accepted, reply.text, reply.offer, reply.dismissed)

    async def report(message: str) -> None:
        # A call never waits for its progress to arrive, and nobody wants old news after a reconnect.
        if peer.link.connected:
            peer.notify("progress", Progress(call=given.call, message=without_surrogates(message)).message())

    scopes = None if given.scopes is None else frozenset(given.scopes)
    on_progress = report if given.progress else None
    return Caller(
        given.client,
        given.actor,
        scopes,
        ask,
        on_progress,
        unproven=given.unproven,
        reads_text=given.reads_text,
        subject=given.subject,
        relayed=True,
        relayed_session_id=given.logical_session_id,
    )

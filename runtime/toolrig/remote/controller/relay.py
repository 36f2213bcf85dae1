"""What a worker sends back in the middle of a call: progress, and questions for the caller."""

from toolrig.base.errors import ToolError
from toolrig.core.asking import Question
from toolrig.core.call import Call
from toolrig.remote.link.messages import (
    AskReply,
    AskRequest,
    FullAskReply,
    Message,
    OnBehalfOf,
    Operation,
    Progress,
    ToolRequest,
)
from toolrig.remote.link.peer import Peer, unknown_operation


def on_behalf_of(call: Call) -> OnBehalfOf:
    caller = call.caller
    return OnBehalfOf(
        call=call.id,
        client=caller.client,
        actor=caller.actor,
        subject=caller.subject,
        unproven=caller.unproven,
        scopes=None if caller.scopes is None else sorted(caller.scopes),
        progress=caller.on_progress is not None,
        reads_text=caller.reads_text,
        logical_session_id=call.logical_session_id,
    )


class Relay:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Call, str]] = {}

    async def request(self, peer: Peer, call: Call, machine: str, operation: Operation, body: ToolRequest) -> Message:
        """Make a request for `call`, whose caller gets the worker's progress and questions meanwhile."""
        self._waiting[call.id] = call, machine
        try:
            return await peer.request(operation, body.message())
        finally:
            del self._waiting[call.id]

    async def serve(self, peer: Peer, operation: str, request: Message) -> Message:
        if operation == "progress":
            progress = Progress.of(request)
            call, _ = self._waiting_call(progress.call)
            await call.progress(progress.text)
            return Message()
        if operation == "ask":
            asked = AskRequest.of(request)
            call, machine = self._waiting_call(asked.call)
            text = f"On worker {machine}: {asked.text}"
            # What is drawn as the diff must be a part of the text, which is all that some people see.
            diff = asked.diff if text.endswith(asked.diff) else ""
            answer = await call.ask(Question(asked.kind, text, tuple(asked.choices), tuple(asked.offers or ()), diff))
            if asked.offers is None:
                return AskReply(accepted=answer.accepted, text=answer.text).message()
            return FullAskReply.model_validate(answer, from_attributes=True).message()
        raise unknown_operation(operation)

    def _waiting_call(self, call_id: str) -> tuple[Call, str]:
        if call_id not in self._waiting:
            raise ToolError("nobody_to_ask", "The caller has gone.")
        return self._waiting[call_id]

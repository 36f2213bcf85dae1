"""What a worker sends back in the middle of a call: progress, and questions for the caller."""

from dataclasses import asdict

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.core.asking import Question
from toolrig.core.call import Call
from toolrig.remote.link.link import Message
from toolrig.remote.link.peer import Peer, unknown_operation


class Relay:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Call, str]] = {}

    async def request(self, peer: Peer, call: Call, machine: str, operation: str, body: JsonObject) -> Message:
        """Make a request for `call`, whose caller gets the worker's progress and questions meanwhile."""
        caller = call.caller
        on_behalf = {
            "call": call.id,
            "client": caller.client,
            "actor": caller.actor,
            "unproven": caller.unproven,
            "scopes": None if caller.scopes is None else sorted(caller.scopes),
            "progress": caller.on_progress is not None,
        }
        self._waiting[call.id] = call, machine
        try:
            return await peer.request(operation, Message({**body, "caller": on_behalf}))
        finally:
            del self._waiting[call.id]

    async def serve(self, peer: Peer, operation: str, request: Message) -> Message:
        body = request.body
        if body.get("call") not in self._waiting:
            raise ToolError("nobody_to_ask", "The caller has gone.")
        call, machine = self._waiting[body["call"]]
        if operation == "progress":
            await call.progress(body["message"])
            return Message()
        if operation == "ask":
            question = Question(body["kind"], f"On worker {machine}: {body['text']}", tuple(body["choices"]))
            return Message(asdict(await call.ask(question)))
        raise unknown_operation(operation)

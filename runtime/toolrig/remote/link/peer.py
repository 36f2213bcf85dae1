"""Requests, replies and cancellation over a link, in both directions."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.model import JsonObject
from toolrig.core.pipeline.bounds import without_surrogates
from toolrig.remote.link.link import Link, Message

logger = logging.getLogger(__name__)

Serve: TypeAlias = Callable[["Peer", str, Message], Awaitable[Message]]


class PeerLost(Exception):
    """The other side is gone for good. It may or may not have acted on the request."""


class Peer:
    """The other side, for as long as both remember each other. A cut socket does not end that; a restart does."""

    def __init__(self, id: str, serve: Serve) -> None:
        self.id = id
        self.link = Link(self._take)
        self.lost = False
        self._serve = serve
        self._numbers = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Message]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}

    async def request(self, operation: str, message: Message, *, bulk: bool = False) -> Message:
        """Raises the other side's `ToolError`, or `PeerLost`. Cancelling it cancels the work there."""
        if self.lost:
            raise PeerLost
        number = next(self._numbers)
        self.link.send(Message({"request": number, "do": operation, "body": message.body}, message.blobs), bulk=bulk)
        self._awaited[number] = asyncio.get_running_loop().create_future()
        try:
            return await self._awaited[number]
        except asyncio.CancelledError:
            self.link.send(Message({"cancel": number}), bulk=bulk)
            raise
        finally:
            del self._awaited[number]

    def notify(self, operation: str, message: Message) -> None:
        """A request whose reply nobody waits for."""
        body = without_surrogates(message.body)
        self.link.send(Message({"request": next(self._numbers), "do": operation, "body": body}))

    def lose(self) -> None:
        """Give up on the other side. Nothing that is still queued for it will be sent."""
        self.lost = True
        for reply in self._awaited.values():
            if not reply.done():
                reply.set_exception(PeerLost())
        for task in self._serving.values():
            task.cancel()

    def _take(self, message: Message) -> None:
        header = message.body
        if "request" in header:
            number = header["request"]
            request = Message(header["body"], message.blobs)
            self._serving[number] = asyncio.create_task(self._answer(number, header["do"], request))
            self._serving[number].add_done_callback(lambda _: self._serving.pop(number, None))
        elif "cancel" in header:
            if task := self._serving.get(header["cancel"]):
                task.cancel()
        elif (reply := self._awaited.get(header["reply"])) and not reply.done():
            if "error" in header:
                reply.set_exception(ToolError(header["error"], header["message"]))
            else:
                reply.set_result(Message(header["body"], message.blobs))

    async def _answer(self, number: int, operation: str, request: Message) -> None:
        try:
            reply = await self._serve(self, operation, request)
            self.link.send(Message({"reply": number, "body": reply.body}, reply.blobs), bulk=bool(reply.blobs))
        except Exception as error:
            self.link.send(Message({"reply": number, **_describe(operation, error)}))


def unknown_operation(operation: str) -> ToolError:
    return ToolError("schema_mismatch", f"The other side does not know `{operation}`. Run one toolrig version on both.")


def _describe(operation: str, error: Exception) -> JsonObject:
    if isinstance(error, OSError) and error.errno:
        error = from_os_error(error)
    if not isinstance(error, ToolError):
        logger.error("Serving `%s` failed unexpectedly", operation, exc_info=error)
        error = ToolError("internal", f"The other side hit a bug ({type(error).__name__}). Its log has the details.")
    return {"error": error.code, "message": without_surrogates(error.message)}

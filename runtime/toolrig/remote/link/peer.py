"""Requests, replies and cancellation over a link, in both directions."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from toolrig.base.errors import ToolError, from_os_error
from toolrig.remote.link.link import Link
from toolrig.remote.link.messages import Envelope, Message, Operation
from toolrig.text.surrogates import without_surrogates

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

    async def request(self, operation: Operation, message: Message, *, bulk: bool = False) -> Message:
        """Raises the other side's `ToolError`, or `PeerLost`. Cancelling it cancels the work there."""
        if self.lost:
            raise PeerLost
        number = next(self._numbers)
        self.link.send(Envelope(request=number, do=operation, body=message.body).message(message.blobs), bulk=bulk)
        self._awaited[number] = asyncio.get_running_loop().create_future()
        try:
            return await self._awaited[number]
        except asyncio.CancelledError:
            self.link.send(Envelope(cancel=number).message(), bulk=bulk)
            raise
        finally:
            del self._awaited[number]

    def notify(self, operation: Operation, message: Message) -> None:
        """A request whose reply nobody waits for."""
        self.link.send(Envelope(request=next(self._numbers), do=operation, body=message.body).message())

    def lose(self) -> None:
        """Give up on the other side. Nothing that is still queued for it will be sent."""
        self.lost = True
        for reply in self._awaited.values():
            if not reply.done():
                reply.set_exception(PeerLost())
        for task in self._serving.values():
            task.cancel()

    def _take(self, message: Message) -> None:
        envelope = Envelope.of(message)
        content = Message(envelope.body or {}, message.blobs)
        if envelope.request is not None:
            self._start_serving(envelope.request, envelope.do or "", content)
        elif envelope.cancel is not None:
            if task := self._serving.get(envelope.cancel):
                task.cancel()
        elif envelope.reply is not None:
            awaited = self._awaited.get(envelope.reply)
            if awaited is None or awaited.done():
                return
            if envelope.error:
                awaited.set_exception(ToolError(envelope.error, envelope.reason or ""))
            else:
                awaited.set_result(content)
        else:
            raise ValueError("neither a request, a cancellation nor a reply")

    def _start_serving(self, number: int, operation: str, request: Message) -> None:
        self._serving[number] = asyncio.create_task(self._answer(number, operation, request))
        self._serving[number].add_done_callback(lambda _: self._serving.pop(number, None))

    async def _answer(self, number: int, operation: str, request: Message) -> None:
        try:
            reply = await self._serve(self, operation, request)
            self.link.send(Envelope(reply=number, body=reply.body).message(reply.blobs), bulk=bool(reply.blobs))
        except Exception as error:
            failure = _coded(operation, error)
            reason = without_surrogates(failure.message)
            self.link.send(Envelope(reply=number, error=failure.code, message=reason).message())


def unknown_operation(operation: str) -> ToolError:
    return ToolError("schema_mismatch", f"The other side does not know `{operation}`. Upgrade its toolrig.")


def _coded(operation: str, error: Exception) -> ToolError:
    if isinstance(error, OSError) and error.errno:
        error = from_os_error(error)
    if not isinstance(error, ToolError):
        logger.error("Serving `%s` failed unexpectedly", operation, exc_info=error)
        error = ToolError("internal", f"The other side hit a bug ({type(error).__name__}). Its log has the details.")
    return error

"""A stdio client's requests, each answered in a plain asyncio task.

The SDK's own loop spends more on relays and cancel scopes than a small tool takes. Here its server handles the
requests, and its dispatcher all other messages.
"""

import asyncio
import logging
import math
from contextlib import suppress
from functools import cached_property
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.dispatcher import CallOptions, Outbound, coerce_request_id
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.jsonrpc_dispatcher import (
    JSONRPCDispatcher,
    cancelled_request_id_from_params,
    handler_exception_to_error_data,
    progress_token_from_params,
)
from mcp.shared.message import SessionMessage
from mcp.shared.transport_context import TransportContext

from toolrig.base.model import JsonObject
from toolrig.mcp.eras import Params, ProtocolEras
from toolrig.mcp.lines import Outgoing

logger = logging.getLogger(__name__)

_CLOSED = types.ErrorData(code=types.CONNECTION_CLOSED, message="Connection closed")
_BUG = types.ErrorData(code=types.INTERNAL_ERROR, message="Internal server error")


class _Request:
    """The SDK's `DispatchContext`: how a handler reaches the client until its request is over."""

    message_metadata = None

    def __init__(self, message: types.JSONRPCRequest, client: Outbound, may_ask: bool) -> None:
        self.message = message
        self.request_id = message.id
        self.is_open = True
        self._client = client
        self._may_ask = may_ask

    @property
    def can_send_request(self) -> bool:
        return self._may_ask and self.is_open

    @property
    def transport(self) -> TransportContext:
        return TransportContext(kind="stdio", can_send_request=self._may_ask)

    @property
    def progress_token(self) -> types.ProgressToken | None:
        return progress_token_from_params(self.message.params)

    @cached_property
    def cancel_requested(self) -> anyio.Event:
        return anyio.Event()

    async def send_raw_request(self, method: str, params: Params, opts: CallOptions | None = None) -> JsonObject:
        if not self.can_send_request:
            raise NoBackChannelError(method)
        return await self._client.send_raw_request(method, params, opts)

    async def notify(self, method: str, params: Params, opts: CallOptions | None = None) -> None:
        if self.is_open:
            await self._client.notify(method, params, opts)

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if (token := self.progress_token) is not None:
            report = {"progressToken": token, "progress": progress, "total": total, "message": message}
            await self.notify("notifications/progress", {key: it for key, it in report.items() if it is not None})


class Conversation:
    """Give it each message with `take`, and `end` it when there are no more."""

    def __init__(self, server: Server[Any], state: object, outgoing: Outgoing) -> None:
        self._outgoing = outgoing
        self._to_dispatcher, inbox = anyio.create_memory_object_stream[SessionMessage](math.inf)
        self._dispatcher: JSONRPCDispatcher[TransportContext] = JSONRPCDispatcher(inbox, outgoing)
        self._eras = ProtocolEras(server, state, self._dispatcher)
        self._running: dict[asyncio.Task[None], _Request] = {}
        self._handshake: asyncio.Task[None] | None = None
        self._ended = False

    async def run(self) -> None:
        try:
            await self._dispatcher.run(self._eras.answer, self._eras.take_notification)
        finally:
            self.end()
            # A task that is cancelled before its first step would leave its request unanswered.
            await asyncio.sleep(0)
            for task, request in self._running.items():
                # A withdrawn one is cleaning up, which a second cancellation would interrupt.
                if request.is_open:
                    task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
            await self._eras.close()

    def take(self, message: types.JSONRPCMessage) -> None:
        if self._ended:
            return
        if isinstance(message, types.JSONRPCRequest):
            self._start(message)
            return
        if isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            self._withdraw(cancelled_request_id_from_params(message.params))
        with suppress(anyio.BrokenResourceError):
            self._to_dispatcher.send_nowait(SessionMessage(message))

    def end(self) -> None:
        self._ended = True
        self._to_dispatcher.close()

    def _start(self, message: types.JSONRPCRequest) -> None:
        self._eras.decide(message.method, message.params)
        request = _Request(message, self._dispatcher, may_ask=not self._eras.is_new)
        task = asyncio.create_task(self._answer(request, self._handshake))
        self._running[task] = request
        task.add_done_callback(self._running.pop)
        if message.method == "initialize":
            self._handshake = task

    def _withdraw(self, request_id: types.RequestId | None) -> None:
        if request_id is None:
            return
        for task, request in self._running.items():
            if request.is_open and coerce_request_id(request.request_id) == coerce_request_id(request_id):
                request.is_open = False
                request.cancel_requested.set()
                task.cancel()

    async def _answer(self, request: _Request, handshake: asyncio.Task[None] | None) -> None:
        """A request that the client has withdrawn gets no answer."""
        message = request.message
        try:
            # Some clients send their first request without waiting for the handshake's answer.
            if handshake and not handshake.done():
                await asyncio.wait([handshake])
            result = await self._eras.answer(request, message.method, message.params)
            if request.is_open:
                self._outgoing.reply(message.id, result)
        except asyncio.CancelledError:
            self._fail(request, _CLOSED)
            raise
        except Exception as error:
            if not (known := handler_exception_to_error_data(error)):
                logger.exception("The handler of %s failed unexpectedly", message.method)
            self._fail(request, known or _BUG)
        finally:
            request.is_open = False

    def _fail(self, request: _Request, error: types.ErrorData) -> None:
        if request.is_open:
            self._outgoing.refuse(request.request_id, error.code, error.message, error.data)

"""uvicorn on the event loop that is already running, and on a socket that is already bound."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import uvicorn
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from toolrig.http.guards import LARGEST_BODY_BYTES

# Longer than proxies keep an idle connection, or they would send a request into one that we are closing.
_KEEP_ALIVE_S = 120
# On a slow link, a ping waits behind all that was sent before it. A worker's link has heartbeats of its own.
_PONG_S = 300
_CLEANUP_S = 5
_FLUSH_S = 1
_LARGEST_HEAD_BYTES = 64 * 1024


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process's signals belong to whoever started us."""
        yield


class _Connection(HttpToolsProtocol):
    """httptools keeps a URL, headers and trailers of any size, and does so before any guard of ours has run."""

    _held_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._held_bytes += len(data)
        super().data_received(data)
        if self._held_bytes > _LARGEST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The URL and headers are over {_LARGEST_HEAD_BYTES} bytes.")

    def on_headers_complete(self) -> None:
        self._held_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held_bytes = 0
        super().on_body(body)


class WebServer:
    def __init__(self, app: ASGIApp, listening: socket.socket) -> None:
        self._app = app
        self._busy = 0
        self._idle = asyncio.Event()
        self._idle.set()
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            http=_Connection,
            ws="websockets-sansio",
            ws_max_size=LARGEST_BODY_BYTES,
            ws_ping_timeout=_PONG_S,
            lifespan="off",
            log_config=None,
            # Paths hold links' tokens.
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=_CLEANUP_S,
        )
        self._server = _Uvicorn(config)
        self._task = asyncio.create_task(self._server.serve([listening]))

    async def stop(self, grace_s: float) -> None:
        """Take no new connection, give running requests `grace_s` to finish, then hang up on the rest."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + grace_s
        while not (self._server.started or self._task.done()):
            await asyncio.sleep(0.01)
        if self._server.started:
            for acceptor in self._server.servers:
                acceptor.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), grace_s)
        self._server.should_exit = True
        for connection in list(self._server.server_state.connections):
            # An idle connection or a WebSocket is closed politely here. An open response is not closed at all.
            connection.shutdown()
            connection.transport.close()
        await asyncio.wait([self._task], timeout=max(deadline - loop.time(), _FLUSH_S))
        for connection in list(self._server.server_state.connections):
            # Closing waits for the client to read what is left, which a paused download never does.
            connection.transport.abort()
        await self._task

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Anyone can hang up halfway through a body. That is no reason to fill the owner's terminal.
        with suppress(ClientDisconnect), nullcontext() if _never_ends(scope) else self._working():
            await self._app(scope, receive, send)

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._busy += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._busy -= 1
            if not self._busy:
                self._idle.set()


def _never_ends(scope: Scope) -> bool:
    if scope["type"] != "http":
        return True
    headers = Headers(scope=scope)
    if scope["method"] == "GET":
        return "text/event-stream" in headers.get("accept", "")
    return headers.get("mcp-method") == "subscriptions/listen"

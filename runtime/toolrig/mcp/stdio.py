"""MCP on standard input and output."""

import asyncio
import os
import socket
import stat
import threading
from contextlib import aclosing, closing, suppress
from typing import IO, Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from toolrig.base.platforms import system
from toolrig.base.signals import on_stop_signals
from toolrig.core.runtime import Runtime
from toolrig.mcp.admission import Admission
from toolrig.mcp.conversation import Conversation
from toolrig.mcp.lines import Incoming, Outgoing
from toolrig.mcp.server import build_server

# Long enough for the client's first `tools/list` to be answered before recovery imports anything.
_STARTUP_DELAY_S = 0.25


async def serve_stdio(runtime: Runtime) -> None:
    """Serve until the client closes its end, or a signal asks us to stop."""
    server = build_server(runtime, cancels_once=system.polls_pipes)
    loop = asyncio.get_running_loop()
    startup = loop.call_later(_STARTUP_DELAY_S, lambda: runtime.spawn(runtime.started()))
    try:
        # Windows has no asyncio pipes for these, so there the SDK's threads serve.
        if not system.polls_pipes:
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())
        else:
            await serve_pipes(server, runtime, *_take_standard_streams(), signals=True)
    except* (asyncio.CancelledError, ConnectionError):
        pass
    finally:
        startup.cancel()


def _take_standard_streams() -> tuple[int, int]:
    """Keep the wire private, so that no child process or stray print can read or corrupt it."""
    wire_in, wire_out = _as_pipe(os.dup(0)), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return wire_in, wire_out


async def serve_pipes(server: Server[Any], runtime: Runtime, wire_in: int, wire_out: int, *, signals: bool) -> None:
    """Serve one client on these descriptors, and close them. With `signals`, a stop signal ends it too."""
    async with aclosing(await _writer_on(wire_out)) as writer, server.lifespan(server) as state:

        def end() -> None:
            """A client that leaves gives several reasons to stop. Cancelling for each would interrupt the clean-up."""
            runtime.stopping = True
            conversation.end()

        outgoing = Outgoing(writer, end)
        conversation = Conversation(server, state, outgoing, Admission(runtime))
        if signals:
            on_stop_signals(lambda _: end())
        incoming = Incoming(outgoing, conversation.take, end, conversation.take_request)
        loop = asyncio.get_running_loop()
        reading, _ = await loop.connect_read_pipe(lambda: incoming, _open_end(wire_in, "rb"))
        with closing(reading):
            await conversation.run()


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def _open_end(descriptor: int, mode: str) -> IO[Any] | socket.socket:
    """uvloop closes a file's descriptor twice, by when another thread may have it. It closes a socket's once."""
    if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
        return socket.socket(fileno=descriptor)
    return os.fdopen(descriptor, mode, 0)


def _as_pipe(source: int) -> int:
    """Relay a terminal or file through a pipe. The SDK's thread, blocked on a read, would hold up the exit."""
    if _is_pipe(source):
        return source
    outlet, inlet = os.pipe()

    def relay() -> None:
        with suppress(OSError), open(inlet, "wb") as pipe:
            while chunk := os.read(source, 65_536):
                pipe.write(chunk)
                pipe.flush()

    threading.Thread(target=relay, daemon=True).start()
    return outlet


async def _writer_on(descriptor: int) -> "_Writer | _FileWriter":
    if not _is_pipe(descriptor):
        return _FileWriter(descriptor)
    loop = asyncio.get_running_loop()
    writing, flow = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), _open_end(descriptor, "wb")
    )
    return _Writer(asyncio.StreamWriter(writing, flow, None, loop))


class _FileWriter:
    def __init__(self, descriptor: int) -> None:
        self._file = os.fdopen(descriptor, "wb")

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()

    def unread_bytes(self) -> int:
        return 0

    async def drain(self) -> None:
        """A file takes it all at once."""

    async def aclose(self) -> None:
        self._file.close()


class _Writer:
    def __init__(self, stream: asyncio.StreamWriter) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        if not self._stream.is_closing():
            self._stream.write(data)
        if self._stream.is_closing():
            raise BrokenPipeError

    def unread_bytes(self) -> int:
        return self._stream.transport.get_write_buffer_size()

    async def drain(self) -> None:
        await self._stream.drain()

    async def aclose(self) -> None:
        self._stream.close()
        with suppress(ConnectionError, TimeoutError):
            await asyncio.wait_for(self._stream.wait_closed(), 1)

"""One connection to a private tmux server, in control mode: a command costs a pipe's round trip and no process."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from toolrig.base.errors import ToolError
from toolrig.engines.processes import Child, Processes, Tree

Command: TypeAlias = Sequence[str | bytes]

_PATIENCE_S = 30
_LEAVING_PATIENCE_S = 3
_CONNECT_ATTEMPTS = 5
# A client needs a session. This ends ours if we are killed, so that tmux exits once no terminal is left either.
# The option `destroy-unattached` would do the same, but it crashes tmux when two clients leave together.
_WHILE_ALIVE = 'while kill -0 "$0" && command -p sleep 2; do :; done'
# tmux reads `$`, `~`, `;` and more even in quotes, but never in an octal escape.
_ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not re.fullmatch(rb"[\w ./=-]", bytes([byte]))}
# Greedy, so that a captured line which imitates the guard cannot end the block.
_BLOCK = re.compile(rb"^%begin (\d+ \d+ \d+)\n(.*)^%(end|error) \1$", re.DOTALL | re.MULTILINE)


class TmuxError(ToolError):
    def __init__(self, reason: str) -> None:
        super().__init__("io_error", f"tmux failed: {reason}. Try again; `toolrig doctor` checks it.")
        self.reason = reason


class TmuxConnection:
    def __init__(self, processes: Processes, program: str, socket: Path, setup: Sequence[Command]) -> None:
        self._processes = processes
        self._program = program
        self._socket = socket
        self._setup = setup
        self._session = f"client-{os.urandom(6).hex()}"
        self._client: Child | None = None
        self._turn = asyncio.Lock()
        self._all_servers = FileLock(socket.with_suffix(".lock"), thread_local=False)

    async def query(self, *commands: Command) -> list[str]:
        """Each command's output. They are sent together, and tmux reads from no terminal between them."""
        async with self._connection() as client:
            return await _exchange(client, commands)

    async def change(self, *commands: Command) -> list[str]:
        """Like `query`, for commands that tmux may announce to its clients."""
        async with self._connection() as client, self._alone():
            return await _exchange(client, commands)

    async def close(self) -> None:
        """The client leaves with its session. Its tree must not be ended: the tmux server may be in it."""
        if (client := self._client) and client.exit_code is None:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LEAVING_PATIENCE_S), self._alone():
                    client.ignore_output()
                    client.stdin.write(f"kill-session -t ={self._session}\n".encode())
                    await client.wait()
        self._drop()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Child]:
        async with self._turn:
            try:
                async with asyncio.timeout(_PATIENCE_S):
                    if self._client is None or self._client.exit_code is not None:
                        async with self._alone():
                            self._client = await self._connect()
                    yield self._client
            except asyncio.IncompleteReadError:
                self._drop()
                raise TmuxError("its server went away") from None
            except (TimeoutError, asyncio.LimitOverrunError):
                self._drop()
                raise TmuxError("its server gives no usable answer") from None

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """tmux crashes if it announces anything while a control client is connecting, so servers take turns."""
        while True:
            try:
                self._all_servers.acquire(blocking=False)
                break
            except Timeout:
                await asyncio.sleep(0.002)
        try:
            yield
        finally:
            self._all_servers.release()

    def _drop(self) -> None:
        if self._client:
            self._client.close_pipes()
            self._client = None

    async def _connect(self) -> Child:
        # A server that has just lost its last session turns clients away while it exits.
        for attempt in range(_CONNECT_ATTEMPTS):
            self._drop()
            self._client = client = self._spawn_client()
            try:
                await client.stdout.readuntil(b"%session-changed")
                await _exchange(client, self._setup)
                return client
            except asyncio.IncompleteReadError as ended:
                await client.wait()
                reason = client.stderr_tail.strip() or ended.partial.decode(errors="replace")[-200:].strip()
            except BaseException:
                self._drop()
                raise
            await asyncio.sleep(0.05 * attempt)
        raise TmuxError(reason or "it does not start")

    def _spawn_client(self) -> Child:
        # The server's variables would reach every later terminal, so it gets only what it needs itself.
        env = {name: os.environ[name] for name in ("PATH", "SHELL", "LANG", "LC_ALL") if name in os.environ}
        # A socket's path may have about 100 bytes. Named from its own folder, it fits however deep that lies.
        server = [self._program, "-u", "-S", self._socket.name, "-f", os.devnull, "-C"]
        session = ["new-session", "-A", "-s", self._session, "/bin/sh", "-c", _WHILE_ALIVE, str(os.getpid())]
        argv = [*server, *session, ";", "set-option", "-w", "remain-on-exit", "off"]
        return self._processes.spawn(argv, cwd=self._socket.parent, env=env, tree=Tree.fresh())


async def _exchange(client: Child, commands: Sequence[Command]) -> list[str]:
    """A random word around each command frames its reply, and skips whatever a cancelled call left unread."""
    fence = os.urandom(12).hex()
    separator = f"display-message -p {fence}\n"
    client.stdin.write((separator + "".join(f"{_line(command)}\n{separator}" for command in commands)).encode())
    _, *replies = [await client.stdout.readuntil(f"{fence}\n".encode()) for _ in range(len(commands) + 1)]
    return [_output(reply) for reply in replies]


def _line(command: Command) -> str:
    return " ".join(f'"{os.fsencode(word).decode("latin-1").translate(_ESCAPES)}"' for word in command)


def _output(reply: bytes) -> str:
    block = _BLOCK.search(reply)
    if block is None:
        raise TmuxError("its answer cannot be read")
    text = block[2].decode(errors="replace").removesuffix("\n")
    if block[3] == b"error":
        raise TmuxError(text[:200])
    return text

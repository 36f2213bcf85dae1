"""The worker's side of the link: dial the controller, serve it, and dial again whenever the socket ends."""

import asyncio
import getpass
import os
import platform
import random
import socket
from collections.abc import Callable
from contextlib import suppress

from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidStatus, WebSocketException

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.core.runtime import Runtime
from toolrig.jail.workspace import printable
from toolrig.remote.bootstrap import is_loopback
from toolrig.remote.link.handshake import (
    LINK_PATH,
    REFUSAL_HEADER,
    REPLACED,
    Hello,
    Welcome,
    fingerprints,
    offered_protocols,
)
from toolrig.remote.link.link import LinkBroken
from toolrig.remote.link.peer import Peer
from toolrig.remote.worker.calls import WorkerCalls
from toolrig.remote.worker.identity import Identity
from toolrig.version import __version__

_FIRST_DELAY_S = 0.05
_LONGEST_DELAY_S = 15
_BACK_OFF = 1.5
_HANDSHAKE_S = 30
_LARGEST_FRAME = 4 * 1024 * 1024


class Refused(ToolrigError):
    """The controller will not have this worker, so dialing again is no use."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class _Socket:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection

    async def send(self, frame: bytes) -> None:
        try:
            await self._connection.send(frame)
        except ConnectionClosed as error:
            raise _explained(error) from error

    async def receive(self) -> bytes:
        try:
            return await self._connection.recv(decode=False)
        except ConnectionClosed as error:
            raise _explained(error) from error


def _explained(closed: ConnectionClosed) -> Exception:
    if closed.rcvd and closed.rcvd.code == REPLACED:
        return Refused("replaced", "Another process has connected as this worker, so this one stops.")
    return ConnectionError("the connection closed")


class Dialer:
    def __init__(self, runtime: Runtime, identity: Identity, say: Callable[[str], None]) -> None:
        self._runtime = runtime
        self._identity = identity
        self._say = say
        self._calls = WorkerCalls(runtime)
        self._tools = fingerprints(runtime.catalog)
        self._peer = Peer("", self._calls.serve)
        self._delay_s = _FIRST_DELAY_S

    async def run(self) -> None:
        """Ends only by cancellation, or with `Refused`."""
        last_cause = ""
        while True:
            try:
                await self._serve_one_socket()
            except (InvalidProxy, ImportError) as error:
                raise ToolrigError(f"The proxy in the environment cannot be used: {error}") from error
            except (OSError, EOFError, WebSocketException, ValidationError) as error:
                if isinstance(error, InvalidStatus) and (code := error.response.headers.get(REFUSAL_HEADER)):
                    raise Refused(code, error.response.body.decode(errors="replace")) from None
                cause = str(error) or "it does not answer"
                if cause != last_cause or self._delay_s == _FIRST_DELAY_S:
                    self._say(f"No link to {self._identity.url}: {cause}. Trying again.")
                last_cause = cause
            # At random, so that a restarted controller is not met by all its workers at once.
            await asyncio.sleep(self._delay_s * random.uniform(0.5, 1))
            self._delay_s = min(self._delay_s * _BACK_OFF, _LONGEST_DELAY_S)

    async def _serve_one_socket(self) -> None:
        url = self._identity.url
        connection = await connect(
            "ws" + url.removeprefix("http") + LINK_PATH,
            additional_headers={"Authorization": f"Bearer {self._identity.token}", **offered_protocols()},
            proxy=None if is_loopback(url) else True,
            compression=None,
            ping_interval=None,
            open_timeout=_HANDSHAKE_S,
            max_size=_LARGEST_FRAME,
        )
        try:
            carrier = _Socket(connection)
            async with asyncio.timeout(_HANDSHAKE_S):
                await carrier.send(self._hello().model_dump_json().encode())
                welcome = Welcome.model_validate_json(await carrier.receive())
            self._take_welcome(welcome)
            await self._peer.link.carry(carrier, welcome.received, welcome.silence_s)
        except LinkBroken:
            self._start_over("")
            raise
        finally:
            # A polite close would wait for a controller that may be gone. The link loses nothing without one.
            connection.transport.abort()

    def _hello(self) -> Hello:
        return Hello(
            peer=self._peer.id,
            received=self._peer.link.received,
            workdir=printable(str(self._runtime.workspace.root)),
            info=self._info(),
            tools=self._tools,
        )

    def _info(self) -> JsonObject:
        info = {
            "hostname": socket.gethostname(),
            "platform": f"{platform.system()} {platform.release()} {platform.machine()}",
            "python": platform.python_version(),
            "version": __version__,
            "mode": self._runtime.mode,
            "cpus": os.cpu_count(),
            "pid": os.getpid(),
        }
        with suppress(KeyError, OSError):
            info["user"] = getpass.getuser()
        return info

    def _start_over(self, peer_id: str) -> None:
        self._peer.lose()
        self._peer = Peer(peer_id, self._calls.serve)

    def _take_welcome(self, welcome: Welcome) -> None:
        self._delay_s = _FIRST_DELAY_S
        if welcome.peer != self._peer.id:
            self._start_over(welcome.peer)
        self._say(f"Connected to {self._identity.url} as {welcome.name}, in {self._runtime.workspace.root}.")
        if welcome.mismatched:
            self._say(f"These tools of the controller's cannot run here: {', '.join(welcome.mismatched)}.")
        if welcome.differing:
            self._say(
                f"These tools have another version at the controller: {', '.join(welcome.differing)}. "
                "A call is refused only if it uses what this worker lacks."
            )

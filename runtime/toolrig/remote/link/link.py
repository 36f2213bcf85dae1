"""Messages that arrive exactly once, across any number of sockets.

Every frame says how many frames its sender has received. Each side keeps what the other has not confirmed, and sends
it again on the next socket. Messages are cut into fragments on two lanes, so that bulk data never holds up a call.
Only a whole frame is a sign of life, so frames are no larger than what the socket has lately carried in one beat.
"""

import asyncio
import struct
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from pydantic_core import from_json, to_json

from toolrig.remote.link.messages import Message

FRAGMENT_BYTES = 256 * 1024
_SMALLEST_FRAGMENT_BYTES = 8 * 1024
_LARGEST_MESSAGE = 512 * 1024 * 1024
_BEATS_PER_SILENCE = 8

# Flags, and the count of frames received. A frame without flags is a heartbeat, and is not counted.
_HEADER = struct.Struct("!BQ")
_CALLS, _BULK, _ENDS_PART, _ENDS_MESSAGE = 1, 2, 4, 8


class LinkBroken(ConnectionError):
    """The other side broke the protocol. Messages may be lost, so the link cannot go on over another socket."""


class Socket(Protocol):
    """One WebSocket. Both methods raise `ConnectionError` once it is closed."""

    async def send(self, frame: bytes) -> None: ...

    async def receive(self) -> bytes: ...


@dataclass(slots=True)
class _Lane:
    outgoing: deque[tuple[int, memoryview]] = field(default_factory=deque)
    fragments: list[memoryview] = field(default_factory=list)
    parts: list[bytes] = field(default_factory=list)
    size: int = 0


class Link:
    def __init__(self, deliver: Callable[[Message], None]) -> None:
        self._deliver = deliver
        self.received = 0
        self.connected = False
        self.heard_at = time.monotonic()
        self._confirmed = 0
        self._unconfirmed: deque[tuple[int, memoryview]] = deque()
        self._lanes = {_CALLS: _Lane(), _BULK: _Lane()}
        self._wake = asyncio.Event()
        self._silent_beats = 0
        # Bytes that the other side has confirmed in this beat, and in the one before.
        self._carried = self._carried_before = 0

    def send(self, message: Message, *, bulk: bool = False) -> None:
        """Queue a message. Those on one lane arrive in order."""
        lane = _BULK if bulk else _CALLS
        parts = [memoryview(part) for part in (to_json(message.body, inf_nan_mode="null"), *message.blobs)]
        for number, part in enumerate(parts, 1):
            ending = _ENDS_PART | (_ENDS_MESSAGE if number == len(parts) else 0)
            self._lanes[lane].outgoing.append((lane | ending, part))
        self._wake.set()

    async def carry(self, socket: Socket, their_received: int, silence_s: float) -> None:
        """Move messages until the socket closes or falls silent, which raises `ConnectionError`."""
        self._confirm(their_received)
        # The rest never arrived. It is cut anew, as its size may be what ended the last socket.
        while self._unconfirmed:
            flags, fragment = self._unconfirmed.pop()
            self._lanes[flags & (_CALLS | _BULK)].outgoing.appendleft((flags, fragment))
        self._silent_beats = self._carried = self._carried_before = 0
        self.connected = True
        # Not a TaskGroup, which drops a cancellation that comes just as one of its tasks fails.
        loops = (self._write(socket), self._read(socket), self._beat(silence_s))
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await ended.pop()
        finally:
            self.connected = False
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _write(self, socket: Socket) -> None:
        since_pause = 0
        calls, bulk = self._lanes[_CALLS].outgoing, self._lanes[_BULK].outgoing
        while True:
            self._wake.clear()
            if not (calls or bulk):
                await socket.send(_HEADER.pack(0, self.received))
            while calls or bulk:
                flags, fragment = self._next_fragment(calls or bulk)
                self._unconfirmed.append((flags, fragment))
                await socket.send(_HEADER.pack(flags, self.received) + fragment)
                since_pause += len(fragment)
                if since_pause >= FRAGMENT_BYTES:
                    since_pause = 0
                    # A socket with room never suspends its writer, which would keep the loop from other work.
                    await asyncio.sleep(0)
                self._wake.clear()
            await self._wake.wait()

    def _next_fragment(self, outgoing: deque[tuple[int, memoryview]]) -> tuple[int, memoryview]:
        size = min(max(self._carried, self._carried_before, _SMALLEST_FRAGMENT_BYTES), FRAGMENT_BYTES)
        flags, part = outgoing.popleft()
        if len(part) <= size:
            return flags, part
        outgoing.appendleft((flags, part[size:]))
        return flags & (_CALLS | _BULK), part[:size]

    async def _read(self, socket: Socket) -> None:
        while True:
            frame = await socket.receive()
            self._silent_beats, self.heard_at = 0, time.monotonic()
            if len(frame) < _HEADER.size:
                raise LinkBroken("it sent a malformed frame")
            flags, their_received = _HEADER.unpack_from(frame)
            self._confirm(their_received)
            if flags:
                self.received += 1
                self._assemble(flags, memoryview(frame)[_HEADER.size :])

    async def _beat(self, silence_s: float) -> None:
        # Beats are counted, not seconds, so that a pause of this process is not blamed on the other.
        while self._silent_beats < _BEATS_PER_SILENCE:
            await asyncio.sleep(silence_s / _BEATS_PER_SILENCE)
            self._silent_beats += 1
            self._carried_before, self._carried = self._carried, 0
            self._wake.set()
        raise ConnectionError(f"it was silent for {silence_s:g} s")

    def _confirm(self, count: int) -> None:
        if not 0 <= count - self._confirmed <= len(self._unconfirmed):
            raise LinkBroken("it confirmed frames that were never sent")
        for _ in range(count - self._confirmed):
            self._carried += len(self._unconfirmed.popleft()[1])
        self._confirmed = count

    def _assemble(self, flags: int, fragment: memoryview) -> None:
        lane = self._lanes[_BULK if flags & _BULK else _CALLS]
        lane.size += len(fragment)
        if lane.size > _LARGEST_MESSAGE:
            raise LinkBroken(f"it sent a message of more than {_LARGEST_MESSAGE} bytes")
        lane.fragments.append(fragment)
        if flags & _ENDS_PART:
            lane.parts.append(b"".join(lane.fragments))
            lane.fragments = []
        if flags & _ENDS_MESSAGE:
            parts, lane.parts, lane.size = lane.parts, [], 0
            try:
                self._deliver(Message(from_json(parts[0]), parts[1:]))
            except (ValueError, LookupError, TypeError) as error:
                raise LinkBroken("it sent a malformed message") from error

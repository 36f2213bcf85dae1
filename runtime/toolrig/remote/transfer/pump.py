"""Moving the stream from one end to the other, with no more under way than the path can carry at once."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from toolrig.remote.link.messages import Message
from toolrig.remote.transfer.steps import Digest, ReadRequest, StepName, WriteRequest

Step: TypeAlias = Callable[[StepName, Message], Awaitable[Message]]

CHUNK_BYTES = 1024 * 1024
_SMALLEST_CHUNK = 16 * 1024
_FIRST_WINDOW = 64 * 1024
_LARGEST_WINDOW = 16 * 1024 * 1024
# A short path is kept full by a few chunks, and more would only stand in the way of calls.
_SHORT_PATH_WINDOW = 4 * CHUNK_BYTES
_FASTEST_BYTES_PER_S = 1_000_000_000
_MOST_CHUNKS_UNDER_WAY = 256
# Calls share the socket, and wait behind whatever is queued in it. The window shrinks when that wait is over this.
_TOLERATED_DELAY_S = 0.05
# A queue delays every answer. A busy processor or disk delays a few, and smaller chunks would only add to its work.
_ANSWERS_WEIGHED = 8


def keep_freed_memory() -> None:
    """Spare each chunk the page faults of new memory, which are a third of the event loop's work in a transfer.

    glibc hands freed memory back to the system, except for twice the size of the largest block that it has freed.
    """
    bytes(_LARGEST_WINDOW)


class Pace:
    """How many bytes may be under way. Like LEDBAT, it reads the queues' length from how late the answers come."""

    def __init__(self, chunk_size: int | None) -> None:
        self.window = _FIRST_WINDOW
        self._fixed_chunk = chunk_size
        self._quickest = float("inf")
        self._latest: deque[float] = deque(maxlen=_ANSWERS_WEIGHED)

    @property
    def chunk_size(self) -> int:
        return self._fixed_chunk or max(_SMALLEST_CHUNK, min(CHUNK_BYTES, self.window // 4))

    def answered(self, size: int, seconds: float) -> None:
        self._quickest = min(self._quickest, seconds)
        self._latest.append(seconds)
        if seconds - self._quickest < _TOLERATED_DELAY_S:
            useful = max(_SHORT_PATH_WINDOW, int(self._quickest * _FASTEST_BYTES_PER_S))
            self.window = min(self.window + size, useful, _LARGEST_WINDOW)
        elif min(self._latest) - self._quickest >= _TOLERATED_DELAY_S:
            self.window = max(self.window - size // 2, 2 * _SMALLEST_CHUNK)


async def pump(
    source: Step, destination: Step, offset: int, total: int, pace: Pace, on_chunk: Callable[[int], None]
) -> str | None:
    """Move the bytes from `offset` on. Gives the source's digest of the whole stream, if there were any."""

    async def move(start: int, size: int, turn: asyncio.Event, next_turn: asyncio.Event) -> tuple[int, str]:
        began = time.monotonic()
        chunk = await source("read", ReadRequest(offset=start, size=size).message())
        await turn.wait()
        next_turn.set()
        await destination("write", WriteRequest(offset=start).message(chunk.blobs))
        pace.answered(size, time.monotonic() - began)
        return start + size, Digest.of(chunk).sha256

    keep_freed_memory()
    under_way: deque[asyncio.Task[tuple[int, str]]] = deque()
    asked, digest, turn = offset, None, asyncio.Event()
    turn.set()
    try:
        while offset < total:
            while asked < total and asked - offset < pace.window and len(under_way) < _MOST_CHUNKS_UNDER_WAY:
                size, next_turn = min(pace.chunk_size, total - asked), asyncio.Event()
                under_way.append(asyncio.create_task(move(asked, size, turn, next_turn)))
                asked, turn = asked + size, next_turn
            offset, digest = await under_way.popleft()
            on_chunk(offset)
    finally:
        for task in under_way:
            task.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
    return digest

"""Progress for a call that has nothing to report, as some clients give up on one that stays silent."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next

# Short of the promised 10 seconds, so that a busy server keeps the promise too.
LONGEST_SILENCE_S = 7.0


async def keep_alive(call: Call, proceed: Next) -> Result:
    if call.parent is not None or call.caller.on_progress is None:
        return await proceed(call)
    heartbeat = _Heartbeat(call.caller.on_progress)
    call.caller = replace(call.caller, on_progress=heartbeat.report)
    beating = asyncio.create_task(heartbeat.fill_silences())
    try:
        return await proceed(call)
    finally:
        beating.cancel()


class _Heartbeat:
    def __init__(self, send: Callable[[str], Awaitable[None]]) -> None:
        self._send = send
        self._began = self._last = time.monotonic()

    async def report(self, message: str) -> None:
        self._last = time.monotonic()
        await self._send(message)

    async def fill_silences(self) -> None:
        while True:
            left = self._last + LONGEST_SILENCE_S - time.monotonic()
            if left > 0:
                await asyncio.sleep(left)
                continue
            # A client that has stopped listening is no reason to fail the call.
            with suppress(Exception):
                await self.report(f"Still working after {time.monotonic() - self._began:.0f} s.")

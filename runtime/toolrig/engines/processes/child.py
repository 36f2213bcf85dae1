"""A process that this server started, with everything that it starts in turn."""

import asyncio
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from typing import Self

from toolrig.engines.processes import marks
from toolrig.engines.processes.pipes import Reading, Sink, Writing, discard, on_exit
from toolrig.engines.processes.tree import Running, Tree

_LONGEST_LINE_BYTES = 32 * 1024 * 1024
_STDERR_TAIL_BYTES = 8_192
# In this time the system cannot have gone once through all its pids.
_MOMENT_S = 1
_LAST_LOOKS = 4


class Child:
    """Comes from `Processes.spawn`. As an async context manager it is ended, with its tree, on the way out."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        tree: Tree,
        on_stdout: Sink | None,
        on_stderr: Sink | None,
        on_done: Callable[["Child"], None],
        grace_s: Callable[[], float],
    ) -> None:
        self.pid = process.pid
        self.tree = tree
        self._process = process
        self._started = time.monotonic()
        self._on_done = on_done
        self._grace_s = grace_s
        self._stdin = Writing(process.stdin) if process.stdin else None
        self._stderr_tail = b""
        self._exited = asyncio.Event()
        self._ending: asyncio.Task[list[Running]] | None = None
        assert process.stdout
        self._readings = [Reading(process.stdout, self._closing_after(on_stdout or self._feed_stdout))]
        if on_stdout is None:
            self.stdout.set_transport(self._readings[0])
        if process.stderr:
            self._readings.append(Reading(process.stderr, self._closing_after(on_stderr or self._keep_stderr_tail)))
        on_exit(process, self._note_exit)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.end()

    @property
    def stdin(self) -> Writing:
        assert self._stdin, "spawned without stdin"
        return self._stdin

    @cached_property
    def stdout(self) -> asyncio.StreamReader:
        """Its output, unless that goes to `on_stdout`. A child whose output is not read is made to wait."""
        return asyncio.StreamReader(_LONGEST_LINE_BYTES)

    @property
    def stderr_tail(self) -> str:
        """The last of what it wrote to stderr, unless that goes to `on_stderr`. It tells why a child died."""
        return self._stderr_tail.decode(errors="replace")

    @property
    def exit_code(self) -> int | None:
        """None while it runs; minus the signal's number if one ended it."""
        return self._process.returncode

    async def wait(self) -> int:
        """Until the process itself exits and what it wrote has been delivered. Its descendants may live on."""
        await self._exited.wait()
        for reading in self._readings:
            await reading.catch_up()
        return self._process.returncode

    async def exits_within(self, timeout_s: float) -> bool:
        try:
            async with asyncio.timeout(timeout_s):
                await self.wait()
        except TimeoutError:
            # A busy loop may get to the timer before it hears of an exit that came in time.
            if self._process.poll() is None:
                return False
            await self.wait()
        return True

    async def still_running(self) -> list[Running]:
        return [] if self._surely_gone() else await self.tree.running()

    async def end(self, *, grace_s: float | None = None) -> list[Running]:
        """End its whole tree, even if the caller is cancelled meanwhile. Returns what could not be ended."""
        if self._ending is None:
            self._ending = asyncio.create_task(self._end(self._grace_s() if grace_s is None else grace_s))
        return await asyncio.shield(self._ending)

    def ignore_output(self) -> None:
        """Keep emptying the pipes, so that what still writes to them neither blocks nor dies."""
        for reading in self._readings:
            reading.sink = self._closing_after(discard)

    def close_pipes(self) -> None:
        if self._stdin:
            self._stdin.abort()
        for reading in self._readings:
            reading.close()

    async def _end(self, grace_s: float) -> list[Running]:
        survivors = [] if await self._gone_in_a_moment() else await self.tree.end(grace_s=grace_s)
        if all(survivor.pid != self.pid for survivor in survivors):
            # In case it shed its marks. Until it is collected, its pid cannot be another's.
            self._process.kill()
            await self.wait()
        self.close_pipes()
        return survivors

    async def _gone_in_a_moment(self) -> bool:
        """A sandbox's first process follows it out at once. Waiting for that costs less than a search of all pids."""
        for _ in range(_LAST_LOOKS if self._exited.is_set() else 0):
            if self._surely_gone():
                return True
            await asyncio.sleep(0.001)
        return False

    def _surely_gone(self) -> bool:
        recent = time.monotonic() - self._started < _MOMENT_S
        return self._exited.is_set() and recent and marks.native.none_since(self.pid, self.tree.mark)

    def _closing_after(self, sink: Sink) -> Sink:
        def deliver(chunk: bytes) -> None:
            sink(chunk)
            if not chunk:
                self._report_if_done()

        return deliver

    def _note_exit(self) -> None:
        self._exited.set()
        if self._stdin:
            self._stdin.abort()
        self._report_if_done()

    def _report_if_done(self) -> None:
        if self._exited.is_set() and all(reading.is_closing() for reading in self._readings):
            self._on_done(self)

    def _feed_stdout(self, chunk: bytes) -> None:
        if chunk:
            self.stdout.feed_data(chunk)
        else:
            self.stdout.feed_eof()

    def _keep_stderr_tail(self, chunk: bytes) -> None:
        self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]

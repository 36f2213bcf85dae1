"""One status query at a time, at a modest interval, shared by all jobs and all who wait for them."""

import asyncio
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.engines.jobs.slurm.client import Entry, Slurm

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

# How long a query may hold up calls. One to a controller that is down takes much longer to fail.
_PATIENCE_S = 3


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The queue, as it was no earlier than `asked_at`."""

    asked_at: float = 0
    entries: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    # Why there is no answer.
    problem: str | None = None


class Poller:
    """It asks only while someone looks at an active job."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._latest = Snapshot()
        self._query: asyncio.Task[None] | None = None
        self._patient_until = 0.0
        self._due = -math.inf

    async def snapshot(self) -> Snapshot:
        if self._query is None and time.monotonic() >= self._due:
            self._patient_until = time.monotonic() + _PATIENCE_S
            self._query = self._runtime.spawn(self._ask())
        if self._query and (patience_s := self._patient_until - time.monotonic()) > 0:
            await asyncio.wait([self._query], timeout=patience_s)
        if self._query:
            return Snapshot(problem=self._latest.problem or "squeue has not answered yet.")
        return self._latest

    async def _ask(self) -> None:
        asked_at = self._runtime.clock()
        try:
            self._latest = Snapshot(asked_at, await self._runtime.services.get(Slurm).queue())
        except ToolError as error:
            self._latest = Snapshot(problem=error.message)
        finally:
            self._due = time.monotonic() + self._runtime.settings.slurm_poll_s
            self._query = None

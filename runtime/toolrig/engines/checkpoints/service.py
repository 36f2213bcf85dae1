"""Recording what calls change. All scans of one server run in one thread, in the order in which they were asked for."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.threads import Value
from toolrig.core.events import ChangedOutside
from toolrig.core.services import Service
from toolrig.engines.checkpoints.history import History, Net
from toolrig.engines.checkpoints.paths import workspace_key
from toolrig.engines.checkpoints.presence import Actor, Presence
from toolrig.engines.checkpoints.pruning import prune_if_due
from toolrig.engines.checkpoints.scanner import Findings, Scanner

if TYPE_CHECKING:
    from toolrig.core.call import Call
    from toolrig.core.runtime import Runtime

logger = logging.getLogger(__name__)

_PROGRESS_INTERVAL_S = 0.25
_LEAST_PATHS_FOR_PROGRESS = 500
# The Live Workspace has these looked at every second.
_MOST_RECENT_ENTRIES = 500


@dataclass(eq=False, slots=True)
class Recording:
    """What one actor changed. It is filled in when the `async with` block ends."""

    actor: Actor
    has_changed: bool = False
    # Only of a command. A file tool knows what it changed, and listing all that is in a folder takes long.
    changed: list[Net] = field(default_factory=list)
    # Why its changes are not on record, if they are not.
    failure: str = ""
    # Of all the scans while it ran.
    findings: list[Findings] = field(default_factory=list)


class Checkpoints(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self.is_on = runtime.settings.checkpoints
        folder = runtime.state_dir / "checkpoints" / workspace_key(runtime.workspace.root)
        self.history = History(folder, runtime.clock)
        self._presence = runtime.services.get(Presence)
        self._scanner = Scanner(runtime, self.history)
        self._thread = ThreadPoolExecutor(1, "checkpoints")
        self._last_work: Future[Any] | None = None
        self._running: set[Recording] = set()
        # When all changes were last known to be on record.
        self._settled_at: float | None = None

    @property
    def not_covered(self) -> str:
        """A sentence, if commands' changes are not recorded in this workspace."""
        reason = self._scanner.not_covered
        return f"Checkpoints do not cover commands in this workspace: {reason}." if reason else ""

    def require_on(self) -> None:
        if not self.is_on:
            raise ToolError("unavailable", "Checkpoints are turned off by the `checkpoints` setting.")

    @asynccontextmanager
    async def recording(self, actor: Actor, call: "Call | None") -> AsyncIterator[Recording]:
        """Record what happens in the block as the actor's change. A failure to do so never stops the block."""
        recording = Recording(actor)
        if not self.is_on or (actor.paths is None and self.not_covered):
            self._presence.enter(actor)
            try:
                yield recording
            finally:
                self._presence.leave(actor)
            return
        try:
            if actor.paths is None and self._is_quiet():
                self._enter(recording)
            else:
                await self._await_scan(call, partial(self._begin, recording))
            work_at_the_start = self._last_work
            yield recording
        except asyncio.CancelledError:
            self._submit(partial(self._end, recording))
            raise
        except BaseException:
            await self.run(partial(self._end, recording))
            raise
        if actor.paths is None and self._last_work is work_at_the_start and self._is_quiet():
            self._leave(recording)
        else:
            await self.run(partial(self._end, recording))
        if actor.paths is None:
            self._settled_at = self.runtime.clock()

    async def look(
        self, call: "Call", paths: Collection[str] | None = None, *, walk: bool = False, only_if_indexed: bool = False
    ) -> None:
        """Put on record what has changed at these paths, or anywhere. `walk` does not rely on notifications.

        `only_if_indexed` neither starts the first index nor waits for it. Until then, it looks at recent files only.
        """
        if only_if_indexed and not self._is_quiet() and not await asyncio.to_thread(self.history.is_indexed):
            paths = await asyncio.to_thread(self.history.recent_files, _MOST_RECENT_ENTRIES)
            if not paths or not self._is_idle() or self.not_covered:
                return
        if paths is not None:
            await self._await_scan(call, partial(self._scanner.scan_paths, paths))
        elif walk or not self._is_quiet():
            await self._await_scan(call, partial(self._scan_all, walk=walk))

    async def run(self, work: Callable[[], Value]) -> Value:
        """Write to the history, after the scans that were asked for earlier. It goes on if the caller is cancelled."""
        return await asyncio.shield(asyncio.wrap_future(self._submit(work)))

    async def close(self) -> None:
        await asyncio.to_thread(self._thread.shutdown)
        self._scanner.close()
        await asyncio.to_thread(self.history.store.close)

    def _is_idle(self) -> bool:
        return self._last_work is None or self._last_work.done()

    def _is_quiet(self) -> bool:
        return self._is_idle() and self._scanner.is_quiet()

    def _submit(self, work: Callable[[], Value]) -> Future[Value]:
        future = self._thread.submit(work)
        self._last_work = future
        return future

    async def _await_scan(self, call: "Call | None", scan: Callable[[], Findings]) -> None:
        running = asyncio.wrap_future(self._submit(scan))
        while not (await asyncio.wait([running], timeout=_PROGRESS_INTERVAL_S))[0]:
            if call and self._scanner.progress >= _LEAST_PATHS_FOR_PROGRESS:
                await call.progress(f"Indexing for checkpoints: {self._scanner.progress:,} files so far.\n")
        change_id = running.result().outside
        if call and change_id:
            await self._name_what_ran(call, change_id)

    async def _name_what_ran(self, call: "Call", change_id: str) -> None:
        try:
            since = self._settled_at
            if since is None:
                earlier = await self.run(partial(self.history.steps, "id != ?", change_id, limit=1))
                since = earlier[0].time if earlier else 0
            if running := await self.runtime.events.emit(ChangedOutside(call, since)):
                await self.run(partial(self.history.amend, change_id, running=json.dumps(running)))
        except ToolError as error:
            logger.warning("What ran during %s was not recorded: %s", change_id, error)

    def _scan_all(self, *, walk: bool = False) -> Findings:
        findings = self._scanner.scan_all(walk=walk)
        for recording in list(self._running):
            recording.findings.append(findings)
        if findings.outside:
            self._prune()
        return findings

    def _enter(self, recording: Recording) -> None:
        self._running.add(recording)
        self._presence.enter(recording.actor)

    def _leave(self, recording: Recording) -> None:
        self._running.discard(recording)
        self._presence.leave(recording.actor)

    def _begin(self, recording: Recording) -> Findings:
        actor = recording.actor
        try:
            if actor.paths is not None:
                return self._scanner.scan_paths(actor.paths, then_enter=actor)
            findings = self._scan_all()
            self._enter(recording)
            return findings
        except (ToolError, OSError) as error:
            recording.failure = _cause(error)
            # Other servers must still learn of a file change that is cut short.
            if actor.paths is not None:
                self._presence.leave(actor)
                self._presence.enter(actor)
            return Findings()

    def _end(self, recording: Recording) -> None:
        actor = recording.actor
        try:
            if recording.failure:
                return
            if actor.paths is None:
                self._scan_all()
                recording.changed = self.history.net([actor.change_id])
                recording.has_changed = bool(recording.changed)
            else:
                self._scanner.scan_paths(actor.paths)
                recording.has_changed = self.history.has_net(actor.change_id)
            if recording.has_changed:
                self._prune()
            elif self.history.find(actor.change_id):
                self.history.drop(actor.change_id)
        except (ToolError, OSError) as error:
            recording.failure = _cause(error)
        finally:
            self._leave(recording)

    def _prune(self) -> None:
        try:
            prune_if_due(self.history, self.runtime.settings, self.runtime.clock())
        except (ToolError, OSError) as error:
            logger.warning("The history could not be pruned: %s", error)


def _cause(error: ToolError | OSError) -> str:
    return error.message if isinstance(error, ToolError) else from_os_error(error).message

"""One scan: find what differs from the index, and record it under whoever was at work. Use it from one thread."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.engines.checkpoints import repositories
from toolrig.engines.checkpoints.history import OUTSIDE, History
from toolrig.engines.checkpoints.indexing import Difference, Indexing
from toolrig.engines.checkpoints.paths import folders_above
from toolrig.engines.checkpoints.presence import Actor, Presence
from toolrig.engines.checkpoints.tables import HISTORY
from toolrig.engines.checkpoints.walking import Scope, TooManyPaths, Walk
from toolrig.engines.checkpoints.watching import Watcher

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

# After a scan of more paths than this, the database's log and cache are given back.
_MANY_PATHS = 1_000
# Digests come in random order. If their index outgrows the cache, each file costs a page written and read again.
_LARGE_CACHE_KB = 24_000


@dataclass(slots=True)
class Findings:
    # The id of the change from outside, if there was one.
    outside: str | None = None
    # The repositories whose HEAD moved.
    moved_heads: list[str] = field(default_factory=list)
    removed_repositories: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


class Scanner:
    def __init__(self, runtime: "Runtime", history: History) -> None:
        self._runtime = runtime
        self._root = runtime.workspace.root
        self._history = history
        self._presence = runtime.services.get(Presence)
        self._watcher: Watcher | None = None
        self._may_watch = runtime.settings.checkpoint_notifications
        # Whether the watcher has seen all that happened since the last whole walk.
        self._is_watching = False
        self._heads: dict[str, str] = {}
        # Why commands are not covered in this workspace, if they are not.
        self.not_covered = ""
        if self._root in (Path(os.path.expanduser("~")).resolve(), Path(self._root.anchor)):
            self.not_covered = "it is a home folder or a whole disk"
        # How many paths the running scan has stored.
        self.progress = 0

    def is_quiet(self) -> bool:
        """Whether nothing has changed since the last scan. Any thread may ask while no scan runs."""
        return self._is_watching and self._watcher is not None and self._watcher.is_quiet()

    def scan_all(self, *, walk: bool = False) -> Findings:
        """With `walk`, look at every path, whatever the notifications say, and try again what had no room."""
        if self.not_covered:
            return Findings()
        if self._may_watch:
            self._may_watch = False
            self._watcher = Watcher.if_possible(self._root)
        was_watching, self._is_watching = self._is_watching, False
        try:
            with self._transaction() as database:
                changed = self._watcher.changed() if self._watcher else None
                findings = self._scan(database, changed if was_watching and not walk else None, retries=walk)
        except TooManyPaths:
            limit = self._runtime.settings.checkpoint_max_files
            self.not_covered = f"it holds over {limit:,} files and folders (`checkpoint_max_files`)"
            self.close()
            return Findings()
        if self._watcher and not self._watcher.is_whole:
            self.close()
        self._is_watching = True
        if self.progress > _MANY_PATHS:
            with suppress(ToolError):
                self._history.store.rows(HISTORY, "PRAGMA wal_checkpoint(TRUNCATE)")
                self._history.store.rows(HISTORY, "PRAGMA shrink_memory")
        return findings

    def scan_paths(self, paths: Collection[str], *, then_enter: Actor | None = None) -> Findings:
        """Look at these paths only. No other server's scan can come between that and `then_enter`."""
        with self._transaction() as database:
            try:
                findings = self._scan(database, paths, named=set(paths))
            except TooManyPaths:
                raise ToolError("too_large", "There are more files than `checkpoint_max_files` allows.") from None
            if then_enter:
                self._presence.enter(then_enter)
        return findings

    def close(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.close()

    def _transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        folder = self._history.store.path.parent
        if not folder.exists():
            self._runtime.state_folder(*folder.relative_to(self._runtime.state_dir).parts)
        return self._history.store.transaction(HISTORY)

    def _scan(
        self,
        database: sqlite3.Connection,
        paths: Iterable[str] | None,
        *,
        named: Collection[str] = (),
        retries: bool = False,
    ) -> Findings:
        self.progress = 0
        findings = Findings()
        claimed = {path for actor in self._presence.everyone() for path in actor.paths or ()}
        scope = Scope({*named, *claimed}, claimed, retries)
        [totals] = database.execute("SELECT * FROM totals").fetchall()

        def walked(paths: Iterable[str] | None) -> Walk:
            def on_folder(folder: str, with_git: bool) -> None:
                self._give_up_if_stopping(not totals["indexed"])
                if self._watcher:
                    self._watcher.watch(folder)
                if with_git and not named:
                    self._check_head(folder, findings)

            room = self._runtime.settings.checkpoint_max_files - totals["paths"]
            walk = Walk(self._runtime.workspace, database, scope, room, on_folder)
            walk.run(paths, is_indexed=bool(totals["indexed"]))
            return walk

        def on_path() -> None:
            self.progress += 1
            self._give_up_if_stopping(not totals["indexed"])

        walk = walked(paths)
        # A notification names only the one name through which a file was written.
        if walk.hard_links and paths is not None and totals["indexed"] and not self.not_covered:
            walk = walked(None)
        if paths is None and not totals["indexed"]:
            database.execute("UPDATE totals SET indexed = 1")
        findings.unreadable = walk.unreadable
        if len(walk.updates) > _MANY_PATHS:
            database.execute(f"PRAGMA cache_size = -{_LARGE_CACHE_KB}")
        if walk.updates:
            indexing = Indexing(self._root, database, self._history.contents, self._runtime.settings)
            differences = indexing.apply(walk.updates, self._history.store.path.parent, on_path)
            self._note_removed_repositories(walk, findings)
            if differences:
                findings.outside = self._record(differences, walk.hard_links.values())
        return findings

    def _record(self, differences: Sequence[Difference], hard_links: Iterable[list[str]]) -> str | None:
        """A path belongs to the file tool that holds it, or else to all running commands, or else to the outside."""
        actors = self._presence.everyone()
        waiting = {call_id for actor in actors if actor.paths is None for call_id in actor.within}
        commands = [actor for actor in actors if actor.paths is None and actor.call_id not in waiting]
        holders = {path: actor for actor in actors for path in actor.paths or ()}
        makers = {folder: actor for path, actor in holders.items() for folder in folders_above(path)}
        for names in hard_links:
            if holder := next((holders[name] for name in names if name in holders), None):
                holders |= dict.fromkeys(names, holder)
        outside = Actor(OUTSIDE)
        owned: defaultdict[Actor, list[Difference]] = defaultdict(list)
        shared = set()
        for difference in differences:
            path = difference.path
            holder = next((holders[top] for top in (path, *folders_above(path), "") if top in holders), None)
            holder = holder or makers.get(path)
            owners = [holder] if holder else commands or [outside]
            for owner in owners:
                owned[owner].append(difference)
            if len(owners) > 1:
                shared.add(path)
        self._history.record(owned, shared)
        return outside.change_id if outside in owned else None

    def _check_head(self, folder: str, findings: Findings) -> None:
        top: Path | None = None
        if not folder:
            top = repositories.repository_around(self._root)
        elif os.path.lexists(os.path.join(self._root, folder, ".git")):
            top = self._root / folder
        if top is None:
            return
        if self._watcher:
            self._watcher.watch_git(repositories.git_folder(top), folder)
        head = repositories.head_of(top)
        if self._heads.get(folder, head) != head:
            findings.moved_heads.append(folder or ".")
        self._heads[folder] = head

    def _note_removed_repositories(self, walk: Walk, findings: Findings) -> None:
        for update in walk.updates:
            folder, _, name = update.path.rpartition("/")
            if name == ".git" and update.after is None:
                self._heads.pop(folder, None)
                findings.removed_repositories.append(update.path)

    def _give_up_if_stopping(self, is_first_index: bool) -> None:
        if is_first_index and self._runtime.stopping:
            raise ToolError("cancelled", "The server is stopping.")

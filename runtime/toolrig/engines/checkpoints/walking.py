"""The first half of a scan: compare the status of paths with the index. It reads no content and writes nothing."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from toolrig.base.errors import ToolError
from toolrig.base.platforms import system
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.paths import folders_above, is_within, joined, located
from toolrig.engines.checkpoints.repositories import IgnoreRules
from toolrig.engines.checkpoints.states import State
from toolrig.jail.workspace import SCRATCH_FOLDER, Workspace

# The names to look at in a folder, each with those to look at under it. None stands for everything.
Wanted: TypeAlias = "dict[str, Wanted] | None"

LISTED = "listed"
UNSURE = "?"

_DEEPEST_FOLDER = 200
# A file written this shortly before it was read could be written again within the same tick of the disk's clock.
_TICK_NS = 20_000_000
_TICK_OF_WHOLE_SECONDS_NS = 2_000_000_000


class TooManyPaths(Exception):
    pass


class Update(NamedTuple):
    """A row of the index to write, or to delete."""

    path: str
    before: State
    # None also for a file, whose content has yet to be read.
    after: State
    # For a row to delete, the one that it had.
    signature: str = ""
    # False for what was there all along, and is only new to the index.
    is_change: bool = True
    # A file's mode and size.
    file: tuple[int, int] | None = None
    # Whether only its change time differs, as after `chmod`.
    looks_the_same: bool = False


class _Folder(NamedTuple):
    path: str
    wanted: Wanted
    # Whether the index had all of its names, so that any other name is new.
    was_listed: bool


@dataclass(frozen=True, slots=True)
class Scope:
    """What a walk covers beyond the usual."""

    # Paths that file tools name. They are covered even if they are ignored.
    named: Collection[str] = ()
    # Those whose earlier state is in the index for sure, because their call has begun.
    claimed: Collection[str] = ()
    # Whether to try again what was left out for want of room.
    retries: bool = False


@dataclass
class Walk:
    workspace: Workspace
    database: sqlite3.Connection
    scope: Scope
    # How many more paths the index may take.
    room: int
    # Called before a folder is read, with whether its `.git` is among what is looked at.
    on_folder: Callable[[str, bool], None]
    updates: list[Update] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    # The changed files that have several names, by inode.
    hard_links: dict[int, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rules = IgnoreRules(self.workspace.root)
        self._began_ns = time.time_ns()
        # Folders that are new to the index, each with its place in `updates`, and the outermost that is being read.
        self._new_folders: dict[str, int] = {}
        self._new_top: str | None = None
        self._above_named = {folder for path in self.scope.named for folder in folders_above(path)}
        self._above_claimed = {folder for path in self.scope.claimed for folder in folders_above(path)}

    def run(self, paths: Iterable[str] | None, *, is_indexed: bool) -> None:
        """Look at these paths and all under them, or at everything. Raises `TooManyPaths`."""
        self._descend(_Folder("", _as_tree(paths), is_indexed))

    def _descend(self, top: _Folder) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            if self._new_top is None and folder.path in self._new_folders:
                self._descend_if_it_fits(folder)
            else:
                waiting += self._read(folder)

    def _descend_if_it_fits(self, folder: _Folder) -> None:
        """A new folder that is too much for the index, such as installed packages, is left out, and not the rest."""
        updates, room = len(self.updates), self.room
        self._new_top = folder.path
        try:
            self._descend(folder)
        except TooManyPaths:
            del self.updates[updates:]
            self.room = room
            place = self._new_folders[folder.path]
            self.updates[place] = self.updates[place]._replace(after=states.TOO_MANY, signature="")
        finally:
            self._new_top = None

    def _read(self, folder: _Folder) -> list[_Folder]:
        wanted = folder.wanted
        self.on_folder(folder.path, wanted is None or ".git" in wanted)
        location = located(self.workspace.root, folder.path)
        rows = self._rows(folder.path, wanted)
        inner = []
        try:
            with location.child("").parent() as (descriptor, prefix):
                names = {*os.listdir(location.absolute), *rows} if wanted is None else wanted
                for name in sorted(names):
                    try:
                        found = os.lstat(os.path.join(prefix, name) if prefix else name, dir_fd=descriptor)
                    except FileNotFoundError:
                        found = None
                    if below := self._compare(folder, name, found, *rows.get(name, (None, ""))):
                        inner.append(below)
        except ToolError as error:
            # One that has gone meanwhile shows in its parent at the next scan.
            if error.code not in ("not_found", "not_a_directory"):
                self.unreadable.append(folder.path or ".")
        return inner

    def _compare(
        self, folder: _Folder, name: str, found: os.stat_result | None, before: State, signature: str
    ) -> _Folder | None:
        """Note how one path differs from its row. Returns it if it is a folder to go into."""
        is_retry = self.scope.retries and not states.can_be_restored(before)
        if found is not None and signature == _signature(found) and not is_retry:
            return None
        path = joined(folder.path, name)
        is_folder = found is not None and stat.S_ISDIR(found.st_mode)
        if states.is_folder(before) and not is_folder:
            self._remove_contents(path)
        if found is None:
            if before is not None:
                self._remove(path, before, signature)
            return None
        if _is_ours(path, name) or (is_folder and before == states.TOO_MANY and not is_retry):
            return None
        is_known = self._is_claimed(path) or folder.was_listed
        is_new = before is None and is_known
        was_covered = before is not None and not states.is_uncovered(before)
        if not self._is_covered(folder.path, name, found, was_covered):
            if before != states.IGNORED:
                is_change = was_covered or (is_new and self._is_claimed(path))
                self._add(Update(path, before, states.IGNORED, is_change=is_change))
            return None
        is_change = is_new or was_covered
        if is_folder:
            return self._compare_folder(folder, name, Update(path, before, None, signature, is_change), found)
        if stat.S_ISLNK(found.st_mode):
            self._compare_link(Update(path, before, None, self._trusted(found), is_change))
        else:
            file = (stat.S_IMODE(found.st_mode), found.st_size)
            looks_the_same = signature.removeprefix(UNSURE).split()[:3] == _signature(found).split()[:3]
            self._add(Update(path, before, None, self._trusted(found), is_change, file, looks_the_same))
            if found.st_nlink > 1 and is_change:
                self.hard_links.setdefault(found.st_ino, []).append(path)
        return None

    def _compare_folder(self, parent: _Folder, name: str, row: Update, found: os.stat_result) -> _Folder | None:
        is_new = row.is_change and not states.is_folder(row.before)
        wanted = None if is_new or parent.wanted is None else parent.wanted[name]
        was_listed = is_new or row.signature == LISTED
        if row.path.count("/") >= _DEEPEST_FOLDER:
            self._add(row._replace(after=states.TOO_MANY, signature=""))
            return None
        after = states.of_folder(stat.S_IMODE(found.st_mode))
        # What an unreadable folder holds must not pass for new once it can be read.
        can_list = os.access(os.path.join(self.workspace.root, row.path), os.R_OK | os.X_OK)
        if can_list:
            is_listed = was_listed or wanted is None
        else:
            is_listed = row.signature == LISTED
        signature = LISTED if is_listed else ""
        if (after, signature) != (row.before, row.signature):
            if not states.is_folder(row.before) and (parent.was_listed or row.path in self.scope.named):
                self._new_folders[row.path] = len(self.updates)
            self._add(row._replace(after=after, signature=signature))
        return _Folder(row.path, wanted, was_listed)

    def _compare_link(self, row: Update) -> None:
        try:
            with located(self.workspace.root, row.path).parent() as (descriptor, name):
                target = os.readlink(name, dir_fd=descriptor)
        except ToolError:
            return
        self._add(row._replace(after=states.of_link(target)))

    def _is_covered(self, folder: str, name: str, found: os.stat_result, was_covered: bool) -> bool:
        is_folder = stat.S_ISDIR(found.st_mode)
        if system.is_junction(found):
            return False
        if name.lower() == ".git" or not (is_folder or stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
            return False
        # As in git, what is covered stays so, whatever the rules say later.
        if was_covered:
            return True
        path = joined(folder, name)
        if is_folder and self.workspace.is_private(path):
            return False
        if path in self._above_named or (path in self.scope.named and not is_folder):
            return True
        if self._rules.ignores(folder, name, is_folder=is_folder):
            # Files such as `.env` are ignored because they are secret, and not because they can be made again.
            return not is_folder and self.workspace.is_denied(path)
        return not (is_folder and self._rules.ignores_itself(path))

    def _is_claimed(self, path: str) -> bool:
        return bool(self.scope.claimed) and (path in self._above_claimed or is_within(path, self.scope.claimed))

    def _add(self, update: Update) -> None:
        if update.before is None:
            self.room -= 1
            if self.room < 0 and not self._is_needed(update.path):
                raise TooManyPaths
        self.updates.append(update)

    def _is_needed(self, path: str) -> bool:
        return path in self.scope.named or path in self._above_named

    def _remove(self, path: str, before: str, signature: str) -> None:
        self.room += 1
        is_change = before != states.IGNORED or self._is_claimed(path)
        self.updates.append(Update(path, before, None, signature, is_change))

    def _remove_contents(self, folder: str) -> None:
        key = os.fsencode(folder)
        # `0` is the character after `/`.
        query = "SELECT * FROM indexed_paths WHERE folder = ? OR (folder > ? AND folder < ?)"
        for parent, name, state, signature in self.database.execute(query, (key, key + b"/", key + b"0")).fetchall():
            self._remove(os.fsdecode(parent + b"/" + name), state, signature)

    def _rows(self, folder: str, wanted: Wanted) -> dict[str, tuple[str, str]]:
        query, key = "SELECT name, state, signature FROM indexed_paths WHERE folder = ?", os.fsencode(folder)
        if wanted is None:
            rows = self.database.execute(query, (key,)).fetchall()
        else:
            query += " AND name = ?"
            rows = [row for name in wanted for row in self.database.execute(query, (key, os.fsencode(name)))]
        return {os.fsdecode(name): (state, signature) for name, state, signature in rows}

    def _trusted(self, found: os.stat_result) -> str:
        """The signature, marked if the path changed so lately that it must be read again next time."""
        tick = _TICK_NS if found.st_ctime_ns % 1_000_000_000 else _TICK_OF_WHOLE_SECONDS_NS
        if found.st_ctime_ns < self._began_ns - tick:
            return _signature(found)
        return UNSURE + _signature(found)


def _signature(found: os.stat_result) -> str:
    """It ends with the change time, which no command can set."""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ino} {found.st_ctime_ns}"


def _is_ours(path: str, name: str) -> bool:
    """The scratch folder, a file being written, or a transfer on its way."""
    if not name.startswith(".toolrig"):
        return False
    is_draft = name.startswith(".toolrig-") and name.endswith((".tmp", ".partial"))
    return path == SCRATCH_FOLDER or is_draft or name.startswith(".toolrig-transfer-")


def _as_tree(paths: Iterable[str] | None) -> Wanted:
    if paths is None:
        return None
    tops = set(paths)
    if "" in tops:
        return None
    tree: dict[str, Wanted] = {}
    for path in tops:
        if not any(folder in tops for folder in folders_above(path)):
            *folders, name = path.split("/")
            level = tree
            for folder in folders:
                below = level.setdefault(folder, {})
                assert below is not None
                level = below
            level[name] = None
    return tree

"""The record of changes and checkpoints. Its methods block, so call them from a thread."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from toolrig.base.errors import ToolError
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.contents import Contents
from toolrig.engines.checkpoints.indexing import Difference
from toolrig.engines.checkpoints.paths import folders_above
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.checkpoints.states import State
from toolrig.engines.checkpoints.tables import HISTORY
from toolrig.state.store import Store

# The `tool` of a change that was made while no call ran.
OUTSIDE = "outside"
# About what an entry takes in the database, counted against the store's size.
ENTRY_BYTES = 400


@dataclass(frozen=True, slots=True)
class Step:
    """One change, without its entries."""

    sequence: int
    id: str
    tool: str
    call_id: str
    logical_session_id: str | None
    time: float
    moment: int
    by_command: bool
    reverts: str | None
    summary: str
    # For an outside change, the ids of the `jobs` and `terminals` that were running.
    running: dict[str, list[str]]
    undone: bool
    pruned: bool

    def __str__(self) -> str:
        if self.tool == OUTSIDE:
            return f"{self.id}, a change from outside"
        return f"{self.id} ({self.tool})"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    id: str
    label: str | None
    logical_session_id: str | None
    time: float
    moment: int


@dataclass(frozen=True, slots=True)
class Net:
    """What some changes together did to one path."""

    path: str
    before: State
    after: State
    # False if another change came between two of them.
    is_unbroken: bool
    # The moments of the entries that overlapping calls share.
    shared_at: Sequence[int]
    change_ids: Collection[str]


class History:
    def __init__(self, folder: Path, clock: Callable[[], float]) -> None:
        self.store = Store(folder / "history.db")
        self.contents = Contents(self.store)
        self._clock = clock

    def record(self, owners: dict[Actor, list[Difference]], shared: Collection[str]) -> None:
        """Call it in the scan's transaction. `shared` holds the paths that have several owners."""
        with self.store.transaction(HISTORY) as database:
            [(moment,)] = database.execute("UPDATE totals SET moment = moment + 1 RETURNING moment").fetchall()
            for actor, differences in owners.items():
                entries = [
                    (actor.change_id, os.fsencode(path), moment, before, after, path in shared)
                    for path, before, after in differences
                ]
                database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
                size = sum(ENTRY_BYTES + states.kept_bytes(difference.before) for difference in differences)
                by_command = actor.paths is None and actor.tool != OUTSIDE
                who = (actor.change_id, actor.tool, actor.call_id, actor.logical_session_id, by_command, actor.reverts)
                database.execute(
                    """
                    INSERT INTO steps (id, tool, call_id, logical_session_id, by_command, reverts, time, moment, bytes)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                    ON CONFLICT (id) DO UPDATE SET moment = excluded.moment, bytes = bytes + excluded.bytes
                    """,
                    (*who, self._clock(), moment, size),
                )
                database.execute("UPDATE totals SET stored_bytes = stored_bytes + ?", (ENTRY_BYTES * len(entries),))

    def amend(self, change_id: str, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._rows(f"UPDATE steps SET {assignments} WHERE id = ?", *columns.values(), change_id)

    def drop(self, change_id: str) -> None:
        self._rows("DELETE FROM steps WHERE id = ?", change_id)
        self._rows("DELETE FROM entries WHERE change_id = ?", change_id)

    def steps(self, condition: str = "1", *values: Any, limit: int = -1, offset: int = 0) -> list[Step]:
        """Newest first."""
        query = f"SELECT * FROM steps WHERE {condition} ORDER BY sequence DESC LIMIT ? OFFSET ?"
        return [_step(row) for row in self._rows(query, *values, limit, offset)]

    def count(self, condition: str, *values: Any) -> int:
        return sum(row[0] for row in self._rows(f"SELECT count(*) FROM steps WHERE {condition}", *values))

    def find(self, change_id: str) -> Step | None:
        return next(iter(self.steps("id = ?", ascii(change_id)[1:-1])), None)

    def get(self, change_id: str) -> Step:
        if step := self.find(change_id):
            return step
        raise ToolError("not_found", f"No change has the id `{change_id[:100]}`. List the changes to see their ids.")

    def last_to_change(self, path: str, *, besides: Collection[str] = ()) -> Step | None:
        query = "SELECT change_id FROM entries WHERE path = ? ORDER BY moment DESC"
        for (change_id,) in self._rows(query, os.fsencode(path)):
            if change_id not in besides:
                return self.find(change_id)
        return None

    def recent_files(self, most_entries: int) -> set[str]:
        """The paths that the newest changes touched, without folders."""
        query = "SELECT path, before, after FROM steps JOIN entries ON change_id = id ORDER BY sequence DESC LIMIT ?"
        return {
            os.fsdecode(path)
            for path, before, after in self._rows(query, most_entries)
            if not (states.is_folder(before) or states.is_folder(after))
        }

    def sharers(self, path: str, moment: int) -> list[Step]:
        condition = "id IN (SELECT change_id FROM entries WHERE path = ? AND moment = ?)"
        return self.steps(condition, os.fsencode(path), moment)

    def net(self, change_ids: Collection[str], *, after_moment: int = 0) -> list[Net]:
        """By path, in order. A path that ended as it began is left out."""
        query = """
            SELECT * FROM entries WHERE change_id IN (SELECT value FROM json_each(?)) AND moment > ? ORDER BY moment
        """
        by_path: defaultdict[bytes, list[sqlite3.Row]] = defaultdict(list)
        for row in self._rows(query, json.dumps(list(change_ids)), after_moment):
            by_path[row["path"]].append(row)
        nets = (_net(os.fsdecode(path), by_path[path]) for path in sorted(by_path))
        return [net for net in nets if net.before != net.after]

    def has_net(self, change_id: str) -> bool:
        """Whether a change left anything different. Usually its first entry tells."""
        changed_once = "SELECT 1 FROM entries WHERE change_id = ? GROUP BY path HAVING count(*) = 1 LIMIT 1"
        return bool(self._rows(changed_once, change_id) or self.net([change_id]))

    def state_of(self, path: str) -> State:
        """As the last scan saw it."""
        folder, _, name = os.fsencode(path).rpartition(b"/")
        rows = self._rows("SELECT state FROM indexed_paths WHERE folder = ? AND name = ?", folder, name)
        return rows[0]["state"] if rows else None

    def is_indexed(self) -> bool:
        return bool(self._rows("SELECT 1 FROM totals WHERE indexed"))

    def paths_without_copy(self) -> list[str]:
        query = "SELECT folder, name FROM indexed_paths WHERE state GLOB 'unkept:*' OR state = ?"
        return [os.fsdecode(folder + b"/" + name).lstrip("/") for folder, name in self._rows(query, states.TOO_MANY)]

    def add_checkpoint(self, label: str | None, logical_session_id: str | None) -> Checkpoint:
        insert = "INSERT INTO checkpoints SELECT ?, ?, ?, ?, moment FROM totals RETURNING *"
        [row] = self._rows(insert, "cp_" + os.urandom(6).hex(), label, logical_session_id, self._clock())
        return Checkpoint(**row)

    def checkpoints(self) -> list[Checkpoint]:
        """Newest first."""
        return [Checkpoint(**row) for row in self._rows("SELECT * FROM checkpoints ORDER BY rowid DESC")]

    def checkpoint(self, checkpoint_id: str) -> Checkpoint:
        for row in self._rows("SELECT * FROM checkpoints WHERE id = ?", ascii(checkpoint_id)[1:-1]):
            return Checkpoint(**row)
        raise ToolError("not_found", f"No checkpoint has the id `{checkpoint_id[:100]}`. List them to see their ids.")

    def _rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        # Only a scan makes the database, so that reading an empty history writes nothing.
        if not self.store.path.exists() and not self.store.was_removed():
            return []
        return self.store.rows(HISTORY, sql, values)


def without_implied_folders(nets: Sequence[Net]) -> list[Net]:
    """For showing: a folder that came or went with its files says nothing more than they do."""
    holding = {folder for net in nets for folder in folders_above(net.path)}

    def is_implied(net: Net) -> bool:
        return net.path in holding and (net.before is None or net.after is None)

    return [net for net in nets if not is_implied(net)]


def _net(path: str, rows: list[sqlite3.Row]) -> Net:
    entries = list({row["moment"]: row for row in rows}.values())
    first = entries[0]["before"]
    # What happened before the path was last as at first has been taken back already.
    start = max(place for place, entry in enumerate(entries) if entry["before"] == first)
    entries = entries[start:]
    return Net(
        path,
        before=first,
        after=entries[-1]["after"],
        is_unbroken=all(earlier["after"] == later["before"] for earlier, later in pairwise(entries)),
        shared_at=[entry["moment"] for entry in entries if entry["shared"]],
        change_ids={row["change_id"] for row in rows},
    )


def _step(row: sqlite3.Row) -> Step:
    fields = dict(row)
    del fields["bytes"]
    fields["running"] = json.loads(fields["running"])
    for flag in ("by_command", "undone", "pruned"):
        fields[flag] = bool(fields[flag])
    return Step(**fields)

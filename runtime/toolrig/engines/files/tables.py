"""The journal's and the locks' tables, and which workspace their rows belong to.

Their paths are relative, and several workspaces may share a state folder. So each row names its workspace's root.
"""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.engines.files import disk
from toolrig.engines.files.trash import TRASH_PREFIX, Trash
from toolrig.jail.workspace import Location
from toolrig.state.store import Tables

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

# A change is `open`, then `done` or `failed`. An undo takes it through `undoing` to `undone`.
# `ticket` is the lock under which it was last worked on, and `kept` says that the trash still has its things.
CHANGES = Tables(
    "file_changes",
    [
        """
        CREATE TABLE file_changes (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            state TEXT NOT NULL,
            ticket INTEGER NOT NULL,
            tool TEXT NOT NULL,
            call_id TEXT NOT NULL,
            logical_session_id TEXT,
            time REAL NOT NULL,
            kept INTEGER NOT NULL DEFAULT 1,
            kept_bytes INTEGER NOT NULL DEFAULT 0,
            outcome TEXT NOT NULL DEFAULT '{}'
        );
        CREATE INDEX file_changes_kept ON file_changes (sequence, kept_bytes) WHERE kept;
        CREATE TABLE file_diffs (change_id TEXT PRIMARY KEY REFERENCES file_changes (id) ON DELETE CASCADE, diff TEXT);
        CREATE TABLE file_steps (
            change_id TEXT NOT NULL REFERENCES file_changes (id) ON DELETE CASCADE,
            position INTEGER NOT NULL,
            step TEXT NOT NULL,
            PRIMARY KEY (change_id, position)
        ) WITHOUT ROWID
        """,
        """
        ALTER TABLE file_changes ADD COLUMN workspace BLOB;
        DROP INDEX file_changes_kept;
        CREATE INDEX file_changes_kept ON file_changes (workspace, kept, sequence, kept_bytes);
        CREATE INDEX file_changes_in_order ON file_changes (workspace, sequence)
        """,
    ],
)
LOCKS = Tables(
    "file_locks",
    [
        "CREATE TABLE file_locks (ticket INTEGER PRIMARY KEY AUTOINCREMENT, "
        "instance TEXT NOT NULL, keys TEXT NOT NULL)",
        "ALTER TABLE file_locks ADD COLUMN workspace BLOB",
    ],
)


def adopt_rows(runtime: "Runtime") -> None:
    """Take over this workspace's rows that name no workspace, as in format 1, or name the place it was moved from."""
    store, root = runtime.store, os.fsencode(runtime.workspace.root)
    strays: defaultdict[bytes | None, list[sqlite3.Row]] = defaultdict(list)
    for (former,) in store.rows(CHANGES, "SELECT DISTINCT workspace FROM file_changes"):
        if former is None or not os.path.isdir(former):
            strays[former] = store.rows(CHANGES, "SELECT * FROM file_changes WHERE workspace IS ?", (former,))
    for former, rows in strays.items():
        for row in _made_here(runtime, rows, was_moved=former is not None):
            with store.transaction(CHANGES) as database:
                database.execute("UPDATE file_changes SET workspace = ? WHERE id = ?", (root, row["id"]))
                store.rows(LOCKS, "UPDATE file_locks SET workspace = ? WHERE ticket = ?", (root, row["ticket"]))


def _made_here(runtime: "Runtime", rows: Sequence[sqlite3.Row], *, was_moved: bool) -> Sequence[sqlite3.Row]:
    """The trash is the evidence: it lies in the workspace, with a folder for each change that displaced something."""
    if runtime.settings.state_dir is None:
        return rows
    trash = Trash(runtime.workspace)
    query = "SELECT DISTINCT change_id FROM file_steps WHERE instr(step, ?)"
    with_trash = {row[0] for row in runtime.store.rows(CHANGES, query, (TRASH_PREFIX,))} & {row["id"] for row in rows}
    here = {change_id for change_id in with_trash if os.path.isdir(trash.top.child(change_id).absolute)}
    if was_moved:
        return rows if here else []
    if here == with_trash and (here or _newest_fits(runtime, rows)):
        return rows
    # Another workspace has used this state folder too, so each row must show that it is ours.
    return [row for row in rows if row["id"] in here or (row["id"] not in with_trash and _fits(runtime, row))]


def _newest_fits(runtime: "Runtime", rows: Sequence[sqlite3.Row]) -> bool:
    standing = [row for row in rows if row["state"] != "undone"]
    return not standing or _fits(runtime, max(standing, key=lambda row: row["sequence"]))


def _fits(runtime: "Runtime", row: sqlite3.Row) -> bool:
    """Whether this workspace holds what the change left. One that was cut short is known by a file that it made."""

    def holds(path: str, fingerprint: str | None) -> bool:
        try:
            return disk.fingerprint(Location(runtime.workspace.root, tuple(path.split("/")))) == fingerprint
        except ToolError:
            return False

    if outcome := json.loads(row["outcome"]):
        return all(holds(path, fingerprint) for path, fingerprint in outcome.items())
    found = runtime.store.rows(CHANGES, "SELECT step FROM file_steps WHERE change_id = ?", (row["id"],))
    steps = [json.loads(step) for (step,) in found]
    return any(holds(step["path"], step["fingerprint"]) for step in steps if "fingerprint" in step)

"""The record of changes: what each did, step by step, so that it can be listed, undone or rolled back."""

import json
import logging
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.engines.files import steps
from toolrig.engines.files.steps import ChangeContext, Step
from toolrig.engines.files.trash import Trash
from toolrig.jail.workspace import printable
from toolrig.state.store import Tables

if TYPE_CHECKING:
    from toolrig.core.call import Call
    from toolrig.core.runtime import Runtime

logger = logging.getLogger(__name__)

# A change is `open`, then `done` or `failed`. An undo takes it through `undoing` to `undone`.
# `ticket` is the lock under which it was last worked on, and `kept` says that the trash still has its things.
_TABLES = Tables(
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
        """
    ],
)
# Records outlive their trash, so that a long task can still tell which files it changed.
_MOST_RECORDS = 2_000
_FINISHED = "state IN ('done', 'undoing', 'undone')"


@dataclass(frozen=True, slots=True)
class ChangeRecord:
    id: str
    tool: str
    call_id: str
    logical_session_id: str | None
    time: float
    state: str
    kept: bool
    # The fingerprint that the change left at each path.
    outcome: Mapping[str, str | None]

    @property
    def paths(self) -> list[str]:
        return [printable(path) for path in self.outcome]

    @property
    def undone(self) -> bool:
        return self.state == "undone"

    @property
    def undoable(self) -> bool:
        return self.kept and not self.undone


class Journal(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self.trash = Trash(runtime.workspace)

    def history(self, *, limit: int = _MOST_RECORDS, logical_session_id: str | None = None) -> list[ChangeRecord]:
        """Newest first."""
        return self._records("(? IS NULL OR logical_session_id = ?)", [logical_session_id] * 2, limit)

    def get(self, change_id: str) -> ChangeRecord:
        for record in self._records("id = ?", [change_id], 1):
            return record
        raise ToolError("not_found", f"No change has the id `{change_id[:100]}`. List the changes to see their ids.")

    def newest_not_undone(self) -> ChangeRecord | None:
        return next(iter(self._records("state != 'undone'", [], 1)), None)

    def diff(self, change_id: str) -> str:
        """The unified diff of a change as it was made, bounded and with secrets hidden."""
        rows = self._run("SELECT diff FROM file_diffs WHERE change_id = ?", self.get(change_id).id)
        return str(rows[0]["diff"]) if rows else ""

    def steps(self, change_id: str) -> list[Step]:
        rows = self._run("SELECT step FROM file_steps WHERE change_id = ? ORDER BY position", change_id)
        return [steps.from_json(row["step"]) for row in rows]

    def add_step(self, call: "Call", change_id: str, ticket: int, position: int, step: Step) -> None:
        with self.runtime.store.transaction(_TABLES):
            if position == 0:
                self._run(
                    "INSERT INTO file_changes (id, state, ticket, tool, call_id, logical_session_id, time) "
                    "VALUES (?, 'open', ?, ?, ?, ?, ?)",
                    *(change_id, ticket, call.name, call.id, call.logical_session_id, self.runtime.clock()),
                )
            self._run("INSERT INTO file_steps VALUES (?, ?, ?)", change_id, position, steps.to_json(step))

    def commit(self, change_id: str, outcome: Mapping[str, str | None], diff: str) -> bool:
        """Returns whether the trash can keep what the change displaced."""
        size = self.trash.size(change_id)
        fits = size <= self.runtime.settings.trash_max_bytes
        with self.runtime.store.transaction(_TABLES):
            self._run(
                "UPDATE file_changes SET state = 'done', kept_bytes = ?, outcome = ? WHERE id = ?",
                *(size, json.dumps(outcome), change_id),
            )
            self._run("INSERT INTO file_diffs VALUES (?, ?)", change_id, diff)
        # The change stands from here on. Tidying that fails is done by the next one.
        try:
            if not fits:
                self._let_go(change_id)
            self._prune()
        except ToolError as error:
            logger.warning("The trash could not be tidied: %s", error)
        return fits

    def roll_back(self, change_id: str, taken: Sequence[Step]) -> list[str]:
        """Take back an unfinished change. Returns the paths that had to be left; the trash keeps their old content."""
        left = self._revert(change_id, taken, stop=False)
        if not left:
            self.trash.discard(change_id)
            self._run("DELETE FROM file_changes WHERE id = ?", change_id)
        else:
            self._run("UPDATE file_changes SET state = 'failed' WHERE id = ?", change_id)
        return left

    def undo(self, change_id: str, ticket: int) -> list[str]:
        """Returns the path at which it had to stop, if any. Run again, it goes on from there."""
        self._run("UPDATE file_changes SET state = 'undoing', ticket = ? WHERE id = ?", ticket, change_id)
        left = self._revert(change_id, self.steps(change_id), stop=True)
        if not left:
            self._run("UPDATE file_changes SET state = 'undone' WHERE id = ?", change_id)
            self._let_go(change_id)
        return left

    def recover(self, ticket: int) -> None:
        """Settle what a dead server was doing under this lock."""
        for row in self._run("SELECT id, state FROM file_changes WHERE ticket = ? AND kept", ticket):
            if row["state"] == "open":
                left = self.roll_back(row["id"], self.steps(row["id"]))
            elif row["state"] == "undoing":
                left = self.undo(row["id"], ticket)
            else:
                continue
            logger.warning("Took back the interrupted change %s%s", row["id"], f", except at {left}" if left else "")

    def _revert(self, change_id: str, taken: Sequence[Step], *, stop: bool) -> list[str]:
        context, left = ChangeContext(self.trash, change_id), []
        for position in reversed(range(len(taken))):
            try:
                reverted = taken[position].revert(context, in_doubt=position == len(taken) - 1)
            except (ToolError, OSError) as error:
                if stop:
                    raise
                logger.warning("A step of %s could not be taken back: %s", change_id, error)
                reverted = False
            if not reverted:
                left.append(printable(taken[position].path))
                if stop:
                    break
            # Only the newest step on record may be half done, also if this process dies now.
            try:
                self._run("DELETE FROM file_steps WHERE change_id = ? AND position = ?", change_id, position)
            except ToolError as error:
                logger.warning("The journal could not follow %s being taken back: %s", change_id, error)
        return left

    def _prune(self) -> None:
        settings = self.runtime.settings
        expired = self._run(
            """
            SELECT id FROM file_changes JOIN (
                SELECT sequence, count(*) OVER newest AS place, sum(kept_bytes) OVER newest AS total
                FROM file_changes WHERE kept WINDOW newest AS (ORDER BY sequence DESC)
            ) USING (sequence) WHERE (place > ? OR total > ?) AND state != 'open'
            """,
            *(settings.trash_max_changes, settings.trash_max_bytes),
        )
        for row in expired:
            self._let_go(row["id"])
        self._run(
            "DELETE FROM file_changes WHERE NOT kept AND sequence <= (SELECT max(sequence) FROM file_changes) - ?",
            _MOST_RECORDS,
        )

    def _let_go(self, change_id: str) -> None:
        self.trash.discard(change_id)
        with self.runtime.store.transaction(_TABLES):
            self._run("UPDATE file_changes SET kept = 0 WHERE id = ?", change_id)
            self._run("DELETE FROM file_steps WHERE change_id = ?", change_id)

    def _records(self, condition: str, values: Sequence[Any], limit: int) -> list[ChangeRecord]:
        sql = f"SELECT * FROM file_changes WHERE {_FINISHED} AND {condition} ORDER BY sequence DESC LIMIT ?"
        return [
            ChangeRecord(
                **{column: row[column] for column in ("id", "tool", "call_id", "logical_session_id", "time", "state")},
                kept=bool(row["kept"]),
                outcome=json.loads(row["outcome"]),
            )
            for row in self._run(sql, *values, limit)
        ]

    def _run(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        return self.runtime.store.rows(_TABLES, sql, values)

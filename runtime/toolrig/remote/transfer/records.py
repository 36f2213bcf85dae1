"""The transfers that this machine has agreed to take part in, kept so that they go on after a restart."""

import os
import sqlite3
from dataclasses import dataclass

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.state.store import Tables

_TABLES = Tables(
    "transfers",
    [
        """
        CREATE TABLE transfer_ends (
            id TEXT PRIMARY KEY,
            path TEXT NOT NULL,
            overwrite INTEGER NOT NULL,
            touched_at REAL NOT NULL,
            staging BLOB,  -- at a destination: the absolute path of the folder that holds the partial copy
            inode TEXT,    -- of the finished copy, written down just before it is moved into place
            receipt TEXT   -- what the copy held, as JSON
        );
        """,
        # The root that `path` is relative to. A row from format 1 has none, and only its `staging` says where it is.
        "ALTER TABLE transfer_ends ADD COLUMN workspace BLOB",
        "ALTER TABLE transfer_ends ADD COLUMN logical_session_id TEXT",
    ],
)


@dataclass(frozen=True, slots=True)
class TransferRecord:
    id: str
    path: str
    overwrite: bool
    touched_at: float
    staging: bytes | None
    inode: str | None
    receipt: str | None
    workspace: bytes | None
    logical_session_id: str | None


class TransferRecords(Service):
    def agree(self, id: str, path: str, overwrite: bool, logical_session_id: str | None) -> None:
        sql = """
            INSERT OR IGNORE INTO transfer_ends (id, path, overwrite, touched_at, workspace, logical_session_id)
            VALUES (?, ?, ?, ?, ?, ?)
        """
        self.runtime.store.rows(
            _TABLES, sql, (id, path, overwrite, self.runtime.clock(), self._root, logical_session_id)
        )

    def find(self, id: str) -> TransferRecord | None:
        row = self.runtime.store.row(_TABLES, "SELECT * FROM transfer_ends WHERE id = ?", (id,))
        return TransferRecord(**row) if row and self._is_ours(row) else None

    def get(self, id: str) -> TransferRecord:
        if found := self.find(id):
            return found
        raise ToolError("bad_transfer", "This machine has no record of the transfer. Start it again.")

    def untouched_since(self, moment: float) -> list[TransferRecord]:
        rows = self.runtime.store.rows(_TABLES, "SELECT * FROM transfer_ends WHERE touched_at < ?", (moment,))
        return [TransferRecord(**row) for row in rows if self._is_ours(row)]

    def stage(self, id: str, staging: bytes) -> None:
        sql = "UPDATE transfer_ends SET staging = ?, inode = NULL, receipt = NULL, touched_at = ? WHERE id = ?"
        self.runtime.store.rows(_TABLES, sql, (staging, self.runtime.clock(), id))

    def about_to_deliver(self, id: str, inode: str | None, receipt: str) -> None:
        sql = "UPDATE transfer_ends SET inode = ?, receipt = ?, touched_at = ? WHERE id = ?"
        self.runtime.store.rows(_TABLES, sql, (inode, receipt, self.runtime.clock(), id))

    def forget(self, id: str) -> None:
        self.runtime.store.rows(_TABLES, "DELETE FROM transfer_ends WHERE id = ?", (id,))

    @property
    def _root(self) -> bytes:
        return os.fsencode(self.runtime.workspace.root)

    def _is_ours(self, row: sqlite3.Row) -> bool:
        if row["workspace"] is not None:
            return bool(row["workspace"] == self._root)
        return row["staging"] is None or bool(row["staging"].startswith(os.path.join(self._root, b"")))

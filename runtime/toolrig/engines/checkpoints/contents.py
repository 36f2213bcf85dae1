"""File contents, each stored once under its SHA-256. Small ones are rows, as making a file costs several times more."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import suppress
from typing import BinaryIO

from toolrig.base.errors import ToolError
from toolrig.base.platforms import system
from toolrig.engines.checkpoints.tables import HISTORY
from toolrig.state.store import Store

_LARGEST_ROW_BYTES = 256 * 1024
# Linux's request for a copy that shares its blocks with the original until either is written.


class Contents:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.path.parent / "large"

    def keep(self, database: sqlite3.Connection, file: BinaryIO) -> tuple[str, int, int]:
        """Returns the digest, the size, and by how many bytes the store grew. Call it in a transaction."""
        start = file.read(_LARGEST_ROW_BYTES + 1)
        data: bytes | None = None
        if len(start) <= _LARGEST_ROW_BYTES:
            data, digest, size = start, hashlib.sha256(start).hexdigest(), len(start)
        else:
            digest, size = self._keep_as_file(file)
        is_new = database.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, size, data)).rowcount
        return digest, size, size * is_new

    def read(self, digest: str) -> bytes:
        row = self._store.row(HISTORY, "SELECT data FROM contents WHERE digest = ?", (digest,))
        data: bytes | None = row["data"] if row else None
        if data is None:
            with suppress(OSError):
                data = (self._folder / digest).read_bytes()
        if data is None or hashlib.sha256(data).hexdigest() != digest:
            raise ToolError("state_unavailable", f"A copy in {self._store.path.parent} is missing or damaged.")
        return data

    def drop_unused(self, database: sqlite3.Connection) -> None:
        # A file's state ends with its digest.
        database.execute(
            """
            DELETE FROM contents WHERE digest NOT IN (
                SELECT substr(state, -64) FROM indexed_paths
                UNION ALL SELECT substr(before, -64) FROM entries WHERE before NOT NULL
                UNION ALL SELECT substr(after, -64) FROM entries WHERE after NOT NULL
            )
            """
        )
        for path in self._folder.glob("*"):
            if not database.execute("SELECT 1 FROM contents WHERE digest = ?", (path.name,)).fetchall():
                path.unlink(missing_ok=True)

    def _keep_as_file(self, file: BinaryIO) -> tuple[str, int]:
        """The copy is hashed, and not the original, which a program may be writing."""
        self._folder.mkdir(exist_ok=True)
        draft = self._folder / "draft"
        try:
            with open(draft, "w+b") as copy:
                if not system.clone(file, copy):
                    file.seek(0)
                    shutil.copyfileobj(file, copy)
                copy.seek(0)
                digest, size = hashlib.file_digest(copy, "sha256").hexdigest(), copy.tell()
            os.replace(draft, self._folder / digest)
        finally:
            draft.unlink(missing_ok=True)
        return digest, size

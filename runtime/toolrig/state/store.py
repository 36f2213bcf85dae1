"""The one SQLite database, shared by every server on a state folder."""

import asyncio
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from toolrig.base.errors import ToolError
from toolrig.base.platforms import system
from toolrig.base.threads import Arguments, Value, uninterrupted

logger = logging.getLogger(__name__)

# Raise this with any migration of built-in tables after a release, so that an older toolrig refuses the whole file.
FORMAT = 2

_BUSY_TIMEOUT_S = 10
_LAST_TRY_S = 0.05
_ERROR_CODES = {sqlite3.SQLITE_FULL: "disk_full", sqlite3.SQLITE_READONLY: "read_only_disk"}
_UNAVAILABLE = {
    *_ERROR_CODES,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
}


@dataclass(frozen=True, slots=True)
class Tables:
    """One part's tables. Migration N is the SQL script at place N; a released one is never edited."""

    name: str
    migrations: Sequence[str]


class Store:
    """The database. `rows`, `row` and `transaction` block while another process has it locked.

    So the event loop hands them to a thread, in a function that it gives to `run` or `read`. They do work on the loop
    too, as released packs expect. Never `await` inside a transaction.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        self._migrated: set[str] = set()
        # One thread, so that work is done in the order in which it was asked for.
        self._writer = ThreadPoolExecutor(1, "store-write")
        self._reader = ThreadPoolExecutor(1, "store-read")
        self._gave_up_at = 0.0
        # The file that the connections have open.
        self._opened: os.stat_result | None = None

    async def run(
        self, work: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Call `work` in the store's thread, after all work that was given earlier. Keep slow file work out of it.

        A caller who is cancelled meanwhile still gets the outcome, and is cancelled at its next `await`.
        """
        return await uninterrupted(asyncio.wrap_future(self._queue(partial(work, *args, **kwargs))))

    def run_later(
        self, work: Callable[Arguments, object], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """Like `run`, for work that nobody waits for. A failure is logged."""
        self._queue(partial(work, *args, **kwargs)).add_done_callback(_log_failure)

    async def read(
        self, work: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Like `run`, for work that changes nothing. It goes ahead while a write waits for the lock."""
        return await asyncio.wrap_future(self._reader.submit(work, *args, **kwargs))

    def rows(self, tables: Tables, sql: str, parameters: Sequence[Any] = ()) -> list[sqlite3.Row]:
        """Run one statement by itself."""
        with self._coded_errors():
            return self._connection_for(tables).execute(sql, parameters).fetchall()

    def row(self, tables: Tables, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Row | None:
        return next(iter(self.rows(tables, sql, parameters)), None)

    @contextmanager
    def transaction(self, tables: Tables) -> Iterator[sqlite3.Connection]:
        """All or nothing, with the write lock held from the start so that read-then-write is atomic."""
        with self._coded_errors(), _immediate(self._connection_for(tables)) as connection:
            yield connection

    def check_format(self) -> None:
        """Refuse a newer toolrig's database without changing a byte of it."""
        if not self.path.exists():
            return
        # On closing, a writer would fold a left-over log into the file, and a reader would leave a new log behind.
        mode = "ro" if self.path.with_name(self.path.name + "-wal").exists() else "rw"
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        with self._coded_errors(), closing(sqlite3.connect(address, timeout=_BUSY_TIMEOUT_S, uri=True)) as connection:
            self._format_of(connection)

    def was_removed(self) -> bool:
        """Whether the file has been deleted or replaced since it was opened. SQLite would go on writing to nowhere."""
        if self._opened is None:
            return False
        try:
            return not os.path.samestat(self._opened, os.stat(self.path))
        except OSError:
            return True

    def close(self) -> None:
        """Finish the work that is queued, then close every thread's connection."""
        self._writer.shutdown()
        self._reader.shutdown()
        while self._connections:
            self._connections.pop().close()

    def _queue(self, work: Callable[[], Value]) -> Future[Value]:
        queued_at = time.monotonic()

        def take_turn() -> Value:
            # Work that waited behind a time-out has had its own wait too, or a long queue would take minutes to fail.
            self._local.patience_s = _LAST_TRY_S if queued_at < self._gave_up_at else _BUSY_TIMEOUT_S
            return work()

        return self._writer.submit(take_turn)

    def _connection_for(self, tables: Tables) -> sqlite3.Connection:
        if self.was_removed():
            raise ToolError(
                "state_unavailable",
                f"The state database {self.path} was deleted while this server ran, so nothing can be kept. "
                "Restart the server.",
            )
        connection = self._connection()
        if tables.name not in self._migrated:
            nested = connection.in_transaction
            self._migrate(connection, tables)
            # An enclosing transaction may still roll the migration back.
            if not nested:
                self._migrated.add(tables.name)
        return connection

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        patience_s: float = getattr(self._local, "patience_s", _BUSY_TIMEOUT_S)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=patience_s, isolation_level=None, check_same_thread=False)
            connection.row_factory = sqlite3.Row
            try:
                self._prepare(connection, patience_s)
            except BaseException:
                connection.close()
                raise
            self._opened = self._opened or os.stat(self.path)
            self._connections.append(connection)
            self._local.connection = connection
        elif patience_s != self._local.applied_patience_s:
            connection.execute(f"PRAGMA busy_timeout = {round(patience_s * 1000)}")
        self._local.applied_patience_s = patience_s
        return connection

    def _format_of(self, connection: sqlite3.Connection) -> int:
        found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise self._too_new("format", found, FORMAT)
        return found

    def _prepare(self, connection: sqlite3.Connection, patience_s: float) -> None:
        found = self._format_of(connection)
        _use_write_ahead_log(connection, patience_s)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        if found < FORMAT:
            with _immediate(connection):
                connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied INTEGER)")
                connection.execute(f"PRAGMA user_version = {FORMAT}")

    def _migrate(self, connection: sqlite3.Connection, tables: Tables) -> None:
        def applied() -> int:
            row = connection.execute("SELECT applied FROM migrations WHERE name = ?", (tables.name,)).fetchone()
            count: int = row[0] if row else 0
            if count > len(tables.migrations):
                raise self._too_new(f"`{tables.name}` version", count, len(tables.migrations))
            return count

        if applied() == len(tables.migrations):
            return
        with _immediate(connection):
            for script in tables.migrations[applied() :]:
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute("REPLACE INTO migrations VALUES (?, ?)", (tables.name, len(tables.migrations)))

    def _too_new(self, what: str, found: int, known: int) -> ToolError:
        return ToolError(
            "state_unavailable",
            f"{self.path} has {what} {found}, from a newer toolrig; this one knows up to {known}. "
            "Upgrade toolrig, or use another --state-dir.",
        )

    @contextmanager
    def _coded_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code not in _UNAVAILABLE:
                raise
            if primary_code == sqlite3.SQLITE_BUSY:
                self._gave_up_at = time.monotonic()
            code, cause = _ERROR_CODES.get(primary_code, "state_unavailable"), str(error)
            if primary_code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR):
                code, cause = _disk_fault(self.path.parent) or (code, cause)
            raise ToolError(
                code,
                f"The state database {self.path} cannot be used: {cause}. Check that disk, or use another --state-dir.",
            ) from error


def _log_failure(done: Future[Any]) -> None:
    if error := done.exception():
        logger.warning("A change to the state database was not made: %s", error)


def _disk_fault(folder: Path) -> tuple[str, str] | None:
    """SQLite does not say why it could not make or grow the files of its log."""
    if code := system.disk_fault(folder):
        return code, "its disk is full" if code == "disk_full" else "its disk is read-only"
    return None


@contextmanager
def _immediate(connection: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    if connection.in_transaction:
        yield connection
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield connection


def _use_write_ahead_log(connection: sqlite3.Connection, patience_s: float) -> None:
    # This one pragma ignores the busy time-out when two servers create the file together.
    deadline = time.monotonic() + patience_s
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit the migration's transaction halfway.
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""

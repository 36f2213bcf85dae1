"""What is stored about jobs."""

import json
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.state.store import Store, Tables
from toolrig.text.advice import Advice, worded

Status: TypeAlias = Literal["starting", "queued", "running", "stopping", "succeeded", "failed", "stopped", "lost"]

ACTIVE: tuple[Status, ...] = ("starting", "queued", "running", "stopping")

_IS_ACTIVE = f"status IN {ACTIVE}"
_TABLES = Tables(
    "jobs",
    [
        """
        CREATE TABLE jobs (
            job_id TEXT PRIMARY KEY,
            status TEXT NOT NULL,
            updated_at REAL NOT NULL,
            record TEXT NOT NULL
        );
        CREATE INDEX jobs_by_status ON jobs (status);
        """
    ],
)


@dataclass(frozen=True, slots=True)
class JobRecord:
    job_id: str
    kind: Literal["shell", "managed"]
    name: str
    command: str
    cwd: str
    # What it takes to run it again.
    request: JsonObject
    # The server that starts it and, for a managed job, runs it.
    owner: str
    created_at: float
    updated_at: float
    last_started_at: float
    logical_session_id: str | None = None
    purpose: str | None = None
    # Those of the call that started it. A retry needs them too.
    scopes: Collection[str] = ()
    ends_with_server: bool = False
    status: Status = "starting"
    attempts: int = 1
    # Offsets run on through a retry, so that an old cursor stays good.
    log_start: int = 0
    completed_at: float | None = None
    exit_code: int | None = None
    error: str | None = None
    progress: JsonObject | None = None
    result: JsonObject | None = None
    checkpoint: JsonObject | None = None
    process: JsonObject | None = None
    sandbox: str | None = None
    # Set when it should have been sandboxed and was not.
    sandbox_note: str = ""
    # The root that `cwd` and `request` are relative to. Format 1 did not store it.
    workspace: str | None = None
    # What is known of a job that was submitted to Slurm.
    slurm: JsonObject | None = None

    @property
    def is_on_slurm(self) -> bool:
        return "slurm" in self.request

    @property
    def array(self) -> str | None:
        """The tasks of a Slurm array, as in `0-9`."""
        array: str | None = self.request.get("slurm", {}).get("array")
        return array

    @property
    def longest_pause_s(self) -> float:
        """Between two looks by someone who waits for it. A cluster's file system is shared with many."""
        return 0.25 if self.is_on_slurm else 0.05

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE


class Records:
    """The jobs table. Its methods block, so give them to `store.run` or `store.read`."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock

    def add(self, record: JobRecord) -> None:
        values = (record.job_id, record.status, record.updated_at, json.dumps(asdict(record)))
        self._store.rows(_TABLES, "INSERT INTO jobs VALUES (?, ?, ?, ?)", values)

    def get(self, job_id: str) -> JobRecord:
        row = self._store.row(_TABLES, "SELECT record FROM jobs WHERE job_id = ?", (ascii(job_id)[1:-1],))
        if row is None:
            name = Advice(job_id[:100])
            message = worded("There is no job `", name, "`. It may have been pruned, or belong to another `machine`.")
            raise ToolError("not_found", message)
        return _record(row)

    def change(self, seen: JobRecord, **changes: Any) -> JobRecord | None:
        """Change a job unless, since it was `seen`, another server or call has moved it on."""
        with self._store.transaction(_TABLES) as database:
            now = self.get(seen.job_id)
            if (now.status, now.attempts, now.owner) != (seen.status, seen.attempts, seen.owner):
                return None
            fields: JsonObject = asdict(now) | changes | {"updated_at": self._clock()}
            database.execute(
                "UPDATE jobs SET status = ?, updated_at = ?, record = ? WHERE job_id = ?",
                (fields["status"], fields["updated_at"], json.dumps(fields), seen.job_id),
            )
            return JobRecord(**fields)

    def amend(self, job_id: str, **changes: Any) -> JobRecord:
        """Change a job whatever its status, as only the one who runs it may."""
        with self._store.transaction(_TABLES):
            changed = self.change(self.get(job_id), **changes)
            assert changed
            return changed

    def active(self) -> list[JobRecord]:
        return self._select(f"WHERE {_IS_ACTIVE} ORDER BY rowid DESC")

    def page(self, *, include_ended: bool, limit: int, offset: int) -> list[JobRecord]:
        """Active ones first, then the newest."""
        where = "" if include_ended else f"WHERE {_IS_ACTIVE}"
        return self._select(f"{where} ORDER BY {_IS_ACTIVE} DESC, rowid DESC LIMIT ? OFFSET ?", limit, offset)

    def counts(self) -> dict[str, int]:
        rows = self._store.rows(_TABLES, "SELECT status, count(*) FROM jobs GROUP BY status")
        return {row[0]: row[1] for row in rows}

    def expired(self, *, kept: int, before: float) -> list[JobRecord]:
        newest = f"SELECT job_id FROM jobs WHERE NOT {_IS_ACTIVE} ORDER BY updated_at DESC, rowid DESC LIMIT ?"
        return self._select(f"WHERE NOT {_IS_ACTIVE} AND (updated_at < ? OR job_id NOT IN ({newest}))", before, kept)

    def remove(self, seen: JobRecord) -> bool:
        sql = "DELETE FROM jobs WHERE job_id = ? AND status = ? RETURNING job_id"
        return bool(self._store.rows(_TABLES, sql, (seen.job_id, seen.status)))

    def _select(self, clauses: str, *parameters: object) -> list[JobRecord]:
        return [_record(row) for row in self._store.rows(_TABLES, f"SELECT record FROM jobs {clauses}", parameters)]


def _record(row: sqlite3.Row) -> JobRecord:
    return JobRecord(**json.loads(row["record"]))

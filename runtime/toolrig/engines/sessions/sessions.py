"""Logical Sessions: one durable record per task, shared by all of the owner's clients."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from toolrig.base.errors import ToolError
from toolrig.core.permissions.grants import Grants
from toolrig.core.services import Service
from toolrig.engines.sessions import mirrors
from toolrig.engines.sessions.activity import Activity, Actor
from toolrig.engines.sessions.tables import TASKS

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

Status: TypeAlias = Literal["active", "stale", "completed", "cancelled"]

ANY_STATUS: tuple[Status, ...] = ("active", "stale", "completed", "cancelled")


@dataclass(frozen=True, slots=True)
class Progress:
    summary: str | None = None
    findings: list[str] = field(default_factory=list)
    next: str | None = None
    blockers: list[str] = field(default_factory=list)
    updated_at: float | None = None


@dataclass(frozen=True, slots=True)
class Report:
    """What to change. None keeps a field; an empty text or list clears it."""

    label: str | None = None
    objective: str | None = None
    summary: str | None = None
    findings: list[str] | None = None
    next: str | None = None
    blockers: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Session:
    session_id: str
    label: str | None
    objective: str | None
    status: Status
    progress: Progress
    created_at: float
    updated_at: float
    last_agent_activity: float
    last_seq: int

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Session":
        return cls(**{**row, "progress": Progress(**json.loads(row["progress"]))})

    def require(self, allowed: Sequence[Status]) -> None:
        if self.status in allowed:
            return
        if self.status == "stale":
            raise ToolError(
                "session_stale", f"The Logical Session {self.session_id} went stale while idle. Resume it to go on."
            )
        raise ToolError(
            "session_ended", f"The Logical Session {self.session_id} is {self.status}. Start a new one for more work."
        )


class Sessions(Service):
    """Starts, changes and ends Logical Sessions. Its methods block, so give them to `store.run`."""

    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._store = runtime.store
        self._activity = runtime.services.get(Activity)

    def get(self, session_id: str) -> Session:
        """The session, which turns stale now if it has been idle too long. Reading it does not keep it active."""
        session = self._read(session_id)
        if session.status == "active" and session.updated_at <= self._idle_since():
            self._retire_if_idle(session_id)
            return self._read(session_id)
        return session

    def all(self) -> list[Session]:
        """The most recently used first."""
        self._retire_idle()
        rows = self._store.rows(TASKS, "SELECT * FROM logical_sessions ORDER BY updated_at DESC, rowid DESC")
        return [Session.from_row(row) for row in rows]

    @contextmanager
    def changing(self, session_id: str, allowed: Sequence[Status] = ("active",)) -> Iterator[sqlite3.Connection]:
        """A transaction in which the session is known to have one of these statuses."""
        # Outside the transaction, so that a refusal does not roll back the turn to stale.
        self.get(session_id)
        with self._store.transaction(TASKS) as db:
            self._read(session_id).require(allowed)
            yield db

    def start(self, report: Report, actor: Actor) -> Session:
        self._retire_idle()
        session_id = "s_" + os.urandom(12).hex()
        now = self.runtime.clock()
        with self._store.transaction(TASKS) as db:
            db.execute(
                "INSERT INTO logical_sessions (session_id, status, created_at, updated_at, last_agent_activity)"
                " VALUES (?, 'active', ?, ?, ?)",
                (session_id, now, now, now),
            )
            session = self._change(db, session_id, "active", report, "session.started", actor)
            pruned = db.execute(
                "DELETE FROM logical_sessions WHERE session_id IN ("
                " SELECT session_id FROM logical_sessions WHERE status != 'active' ORDER BY updated_at, rowid"
                " LIMIT max(0, (SELECT count(*) FROM logical_sessions) - ?)) RETURNING session_id",
                (self.runtime.settings.session_history,),
            ).fetchall()
        for row in pruned:
            mirrors.remove(self.runtime.workspace, row["session_id"])
            self.runtime.services.get(Grants).end_with(row["session_id"])
        return session

    def resume(self, session_id: str, report: Report, actor: Actor) -> Session:
        with self.changing(session_id, ("active", "stale")) as db:
            # The hand-over should show the calls that a dead server left unfinished.
            self._activity.in_flight(session_id)
            return self._change(db, session_id, "active", report, "session.resumed", actor)

    def report(self, session_id: str, report: Report, actor: Actor) -> Session:
        with self.changing(session_id) as db:
            return self._change(db, session_id, "active", report, "session.reported", actor)

    def finish(self, session_id: str, report: Report, actor: Actor) -> Session:
        with self.changing(session_id, ("active", "stale")) as db:
            query = "SELECT status FROM plans WHERE session_id = ? AND status IN ('active', 'blocked')"
            if plan := db.execute(query, (session_id,)).fetchone():
                raise ToolError("wrong_state", f"Its plan is still {plan['status']}. Finish or cancel the plan first.")
            return self._change(db, session_id, "completed", report, "session.completed", actor)

    def cancel(self, session_id: str, report: Report, actor: Actor) -> Session:
        with self.changing(session_id, ("active", "stale")) as db:
            db.execute(
                "UPDATE plans SET status = 'cancelled', revision = revision + 1, updated_at = ?"
                " WHERE session_id = ? AND status IN ('active', 'blocked')",
                (self.runtime.clock(), session_id),
            )
            return self._change(db, session_id, "cancelled", report, "session.cancelled", actor)

    def delete(self, session_id: str) -> Session:
        with self._store.transaction(TASKS) as db:
            session = self.get(session_id)
            if session.status in ("active", "stale"):
                raise ToolError("wrong_state", f"{session_id} is {session.status}. Finish or cancel it first.")
            db.execute("DELETE FROM logical_sessions WHERE session_id = ?", (session_id,))
        mirrors.remove(self.runtime.workspace, session_id)
        return session

    def _change(
        self, db: sqlite3.Connection, session_id: str, status: Status, report: Report, event: str, actor: Actor
    ) -> Session:
        session = self._read(session_id)
        given = {name: value for name, value in asdict(report).items() if value is not None}
        changes: dict[str, Any] = {name: None if value == "" else value for name, value in given.items()}
        label, objective = changes.pop("label", session.label), changes.pop("objective", session.objective)
        progress = replace(session.progress, **changes)
        if changes:
            progress = replace(progress, updated_at=self.runtime.clock())
        db.execute(
            "UPDATE logical_sessions SET status = ?, label = ?, objective = ?, progress = ? WHERE session_id = ?",
            (status, label, objective, json.dumps(asdict(progress)), session_id),
        )
        if status in ("completed", "cancelled"):
            self.runtime.services.get(Grants).end_with(session_id)
        self._activity.add(session_id, event, actor, {"fields": list(given)} if given else None)
        return self._read(session_id)

    def _read(self, session_id: str) -> Session:
        row = self._store.row(TASKS, "SELECT * FROM logical_sessions WHERE session_id = ?", (session_id,))
        if row is None:
            raise ToolError(
                "unknown_session",
                f"No Logical Session has the id `{session_id[:60]}`. Start one, or pass null to work without one. "
                "`toolrig sessions` lists them.",
            )
        return Session.from_row(row)

    def _idle_since(self) -> float:
        return self.runtime.clock() - self.runtime.settings.session_idle_s

    def _retire_idle(self) -> None:
        query = "SELECT session_id FROM logical_sessions WHERE status = 'active' AND updated_at <= ?"
        for row in self._store.rows(TASKS, query, (self._idle_since(),)):
            self._retire_if_idle(row["session_id"])

    def _retire_if_idle(self, session_id: str) -> None:
        retire = (
            "UPDATE logical_sessions SET status = 'stale'"
            " WHERE session_id = ? AND status = 'active' AND updated_at <= ?"
        )
        with self._store.transaction(TASKS) as db:
            if (
                not self._activity.in_flight(session_id)
                and db.execute(retire, (session_id, self._idle_since())).rowcount
            ):
                self._activity.add(session_id, "session.stale", "system")

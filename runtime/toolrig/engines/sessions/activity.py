"""What happened in a Logical Session, in order, and which of its calls are still running."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from toolrig.base.model import JsonObject
from toolrig.core.call import Call
from toolrig.core.instances import Instance
from toolrig.core.services import Service
from toolrig.engines.sessions.tables import TASKS
from toolrig.text.loggable import clip

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

Actor: TypeAlias = Literal["agent", "person", "system"]

_FROM_AUDIT = (
    "tool",
    "ok",
    "duration_ms",
    "code",
    "message",
    "machine",
    "purpose",
    "explanation",
    "arguments",
    "exit_code",
    "output",
)


@dataclass(frozen=True, slots=True)
class ActivityEvent:
    seq: int
    ts: float
    type: str
    actor: Actor
    data: JsonObject


@dataclass(frozen=True, slots=True)
class CallInFlight:
    call_id: str
    tool: str
    actor: Actor
    purpose: str | None
    machine: str | None
    started_at: float


class Activity(Service):
    """The events and running calls of each Logical Session. Its methods block, so give them to `store.run`."""

    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        # A full disk can keep an ended call's row from being deleted. It must not look in flight for good.
        self._running_here: set[str] = set()

    def add(self, session_id: str, kind: str, actor: Actor, data: JsonObject | None = None) -> None:
        """Append an event. Only an agent's event puts off a continuation. A deleted session takes none."""
        now = self.runtime.clock()
        with self.runtime.store.transaction(TASKS) as db:
            self._touch(session_id, actor)
            counted = db.execute(
                "UPDATE logical_sessions SET last_seq = last_seq + 1 WHERE session_id = ? RETURNING last_seq",
                (session_id,),
            ).fetchall()
            if not counted:
                return
            seq = counted[0]["last_seq"]
            db.execute(
                "INSERT INTO session_activity VALUES (?, ?, ?, ?, ?, ?)",
                (session_id, seq, now, kind, actor, json.dumps(data or {})),
            )
            db.execute(
                "DELETE FROM session_activity WHERE session_id = ? AND seq <= ?",
                (session_id, seq - self.runtime.settings.session_max_activity),
            )

    def after(self, session_id: str, seq: int, limit: int) -> list[ActivityEvent]:
        """The events that follow `seq`, oldest first. The first event is number 1."""
        return self._select("seq > ? ORDER BY seq", session_id, seq, limit)

    def newest(self, session_id: str, limit: int, *, before: int = 2**62) -> list[ActivityEvent]:
        """The last events, oldest first. `before` pages back."""
        return self._select("seq < ? ORDER BY seq DESC", session_id, before, limit)[::-1]

    def machines(self, session_id: str, limit: int) -> list[str]:
        """The workers that took its calls, the most recent first."""
        query = (
            "SELECT json_extract(data, '$.machine') AS machine FROM session_activity"
            " WHERE session_id = ? AND type = 'tool.completed' AND machine IS NOT NULL"
            " GROUP BY machine ORDER BY max(seq) DESC LIMIT ?"
        )
        return [row["machine"] for row in self.runtime.store.rows(TASKS, query, (session_id, limit))]

    def call_began(self, session_id: str, call: Call) -> None:
        purpose, machine = (clip(text) if text else None for text in (call.mixin("purpose"), call.machine))
        instance_id = call.service(Instance).id
        actor = call.caller.actor
        with self.runtime.store.transaction(TASKS) as db:
            self._touch(session_id, actor)
            db.execute(
                "INSERT INTO calls_in_flight VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (call.id, session_id, instance_id, call.name, actor, purpose, machine, self.runtime.clock()),
            )
        self._running_here.add(call.id)

    def call_ended(self, session_id: str, call: Call, entry: JsonObject) -> None:
        """`entry` is the call's audit entry. A call that was refused before it began counts in an active session."""
        self._running_here.discard(call.id)
        with self.runtime.store.transaction(TASKS) as db:
            began = db.execute("DELETE FROM calls_in_flight WHERE call_id = ?", (call.id,)).rowcount
            is_awake = "SELECT 1 FROM logical_sessions WHERE session_id = ? AND status = 'active' AND updated_at > ?"
            idle_since = self.runtime.clock() - self.runtime.settings.session_idle_s
            if began or db.execute(is_awake, (session_id, idle_since)).fetchall():
                data = {"call_id": call.id, **{key: entry[key] for key in _FROM_AUDIT if key in entry}}
                self.add(session_id, "tool.completed" if entry["ok"] else "tool.failed", call.caller.actor, data)

    def in_flight(self, session_id: str) -> list[CallInFlight]:
        """The running calls of every server on the state folder. A dead server's become `tool.interrupted` events."""
        running = []
        query = "SELECT * FROM calls_in_flight WHERE session_id = ? ORDER BY rowid"
        for row in self.runtime.store.rows(TASKS, query, (session_id,)):
            call = CallInFlight(*(row[name] for name in CallInFlight.__match_args__))
            if self._is_running(call.call_id, row["instance_id"]):
                running.append(call)
            else:
                self._interrupted(session_id, call)
        return running

    def _is_running(self, call_id: str, instance_id: str) -> bool:
        instance = self.runtime.services.get(Instance)
        return call_id in self._running_here if instance_id == instance.id else instance.is_alive(instance_id)

    def _interrupted(self, session_id: str, call: CallInFlight) -> None:
        data = {"call_id": call.call_id, "tool": call.tool, "ok": False, "code": "outcome_unknown"}
        with self.runtime.store.transaction(TASKS) as db:
            if db.execute("DELETE FROM calls_in_flight WHERE call_id = ?", (call.call_id,)).rowcount:
                purpose = {"purpose": call.purpose} if call.purpose else {}
                self.add(session_id, "tool.interrupted", "system", data | purpose)

    def _touch(self, session_id: str, actor: Actor) -> None:
        if actor != "system":
            columns = "updated_at = :now, last_agent_activity = :now" if actor == "agent" else "updated_at = :now"
            with self.runtime.store.transaction(TASKS) as db:
                db.execute(
                    f"UPDATE logical_sessions SET {columns} WHERE session_id = :id",
                    {"now": self.runtime.clock(), "id": session_id},
                )

    def _select(self, condition: str, session_id: str, seq: int, limit: int) -> list[ActivityEvent]:
        query = f"SELECT * FROM session_activity WHERE session_id = ? AND {condition} LIMIT ?"
        return [
            ActivityEvent(row["seq"], row["ts"], row["type"], row["actor"], json.loads(row["data"]))
            for row in self.runtime.store.rows(TASKS, query, (session_id, seq, limit))
        ]

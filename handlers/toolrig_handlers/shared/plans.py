"""Goal mode: a Logical Session's plan, and whether it is due for continuation."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.engines.sessions.activity import Activity, Actor
from toolrig.engines.sessions.sessions import Sessions
from toolrig.engines.sessions.tables import TASKS
from toolrig_generated.models.sessions import PlanStatus, StepStatus
from toolrig_handlers.shared.plan_steps import Step, checked, edited

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


OPEN: tuple[PlanStatus, ...] = ("active", "blocked")


@dataclass(frozen=True, slots=True)
class Plan:
    """A plan as of the moment that it was read."""

    session_id: str
    plan_id: str
    objective: str
    status: PlanStatus
    steps: list[Step]
    note: str | None
    revision: int
    created_at: float
    updated_at: float
    continuation_count: int
    continuation_paused: bool
    continuation_claim_id: str | None
    continuation_retry_after: float | None
    last_continuation_at: float | None
    last_agent_activity: float
    in_flight_calls: int
    execution_lease_s: float
    max_continuations: int
    session_is_active: bool
    read_at: float

    @property
    def continuation_due_at(self) -> float:
        idle_until = max(self.last_agent_activity, self.created_at) + self.execution_lease_s
        if self.last_continuation_at is None:
            return idle_until
        return max(idle_until, self.continuation_retry_after or self.last_continuation_at + self.execution_lease_s)

    @property
    def auto_continue_exhausted(self) -> bool:
        return self.continuation_count >= self.max_continuations

    @property
    def continuation_pending(self) -> bool:
        return self.continuation_claim_id is not None

    @property
    def continuation_reserved(self) -> bool:
        """Whether a claim still keeps other viewers out. One that is never settled lapses."""
        return self.continuation_pending and self.read_at < (self.last_continuation_at or 0) + self.execution_lease_s

    @property
    def continuation_due(self) -> bool:
        held_back = self.continuation_paused or self.in_flight_calls or self.auto_continue_exhausted
        is_running = self.status == "active" and self.session_is_active
        return is_running and not held_back and self.read_at >= self.continuation_due_at


@dataclass(frozen=True, slots=True)
class PlanUpdate:
    """None keeps a field. With `step_id`, the last three are that step's; without, `note` is the plan's."""

    objective: str | None = None
    steps: Sequence[Step] | None = None
    step_id: str | None = None
    status: StepStatus | None = None
    text: str | None = None
    note: str | None = None


class Plans(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._sessions = runtime.services.get(Sessions)
        self._activity = runtime.services.get(Activity)

    def get(self, session_id: str) -> Plan | None:
        """The session's latest plan, ended or not."""
        session = self._sessions.get(session_id)
        row = self.runtime.store.row(TASKS, "SELECT * FROM plans WHERE session_id = ?", (session_id,))
        if row is None:
            return None
        stored = {
            **row,
            "steps": [Step(**step) for step in json.loads(row["steps"])],
            "continuation_paused": bool(row["continuation_paused"]),
        }
        return Plan(
            **stored,
            last_agent_activity=session.last_agent_activity,
            in_flight_calls=sum(call.actor == "agent" for call in self._activity.in_flight(session_id)),
            execution_lease_s=self.runtime.settings.plan_idle_s,
            max_continuations=self.runtime.settings.plan_max_continuations,
            session_is_active=session.status == "active",
            read_at=self.runtime.clock(),
        )

    def require(self, session_id: str, allowed: Sequence[PlanStatus]) -> Plan:
        plan = self.get(session_id)
        if plan is None:
            raise ToolError("not_found", f"{session_id} has no plan. Start one first.")
        if plan.status not in allowed:
            advice = "" if plan.status in OPEN else " Start a new one."
            raise ToolError("wrong_state", f"The plan is {plan.status}, not {' or '.join(allowed)}.{advice}")
        return plan

    def start(self, session_id: str, objective: str, steps: Sequence[Step], note: str | None, actor: Actor) -> Plan:
        if not objective.strip():
            raise ToolError("invalid_argument", "A plan needs an `objective`.")
        now = self.runtime.clock()
        with self._sessions.changing(session_id) as db:
            if (present := self.get(session_id)) and present.status in OPEN:
                raise ToolError("wrong_state", f"A plan is {present.status} already. Update, finish or cancel it.")
            db.execute(
                "REPLACE INTO plans (session_id, plan_id, objective, status, steps, note, created_at, updated_at)"
                " VALUES (?, ?, ?, 'active', ?, ?, ?, ?)",
                (session_id, "p_" + os.urandom(8).hex(), objective, _encoded(checked(steps)), note, now, now),
            )
            self._activity.add(session_id, "plan.started", actor)
            return self.require(session_id, OPEN)

    def update(self, session_id: str, update: PlanUpdate, actor: Actor) -> Plan:
        if update.step_id is None and (update.status or update.text is not None):
            raise ToolError("invalid_argument", "`status` and `text` change one step, so they need its `step_id`.")
        if replace(update, step_id=None) == PlanUpdate():
            raise ToolError(
                "invalid_argument", "Nothing to update. Give `objective`, `steps`, `note` or a step's change."
            )
        if update.objective is not None and not update.objective.strip():
            raise ToolError("invalid_argument", "A plan's `objective` cannot be empty.")
        with self._changing(session_id) as (db, plan):
            steps = plan.steps if update.steps is None else checked(update.steps)
            if update.step_id is not None:
                steps = edited(steps, update.step_id, update.status, update.text, update.note)
            elif update.note is not None:
                plan = replace(plan, note=update.note or None)
            plan = replace(plan, objective=update.objective or plan.objective, steps=steps)
            data = {name: value for name in ("step_id", "status") if (value := getattr(update, name))}
            self._activity.add(session_id, "plan.updated", actor, data)
            return self._save(db, plan)

    def block(self, session_id: str, note: str | None, actor: Actor) -> Plan:
        return self._move(session_id, "blocked", note, actor)

    def resume(self, session_id: str, note: str | None, actor: Actor) -> Plan:
        return self._move(session_id, "active", note, actor)

    def finish(self, session_id: str, note: str | None, actor: Actor) -> Plan:
        return self._move(session_id, "completed", note, actor)

    def cancel(self, session_id: str, note: str | None, actor: Actor) -> Plan:
        return self._move(session_id, "cancelled", note, actor)

    def _move(self, session_id: str, status: PlanStatus, note: str | None, actor: Actor) -> Plan:
        with self._changing(session_id) as (db, plan):
            if status == "completed" and (left := [step.id for step in plan.steps if step.is_open]):
                raise ToolError("wrong_state", f"Complete or skip these steps first: {', '.join(left)}.")
            self._activity.add(session_id, "plan.resumed" if status == "active" else f"plan.{status}", actor)
            # Why it was blocked stops being true when it resumes.
            kept = None if (plan.status, status) == ("blocked", "active") else plan.note
            return self._save(db, replace(plan, status=status, note=note or kept))

    @contextmanager
    def _changing(self, session_id: str) -> Iterator[tuple[sqlite3.Connection, Plan]]:
        with self._sessions.changing(session_id) as db:
            yield db, self.require(session_id, OPEN)

    def _save(self, db: sqlite3.Connection, plan: Plan) -> Plan:
        db.execute(
            "UPDATE plans SET objective = ?, status = ?, steps = ?, note = ?, updated_at = ?, revision = revision + 1"
            " WHERE session_id = ?",
            (plan.objective, plan.status, _encoded(plan.steps), plan.note, self.runtime.clock(), plan.session_id),
        )
        return self.require(plan.session_id, (plan.status,))


def _encoded(steps: Sequence[Step]) -> str:
    return json.dumps([asdict(step) for step in steps])

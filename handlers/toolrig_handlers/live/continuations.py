"""Handing a due plan's continuation to exactly one viewer. None of this is agent activity."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from toolrig.core.services import Service
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.tables import TASKS
from toolrig.text.loggable import clip
from toolrig_handlers.shared.plans import OPEN, Plan, Plans

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

_RETRY_AFTER_FAILURE_S = 60


@dataclass(frozen=True, slots=True)
class Claim:
    claim_id: str
    attempt: int
    plan: Plan


class Continuations(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._plans = runtime.services.get(Plans)
        self._activity = runtime.services.get(Activity)

    def claim(self, session_id: str) -> Claim | None:
        """Take the continuation if one is due. The attempt counts at once, as the claimant may never report back."""
        with self.runtime.store.transaction(TASKS) as db:
            plan = self._plans.get(session_id)
            if plan is None or not plan.continuation_due:
                return None
            claim_id, attempt = "k_" + os.urandom(8).hex(), plan.continuation_count + 1
            db.execute(
                "UPDATE plans SET continuation_claim_id = ?, continuation_count = ?, last_continuation_at = ?,"
                " continuation_retry_after = NULL WHERE session_id = ?",
                (claim_id, attempt, self.runtime.clock(), session_id),
            )
            self._activity.add(session_id, "continuation.claimed", "system", {"attempt": attempt})
            return Claim(claim_id, attempt, self._plans.require(session_id, OPEN))

    def settle(self, session_id: str, claim_id: str, *, sent: bool, error: str = "") -> bool:
        """Report a claim as sent or failed; a failed one is due again soon. False if it is not the open claim."""
        retry_after = self.runtime.clock() + min(_RETRY_AFTER_FAILURE_S, self.runtime.settings.plan_idle_s)
        with self.runtime.store.transaction(TASKS) as db:
            settled = db.execute(
                "UPDATE plans SET continuation_claim_id = NULL, continuation_retry_after = ?"
                " WHERE session_id = ? AND continuation_claim_id = ?",
                (None if sent else retry_after, session_id, claim_id),
            ).rowcount
            if settled:
                kind = "continuation.sent" if sent else "continuation.failed"
                self._activity.add(session_id, kind, "system", {"message": clip(error)} if error else None)
            return bool(settled)

    def set_paused(self, session_id: str, paused: bool) -> Plan:
        with self.runtime.store.transaction(TASKS) as db:
            if self._plans.require(session_id, OPEN).continuation_paused != paused:
                db.execute("UPDATE plans SET continuation_paused = ? WHERE session_id = ?", (paused, session_id))
                self._activity.add(session_id, "continuation.paused" if paused else "continuation.unpaused", "person")
            return self._plans.require(session_id, OPEN)

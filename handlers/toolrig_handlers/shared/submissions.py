"""A task's one structured result, kept verbatim."""

import asyncio
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.core.call import Call
from toolrig.core.entries import new_entry
from toolrig.core.events import Event
from toolrig.core.services import Service
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.tables import TASKS
from toolrig.text.loggable import summarize

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

_FINDING = "finding.detected"


@dataclass(frozen=True, slots=True)
class FindingDetected(Event):
    """One entry of a submitted result's `findings`, verbatim."""

    finding: Any


@dataclass(frozen=True, slots=True)
class Submission:
    result: JsonObject
    summary: str | None
    submitted_at: float

    @property
    def findings(self) -> list[Any]:
        findings = self.result.get("findings")
        return findings if isinstance(findings, list) else []


class Submissions(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._of_this_process: Submission | None = None

    def get(self, session_id: str | None) -> Submission | None:
        """With None, what was submitted to this process outside any Logical Session."""
        if session_id is None:
            return self._of_this_process
        row = self.runtime.store.row(TASKS, "SELECT * FROM submitted_results WHERE session_id = ?", (session_id,))
        return Submission(json.loads(row["result"]), row["summary"], row["submitted_at"]) if row else None

    async def submit(self, call: Call, result: JsonObject, summary: str | None) -> Submission:
        submission = Submission(result, summary, self.runtime.clock())
        session_id = call.logical_session_id
        if session_id is None:
            self._refuse_second(None)
            self._of_this_process = submission
        else:
            await call.store.run(self._keep, session_id, call, submission)
        for finding in submission.findings:
            entry = {**new_entry(self.runtime, _FINDING, call.caller), "parent": call.id, "finding": summarize(finding)}
            self.runtime.audit.append(entry | ({"logical_session_id": session_id} if session_id else {}))
            await self.runtime.events.emit(FindingDetected(call, finding))
            await asyncio.sleep(0)
        return submission

    def _keep(self, session_id: str, call: Call, submission: Submission) -> None:
        with self.runtime.store.transaction(TASKS) as db:
            self._refuse_second(session_id)
            db.execute(
                "INSERT INTO submitted_results VALUES (?, ?, ?, ?)",
                (session_id, json.dumps(submission.result), submission.summary, submission.submitted_at),
            )
            for finding in submission.findings:
                call.service(Activity).add(session_id, _FINDING, call.caller.actor, {"finding": summarize(finding)})

    def _refuse_second(self, session_id: str | None) -> None:
        if self.get(session_id):
            owner = f"The Logical Session {session_id}" if session_id else "This run"
            raise ToolError(
                "already_exists", f"{owner} has its result already, and it stands. Another needs a new Logical Session."
            )

"""A Logical Session as an agent sees it: in full, as a hand-over, or as a short receipt."""

from typing import Any

from toolrig import Call, Reply
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.sessions import Session
from toolrig.text.advice import sentences
from toolrig.text.loggable import clip
from toolrig.text.paging import fit
from toolrig_generated.models.sessions import (
    LogicalSession,
    Plan,
    RunningJob,
    SessionEvent,
    SessionProgress,
    SubmittedResult,
)
from toolrig_handlers.sessions.changed_files import ChangedFiles
from toolrig_handlers.shared import plans
from toolrig_handlers.shared.submissions import Submissions
from toolrig_handlers.shared.todos import Todos

_RECEIPT_BYTES = 3_750
_HAND_OVER_BYTES = 24_000
_SHORTENED = "All of it is saved; this answer is shortened. The get action shows the rest."
# The longest objective, summary and next step, the longest other text, and the most items.
# The first fits a receipt whatever the text is.
_CUTS = (
    (30, 30, 0),
    (40, 40, 1),
    (64, 64, 2),
    (300, 80, 5),
    (1_000, 120, 10),
    (2_000, 200, 20),
    (2_000, 200, 50),
    (4_000, 500, 100),
    (4_000, 2_000, 100),
)
_MOST_MACHINES = 10
_NEVER_CUT = ("id", "session_id", "plan_id")


def plan_view(plan: plans.Plan | None) -> Plan | None:
    return Plan.model_validate(plan, from_attributes=True) if plan else None


async def running_jobs(call: Call, session_id: str) -> list[RunningJob]:
    # Every file change imports this group for its listener, and should not wait for the job engine too.
    from toolrig.engines.jobs import Jobs

    return [
        RunningJob(job_id=job.job_id, name=clip(job.name), status=job.status, command=clip(job.command))
        for job in await call.service(Jobs).active(session_id)
    ]


def in_full(call: Call, session: Session, jobs: list[RunningJob]) -> Reply[LogicalSession]:
    view = _with_work(call, _view(call, session, events=20), jobs, files=300)
    if submission := call.service(Submissions).get(session.session_id):
        view.result = SubmittedResult(value=submission.result, summary=submission.summary)
    return Reply(view, _about_workers(call, session))


def hand_over(call: Call, session: Session, jobs: list[RunningJob]) -> Reply[LogicalSession]:
    view = _with_work(call, _view(call, session, events=8), jobs, files=50)
    return _within(call, _HAND_OVER_BYTES, view, _about_workers(call, session))


def receipt(call: Call, session: Session) -> Reply[LogicalSession]:
    return _within(call, _RECEIPT_BYTES, _view(call, session, events=1))


def deleted(call: Call, session: Session) -> Reply[LogicalSession]:
    view = _bare(session)
    view.deleted = True
    return Reply(_within(call, _RECEIPT_BYTES, view).output)


def _bare(session: Session) -> LogicalSession:
    return LogicalSession(
        session_id=session.session_id,
        label=session.label,
        objective=session.objective,
        status=session.status,
        created_at=session.created_at,
        updated_at=session.updated_at,
        progress=SessionProgress.model_validate(session.progress, from_attributes=True),
        plan=None,
        recent_activity=[],
    )


def _view(call: Call, session: Session, events: int) -> LogicalSession:
    view = _bare(session)
    view.plan = plan_view(call.service(plans.Plans).get(session.session_id))
    recent = call.service(Activity).newest(session.session_id, events)
    view.recent_activity = [SessionEvent.model_validate(event, from_attributes=True) for event in recent]
    return view


def _with_work(call: Call, view: LogicalSession, jobs: list[RunningJob], files: int) -> LogicalSession:
    view.todos = call.service(Todos).read(view.session_id)
    view.running_jobs = jobs
    view.files_changed = call.service(ChangedFiles).newest(view.session_id, files)
    view.files_changed_count = call.service(ChangedFiles).count(view.session_id)
    return view


def _about_workers(call: Call, session: Session) -> str:
    """They are not asked, so that a worker which is offline cannot hold a hand-over up."""
    machines = ", ".join(call.service(Activity).machines(session.session_id, _MOST_MACHINES))
    return machines and f"Its jobs and changed files on workers are not listed. Call job_list on: {machines}."


def _within(call: Call, most_bytes: int, view: LogicalSession, remark: str = "") -> Reply[LogicalSession]:
    def build(level: int) -> Reply[LogicalSession]:
        if level == len(_CUTS):
            return Reply(view, remark)
        return Reply(_shortened(view, *_CUTS[level]), sentences(_SHORTENED, remark))

    limit = min(most_bytes, call.result_limit)
    return fit(build, len(_CUTS), lambda reply: call.size_of(reply) <= limit)


def _shortened(view: LogicalSession, brief_characters: int, characters: int, items: int) -> LogicalSession:
    kept = _cut(_most_useful(view, items).model_dump(), characters, items)
    kept["objective"] = _cut(view.objective, brief_characters, items)
    for name in ("summary", "next"):
        kept["progress"][name] = _cut(getattr(view.progress, name), brief_characters, items)
    return LogicalSession.model_validate({**kept, "truncated": True})


def _most_useful(view: LogicalSession, items: int) -> LogicalSession:
    """Of a list that is too long: what is left to do and not what is done, the newest events and not the oldest."""
    kept = view.model_copy(update={"recent_activity": view.recent_activity[-items:]})
    if view.plan and len(view.plan.steps) > items:
        steps = [step for step in view.plan.steps if step.status in ("active", "pending")]
        kept.plan = view.plan.model_copy(update={"steps": steps})
    if view.todos and len(view.todos) > items:
        kept.todos = [todo for todo in view.todos if todo.status in ("in_progress", "pending")]
    return kept


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return value[:characters] + "…"
    if isinstance(value, dict):
        return {key: item if key in _NEVER_CUT else _cut(item, characters, items) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut(item, characters, items) for item in value[:items]]
    return value

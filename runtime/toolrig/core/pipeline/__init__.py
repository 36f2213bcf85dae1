"""The one road that every call takes. Each stage is driven by the spec's data; none knows a tool's name."""

from collections.abc import Sequence
from functools import partial

from toolrig.core.pipeline.approval import approve
from toolrig.core.pipeline.bounds import scrub_and_bound
from toolrig.core.pipeline.failures import report_failures
from toolrig.core.pipeline.handler import run_handler
from toolrig.core.pipeline.idempotency import run_once
from toolrig.core.pipeline.mode import check_mode
from toolrig.core.pipeline.record import record, record_unknown_tool
from toolrig.core.pipeline.schedule import schedule
from toolrig.core.pipeline.scopes import check_scopes
from toolrig.core.pipeline.stage import Next, Stage
from toolrig.core.pipeline.validate import validate
from toolrig.engines.sessions.tracking import track_session
from toolrig.remote.routing import route

__all__ = ["record_unknown_tool", "run"]

# Outermost first. The first three act on the way out.
_STAGES: tuple[Stage, ...] = (
    record,
    scrub_and_bound,
    report_failures,
    validate,
    check_scopes,
    check_mode,
    track_session,
    approve,
    run_once,
    route,
    schedule,
)


def _chain(stages: Sequence[Stage]) -> Next:
    return partial(stages[0], proceed=_chain(stages[1:])) if stages else run_handler


run = _chain(_STAGES)

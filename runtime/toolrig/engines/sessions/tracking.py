"""A call that carries a Logical Session's id is its activity. A call without one never touches the database."""

import logging

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.events import CallEnded
from toolrig.core.pipeline.stage import Next
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.sessions import ANY_STATUS, Sessions

logger = logging.getLogger(__name__)


async def track_session(call: Call, proceed: Next) -> Result:
    """The pipeline stage: refuse a call whose session cannot take it, and note any other as in flight."""
    session_id = _own_session_id(call)
    if session_id is not None:
        await call.store.run(_admit, call, session_id)
    return await proceed(call)


async def record_activity(event: CallEnded) -> None:
    """End what `track_session` began. The call has had its effect, so a failure here must not replace its result."""
    call = event.call
    session_id = _own_session_id(call)
    # An id that is not ASCII names no session, and may not even be text that SQLite takes.
    if session_id is None or not session_id.isascii():
        return
    try:
        await call.store.run(call.service(Activity).call_ended, session_id, call, event.entry)
    except ToolError as error:
        logger.error("The activity of %s was not recorded: %s", call.id, error.message)


def _admit(call: Call, session_id: str) -> None:
    sessions = call.service(Sessions)
    if not call.is_audited:
        sessions.get(session_id)
        return
    # A person may look through a task, and undo its changes, after it has ended.
    allowed = ("active",) if call.caller.actor == "agent" else ANY_STATUS
    with sessions.changing(session_id, allowed):
        call.service(Activity).call_began(session_id, call)


def _own_session_id(call: Call) -> str | None:
    """An inner call in the same session is part of its parent, which is admitted and recorded already."""
    if call.parent and call.parent.logical_session_id == call.logical_session_id:
        return None
    return call.logical_session_id

"""A call that carries a Logical Session's id is its activity. A call without one never touches the database."""

import logging

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.sessions import ANY_STATUS, Sessions

logger = logging.getLogger(__name__)


async def track_session(call: Call, proceed: Next) -> Result:
    session_id = _own_session_id(call)
    if session_id is None:
        return await proceed(call)
    sessions = call.service(Sessions)
    if not call.spec.audit:
        sessions.get(session_id)
        return await proceed(call)
    # A person may look through a task, and undo its changes, after it has ended.
    with sessions.changing(session_id, ("active",) if call.caller.actor == "agent" else ANY_STATUS):
        call.service(Activity).call_began(session_id, call)
    return await proceed(call)


def record_activity(call: Call, entry: JsonObject) -> None:
    """End what `track_session` began. The call has had its effect, so a failure here must not replace its result."""
    session_id = _own_session_id(call)
    # An id that is not ASCII names no session, and may not even be text that SQLite takes.
    if session_id is not None and session_id.isascii():
        try:
            call.service(Activity).call_ended(session_id, call, entry)
        except ToolError as error:
            logger.error("The activity of %s was not recorded: %s", call.id, error.message)


def _own_session_id(call: Call) -> str | None:
    """An inner call in the same session is part of its parent, which is admitted and recorded already."""
    session_id = call.logical_session_id
    return None if call.parent and call.parent.logical_session_id == session_id else session_id

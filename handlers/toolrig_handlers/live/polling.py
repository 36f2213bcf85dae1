"""What the page asks for every second. What the page has is not sent again, and a repeat is not recorded."""

import asyncio
import hashlib

from pydantic_core import to_json

from toolrig import Call
from toolrig.engines.sessions.activity import Activity, ActivityEvent
from toolrig.state.audit import AuditLog
from toolrig_generated.models.audit import AuditEntry
from toolrig_generated.models.live import LivePeekInput, LivePeekOutput, LivePollInput, LivePollOutput
from toolrig_generated.models.sessions import SessionEvent
from toolrig_handlers.live import audit_pages
from toolrig_handlers.live.inner import offered, read_quietly
from toolrig_handlers.live.state import current_state
from toolrig_handlers.live.viewers import Watching, viewer_of

_PAGE = 500
# The arguments that say what a read is of.
_TARGETS = ("change_id", "job_id", "session_id", "path")


async def live_poll(call: Call, args: LivePollInput) -> LivePollOutput:
    viewer, watching = await viewer_of(call, args.key), call.service(Watching)
    state = await current_state(call, args.session_id)
    watching.record(viewer, f"Task {args.session_id}" if args.session_id else "The workspace")
    digest = _digest(state)
    events = await call.store.read(_events, call, args)
    output = LivePollOutput(
        now=call.runtime.clock(),
        digest=digest,
        state=None if digest == args.known else state,
        events=[SessionEvent.model_validate(event, from_attributes=True) for event in events],
        audit=[],
        more=len(events) == _PAGE,
    )
    if args.audit_cursor is not None or args.audit_before is not None:
        watching.record(viewer, "The audit log")
        page = await asyncio.to_thread(_audit_page, call.runtime.audit, args)
        output.audit = [AuditEntry.model_validate(entry) for entry in page.entries]
        output.audit_cursor, output.more, output.audit_has_older = page.cursor, page.more_newer, page.more_older
    # Each part has a bound of its own, and no model reads this.
    call.make_room_for(output)
    return output


async def live_peek(call: Call, args: LivePeekInput) -> LivePeekOutput:
    viewer, tool = await viewer_of(call, args.key), offered(call, args.tool)
    machine = tool.spec.machine_for(args.arguments)
    own = {name: value for name, value in args.arguments.items() if name != "machine"}
    if machine:
        # Only this server knows the key, so the page names the worker among the inner arguments.
        relayed = {"tool": args.tool, "arguments": own, "known": args.known, "machine": machine}
        result = await call.runtime.invoke(call.name, relayed, viewer, parent=call)
        result.raise_if_failed()
        output = LivePeekOutput.model_validate(result.data)
    else:
        result = await read_quietly(call, tool, own)
        # A bare list, such as a folder's, says only in its message that it was cut.
        data = result.data if isinstance(result.data, dict) else {"items": result.data, "message": result.message}
        digest = _digest(data)
        output = LivePeekOutput(digest=digest, result=None if digest == args.known else data)
    subject = " ".join([args.tool, *(str(own[name]) for name in _TARGETS if own.get(name))])
    call.service(Watching).record(viewer, subject, machine)
    call.make_room_for(output)
    return output


def _digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:16]


def _events(call: Call, args: LivePollInput) -> list[ActivityEvent]:
    activity = call.service(Activity)
    if args.session_id is not None and args.before is not None:
        return activity.newest(args.session_id, _PAGE, before=args.before)
    if args.session_id is not None and args.after is not None:
        return activity.after(args.session_id, args.after, _PAGE)
    return []


def _audit_page(log: AuditLog, args: LivePollInput) -> audit_pages.Page:
    if args.audit_cursor and args.audit_before is None:
        return audit_pages.newer(log, args.audit_cursor, args.audit_filter)
    return audit_pages.older(log, args.audit_before, args.audit_filter)

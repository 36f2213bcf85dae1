"""An audit entry for every call, refused and cancelled ones too."""

import asyncio
import time
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call, Caller
from toolrig.core.entries import new_entry
from toolrig.core.events import CallEnded
from toolrig.core.pipeline.exits import failed_exit
from toolrig.core.pipeline.stage import Next
from toolrig.text.loggable import clip, holds_any, summarize

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

_EVENTS = {"tool": "tool_call", "resource": "resource_read", "prompt": "prompt_get"}


async def record(call: Call, proceed: Next) -> Result:
    if not call.is_audited:
        return await proceed(call)
    started = time.perf_counter()
    try:
        result = await proceed(call)
    except asyncio.CancelledError:
        await _record(call, Result.failure(ToolError("cancelled", "The call was cancelled.")), started)
        raise
    except Exception as error:
        await _record(call, Result.failure(ToolError("internal", type(error).__name__)), started)
        raise
    await _record(call, result, started)
    return result


def record_unknown_tool(runtime: "Runtime", name: str, caller: Caller) -> None:
    entry = new_entry(runtime, "tool_call", caller)
    runtime.audit.append({**entry, "tool": clip(name), "ok": False, "code": "unknown_tool"})


def loggable_arguments(call: Call) -> JsonObject:
    """The call's own arguments: bounded, redacted, and without those that the spec marks `sensitive`."""
    hidden = call.spec.sensitive
    if call.caller.actor == "person":
        hidden += call.spec.sensitive_from_a_person
    summary: JsonObject = summarize(call.own_arguments, hidden)
    return summary


async def _record(call: Call, result: Result, started: float) -> None:
    entry = new_entry(call.runtime, _EVENTS[call.spec.kind], call.caller, call.id)
    entry["tool"] = call.name
    entry["ok"] = result.ok
    entry["duration_ms"] = round((time.perf_counter() - started) * 1000, 1)
    # A failure's message may quote the arguments.
    message = "" if holds_any(call.arguments, call.spec.sensitive) else result.message
    for key, text in (
        ("code", result.code),
        ("message", message),
        ("machine", call.machine),
        ("logical_session_id", call.logical_session_id or call.subject_session_id),
        ("purpose", call.mixin("purpose")),
        ("explanation", call.mixin("explanation")),
        ("parent", call.parent.id if call.parent else None),
    ):
        if text:
            entry[key] = clip(text)
    exit_details = failed_exit(call, result)
    entry |= call.audit_details | exit_details
    # A tool that only passes its command on to another has failed with it.
    if call.parent and call.parent.spec.command_parameter:
        call.parent.audit_details |= exit_details
    entry["arguments"] = loggable_arguments(call)
    call.runtime.audit.append(entry)
    await call.runtime.events.emit(CallEnded(call, result, entry))

"""The pipeline stage that records what a command, a script or any other call changed, and says so in its result."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.events import ChangesRecorded
from toolrig.core.pipeline.failures import report_failures
from toolrig.core.pipeline.record import loggable_arguments
from toolrig.core.pipeline.stage import Next
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.history import Net, without_implied_folders
from toolrig.engines.checkpoints.paths import located, named
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.checkpoints.service import Checkpoints, Recording
from toolrig.jail.workspace import printable
from toolrig.text.advice import sentences
from toolrig.text.loggable import clip, one_line
from toolrig.text.paging import leading_items

# Where a result's `_meta` has what the result itself has no keys for.
_META_KEY = "toolrig/change"
_MOST_LISTED = 20
_MOST_LISTED_BYTES = 2_000
_SUMMARY_WIDTH = 200
_SHARED = "Other calls ran at the same time, so the attribution of these changes is shared with them."


async def record_changes(call: Call, proceed: Next) -> Result:
    # The group that shows and restores the history starts the service. A server without it records nothing.
    checkpoints = call.runtime.services.running(Checkpoints)
    may_change_files = call.spec.checkpoint and call.policy.effect in ("write", "execute")
    if not (may_change_files and checkpoints and checkpoints.is_on):
        return await proceed(call)
    async with checkpoints.recording(Actor.of(call), call) as recording:
        result = await report_failures(call, proceed)
    changed = without_implied_folders(recording.changed)
    if changed:
        await _announce(call, checkpoints, recording.actor.change_id, changed)
    notes = _notes(call, recording, changed)
    # A tool that called this one passes on its message, and would say the same again.
    if call.parent is None:
        notes.append(checkpoints.not_covered)
    if not (changed or any(notes)):
        return result
    extended = _extended(call, result, recording.actor.change_id, changed, notes)
    # The handler has paged its output already. One that is too large as it stands is still cut.
    if call.fits(result):
        call.make_room_for(extended)
    return extended


async def _announce(call: Call, checkpoints: Checkpoints, change_id: str, changed: list[Net]) -> None:
    subject = loggable_arguments(call).get(call.spec.command_parameter or "") or call.mixin("purpose")
    if subject:
        summary = one_line(clip(str(subject)), _SUMMARY_WIDTH)
        with suppress(ToolError, UnicodeError):
            await checkpoints.run(partial(checkpoints.history.amend, change_id, summary=summary))
    locations = [located(call.workspace.root, net.path) for net in changed]
    await call.runtime.events.emit(ChangesRecorded(call, change_id, locations))


def _extended(call: Call, result: Result, change_id: str, changed: list[Net], notes: list[str]) -> Result:
    data, meta = result.data, result.meta
    if changed:
        listed = [
            {"path": printable(net.path), "action": states.action(net.before, net.after)}
            for net in changed[:_MOST_LISTED]
        ]
        keys: JsonObject = {
            "change_id": change_id,
            "changed": leading_items(listed, _MOST_LISTED_BYTES),
            "changed_count": len(changed),
        }
        is_shared = any(net.shared_at for net in changed)
        # A result that is text, or that uses these names for something of its own, stays as it is.
        has_room = isinstance(data, dict) and data.keys().isdisjoint(keys)
        if has_room:
            data = {**data, **keys}
        # A tool that answers in text may pass on the message of one that it called.
        ends_as_text = any(one.spec.result == "text" for one in (call, call.parent) if one)
        if ends_as_text or not has_room:
            meta = {**(meta or {}), _META_KEY: {**keys, "shared": is_shared}}
        elif is_shared:
            notes = [*notes, _SHARED]
    message = sentences(result.message, *notes)
    if not result.ok:
        data = {**data, "message": message}
    return replace(result, message=message, data=data, meta=meta)


def _notes(call: Call, recording: Recording, changed: list[Net]) -> list[str]:
    notes = []
    if recording.failure:
        notes.append(f"What this call changed was not recorded, and may not be restorable. {recording.failure}")
    limit = call.settings.checkpoint_max_file_bytes
    reasons = f"over {limit:,} bytes, unreadable, or more than the store or the index has room for"
    lost = [net.path for net in changed if not states.can_be_restored(net.before)]
    if lost:
        notes.append(f"{named(lost)} cannot be restored, as no copy was kept: {reasons}.")
    unkept = [net.path for net in changed if states.can_be_restored(net.before) and _lacks_copy(net)]
    if unkept:
        notes.append(f"No copy is kept of {named(unkept)}: {reasons}. A later change to it cannot be restored.")
    unreadable = {folder for findings in recording.findings for folder in findings.unreadable}
    if unreadable and changed:
        notes.append(f"Changes in {named(sorted(unreadable))} are not covered: it cannot be read.")
    moved = {folder for findings in recording.findings for folder in findings.moved_heads}
    # A tool that only writes, such as one that commits, moves HEAD because that is its job.
    if moved and call.policy.effect == "execute":
        where = "" if moved == {"."} else f" in {named(sorted(moved))}"
        notes.append(f"Git's HEAD moved{where}. `.git` is not covered, so an undo or a restore does not move it back.")
    removed = [path for findings in recording.findings for path in findings.removed_repositories]
    if removed:
        notes.append(f"{named(removed)} is gone from its place. `.git` is not covered, and cannot be restored.")
    return notes


def _lacks_copy(net: Net) -> bool:
    return net.after != states.IGNORED and not states.can_be_restored(net.after)

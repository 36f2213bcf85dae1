"""The `list` and `diff` actions. These functions block."""

from collections.abc import Sequence
from typing import Any

from toolrig import Call, Reply, ToolError
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.history import OUTSIDE, History, Net, Step, without_implied_folders
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.jail.workspace import printable
from toolrig.text.advice import sentences
from toolrig.text.paging import fit, fit_items, leading_items
from toolrig_generated.models.checkpoints import (
    CheckpointInput,
    CheckpointOutput,
    FileDifference,
    HistoryStep,
    SavedCheckpoint,
)
from toolrig_generated.models.common import ChangedPath
from toolrig_handlers.checkpoints.selecting import chosen_paths, pruned_in_words, refuse_unknown_session, select
from toolrig_handlers.shared import net_diffs
from toolrig_handlers.shared.net_diffs import FileDiff

_MOST_STEPS = 500
_MOST_PATHS_OF_A_STEP = 10
# Of one file among several. Asked for alone, it gets the whole result.
_LONGEST_DIFF = 4_000
# A task's own steps, and the outside changes that came among them or touched their files later.
_OF_A_TASK = """
    logical_session_id = ?1 OR (
        tool = 'outside' AND sequence > (SELECT min(sequence) FROM steps WHERE logical_session_id = ?1) AND (
            sequence < (SELECT max(sequence) FROM steps WHERE logical_session_id = ?1) OR id IN (
                SELECT other.change_id FROM steps JOIN entries AS own ON own.change_id = steps.id
                JOIN entries AS other ON other.path = own.path WHERE logical_session_id = ?1
            )
        )
    )
"""


def changed_paths(nets: Sequence[Net]) -> list[ChangedPath]:
    return [ChangedPath(path=printable(net.path), action=states.action(net.before, net.after)) for net in nets]


def list_history(call: Call, args: CheckpointInput) -> Reply[CheckpointOutput]:
    history = call.service(Checkpoints).history
    condition, values = "1", []
    if args.session_id:
        refuse_unknown_session(call, history, args.session_id)
        condition, values = f"({_OF_A_TASK})", [args.session_id]
    total = history.count(condition, *values)
    pruned = history.count(f"pruned AND {condition}", *values)
    saved = [
        SavedCheckpoint(checkpoint_id=one.id, label=one.label, time=one.time, logical_session_id=one.logical_session_id)
        for one in history.checkpoints()
        if args.session_id in (None, one.logical_session_id)
    ]
    newest = leading_items(saved, call.result_limit // 4)
    message = sentences(
        f"{pruned} changes were pruned from the history, for their age or for room." if pruned else "",
        f"Only the newest {len(newest)} of {len(saved)} checkpoints are shown." if len(newest) < len(saved) else "",
        call.service(Checkpoints).not_covered,
    )

    def page(changes: list[HistoryStep]) -> Reply[CheckpointOutput]:
        output = CheckpointOutput(
            checkpoints=newest, changes=changes, change_count=total, pruned=pruned, **_paging(args, changes, total)
        )
        return Reply(output, message)

    steps = history.steps(condition, *values, limit=_MOST_STEPS, offset=args.offset)
    return fit_items(page, (_listed(history, step) for step in steps), call.fits)


def diff(call: Call, args: CheckpointInput) -> Reply[CheckpointOutput]:
    history = call.service(Checkpoints).history
    selection = select(call, history, args)
    nets = selection.nets(history, selection.shown, chosen_paths(call, args.paths))
    files = net_diffs.file_diffs(call.workspace, nets)
    counts = [net_diffs.line_counts(history.contents, file) for file in files]
    outside = {step.id for step in selection.shown if step.tool == OUTSIDE}
    touched_outside = {net.path for net in nets if not outside.isdisjoint(net.change_ids)}
    interleaved = {net.path for net in nets if not net.is_unbroken}
    if args.diff_offset and len(files) != 1:
        raise ToolError("invalid_argument", "`diff_offset` needs `paths` to name one changed file.")

    def shown(file: FileDiff, characters: int) -> FileDifference:
        text = net_diffs.diff_text(history.contents, file)
        end = _end_of_line(text, args.diff_offset, characters)
        added, removed = net_diffs.line_counts(history.contents, file)
        remarks = [net_diffs.remark(call.workspace, history.contents, file)]
        if file.path in interleaved:
            remarks.append("others changed it in between, and that is included")
        return FileDifference.model_validate(
            {
                "path": printable(file.path),
                "action": file.action,
                "old_path": file.old_path and printable(file.old_path),
                "added": added,
                "removed": removed,
                "diff": text[args.diff_offset : end],
                "next_diff_offset": end if end < len(text) else None,
                "note": "; ".join(filter(None, remarks)) or None,
                "outside": file.path in touched_outside or None,
            }
        )

    def page(listed: list[FileDifference]) -> Reply[CheckpointOutput]:
        output = CheckpointOutput(
            files=listed,
            file_count=len(files),
            added=sum(added for added, _ in counts),
            removed=sum(removed for _, removed in counts),
            pruned=sum(step.pruned for step in selection.shown),
            **_paging(args, listed, len(files)),
        )
        is_cut = any(file.next_diff_offset for file in listed)
        message = sentences(
            "" if files else "No change is on record.",
            pruned_in_words(selection.shown),
            "For the rest of a cut diff, pass that file in `paths`, with `diff_offset`." if is_cut else "",
            call.service(Checkpoints).not_covered,
        )
        return Reply(output, message)

    if len(files) == 1 and not args.offset:
        return fit(lambda characters: page([shown(files[0], characters)]), call.result_limit, call.fits, least=1)
    share = min(_LONGEST_DIFF, call.result_limit // 8)
    return fit_items(page, (shown(file, share) for file in files[args.offset :]), call.fits)


def _paging(args: CheckpointInput, listed: Sequence[object], total: int) -> dict[str, Any]:
    end = args.offset + len(listed)
    return {"truncated": end < total, "next_offset": end if end < total else None}


def _end_of_line(text: str, start: int, characters: int) -> int:
    """Where a page ends: after a whole line, unless not even one fits."""
    end = start + characters
    if end >= len(text):
        return len(text)
    return text.rfind("\n", start, end) + 1 or end


def _listed(history: History, step: Step) -> HistoryStep:
    nets = without_implied_folders(history.net([step.id]))
    return HistoryStep(
        change_id=step.id,
        tool=step.tool,
        time=step.time,
        call_id=step.call_id or None,
        logical_session_id=step.logical_session_id,
        summary=step.summary or None,
        changed=changed_paths(nets[:_MOST_PATHS_OF_A_STEP]),
        changed_count=len(nets),
        outside=step.tool == OUTSIDE or None,
        jobs=step.running.get("jobs"),
        terminals=step.running.get("terminals"),
        shared=any(net.shared_at for net in nets) or None,
        reverts=step.reverts,
        undone=step.undone or None,
        pruned=step.pruned or None,
    )

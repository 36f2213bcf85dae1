"""Which changes a call means: those since a checkpoint or a step, those of a task, or one. These functions block."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from toolrig import Call, ToolError
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.history import OUTSIDE, History, Net, Step
from toolrig.engines.checkpoints.paths import folders_above, is_within
from toolrig.engines.checkpoints.presence import session_of
from toolrig.engines.sessions.sessions import Sessions
from toolrig.jail.workspace import printable
from toolrig_generated.models.checkpoints import CheckpointInput


@dataclass(frozen=True, slots=True)
class Selection:
    # What a restore takes back.
    own: Sequence[Step]
    # What a diff shows. Since a checkpoint, that is everyone's changes.
    shown: Sequence[Step]
    after_moment: int
    # The task that it belongs to, and that a restore is recorded under.
    session_id: str | None
    # The tasks whose changes are its own. None for a single change.
    own_sessions: Collection[str | None] | None

    def nets(self, history: History, steps: Sequence[Step], tops: Collection[str] | None) -> list[Net]:
        nets = history.net([step.id for step in steps], after_moment=self.after_moment)
        if tops is None:
            return nets
        chosen = {net.path for net in nets if is_within(printable(net.path), tops)}
        # The folders that were removed around a chosen file come back with it.
        above = {folder for path in chosen for folder in folders_above(path)}
        return [net for net in nets if net.path in chosen or (net.path in above and _was_removed(net))]


def select(call: Call, history: History, args: CheckpointInput) -> Selection:
    given = [name for name in ("checkpoint_id", "session_id", "change_id", "since_change_id") if getattr(args, name)]
    if len(given) != 1 and given != ["session_id", "since_change_id"]:
        raise ToolError(
            "invalid_argument",
            f"To {args.action}, pass one of `checkpoint_id`, `session_id`, `change_id` and `since_change_id`.",
        )
    if args.change_id:
        step = history.get(args.change_id)
        return Selection([step], [step], 0, step.logical_session_id, None)
    if args.checkpoint_id:
        checkpoint = history.checkpoint(args.checkpoint_id)
        since = history.steps("moment > ?", checkpoint.moment)
        sessions = {checkpoint.logical_session_id, session_of(call) or checkpoint.logical_session_id}
        own = [step for step in since if step.tool != OUTSIDE and step.logical_session_id in sessions]
        return Selection(own, since, checkpoint.moment, checkpoint.logical_session_id, sessions)
    session_id, moment = args.session_id, 0
    if args.since_change_id:
        step = history.get(args.since_change_id)
        session_id, moment = session_id or step.logical_session_id, step.moment
    if args.session_id:
        refuse_unknown_session(call, history, args.session_id)
    own = history.steps("logical_session_id IS ? AND tool != ? AND moment > ?", session_id, OUTSIDE, moment)
    return Selection(own, own, moment, session_id, {session_id})


def refuse_unknown_session(call: Call, history: History, session_id: str) -> None:
    """A deleted task's changes can still be taken back. A worker does not know its controller's tasks."""
    if not session_id.isascii():
        raise ToolError("unknown_session", "No Logical Session has this id.")
    if not call.caller.relayed and not history.count("logical_session_id = ?", session_id):
        call.service(Sessions).get(session_id)


def chosen_paths(call: Call, paths: list[str] | None) -> set[str] | None:
    """By name alone: they may no longer exist, and a denied file can be restored."""
    if paths is None:
        return None
    root = call.workspace.root
    chosen = set()
    for path in paths:
        absolute = os.path.normpath(os.path.join(root, path))
        if not os.path.join(absolute, "").startswith(os.path.join(root, "")):
            raise ToolError("outside_workspace", f"{path[:200]} is outside the workspace. Use a path inside {root}.")
        chosen.add(absolute[len(str(root)) :].replace(os.sep, "/").strip("/"))
    return chosen


def pruned_in_words(steps: Sequence[Step]) -> str:
    count = sum(step.pruned for step in steps)
    if not count:
        return ""
    return f"{count} of these {len(steps)} changes were pruned from the history, for their age or for room."


def _was_removed(net: Net) -> bool:
    return states.is_folder(net.before) and not states.is_folder(net.after)

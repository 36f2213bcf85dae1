"""Working out what a restore has to do, and what stands in its way. Nothing here changes a file."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.history import History, Net
from toolrig.engines.checkpoints.paths import folders_above, joined
from toolrig.engines.checkpoints.states import State
from toolrig.jail.workspace import printable

NO_COPY = "no copy of it was kept"
WOULD_BE_LOST = "there is no copy of what is there now"
NOT_COVERED = "it is ignored, and came with its folder"
HOLDS_MORE = "the folder holds other things"

_DEFAULT_FOLDER = states.of_folder(0o755)


@dataclass(slots=True)
class Plan:
    # Each path's state now, and the one that it gets.
    targets: dict[str, tuple[State, State]] = field(default_factory=dict)
    # Why each of these paths cannot be restored without force. They are in `targets` too.
    conflicts: dict[str, str] = field(default_factory=dict)
    # Why each of these is left as it is.
    skipped: dict[str, str] = field(default_factory=dict)
    # Folders that have to make way, with things in them that are no part of the restore.
    filled_folders: set[str] = field(default_factory=set)

    def as_nets(self) -> list[Net]:
        return [Net(path, now, wanted, True, (), ()) for path, (now, wanted) in sorted(self.targets.items())]

    def without_copy(self) -> list[str]:
        """The paths where a forced restore displaces something that only the trash may have."""
        unkept = {path for path, (now, _) in self.targets.items() if not states.can_be_restored(now)}
        return sorted(unkept | self.filled_folders)

    def conflicts_in_words(self) -> str:
        shown = [f"{printable(path)} {reason}" for path, reason in list(self.conflicts.items())[:5]]
        if len(self.conflicts) > len(shown):
            shown.append(f"and {len(self.conflicts) - len(shown)} more")
        return "; ".join(shown)


def plan_restore(
    root: Path, history: History, nets: Sequence[Net], *, force: bool, own_sessions: Collection[str | None] | None
) -> Plan:
    """The index must be up to date at these paths. With `own_sessions`, a change shared with another is a conflict."""
    plan = Plan()
    for net in nets:
        now = history.state_of(net.path)
        if now == net.before:
            continue
        if not states.can_be_restored(net.before):
            plan.skipped[net.path] = NO_COPY
            continue
        # The history has no copy, so this may be the only one. Even `force` leaves it.
        if net.before is None and net.after == states.IGNORED:
            plan.skipped[net.path] = NOT_COVERED
            continue
        conflict = _conflict(history, net, now, own_sessions)
        if not (conflict or force or states.can_be_restored(now)):
            plan.skipped[net.path] = WOULD_BE_LOST
            continue
        plan.targets[net.path] = (now, net.before)
        if conflict:
            plan.conflicts[net.path] = conflict
    _clear_the_way(plan, history)
    _spare_folders_in_use(plan, root)
    return plan


def _conflict(history: History, net: Net, now: State, own_sessions: Collection[str | None] | None) -> str:
    if now != net.after or not net.is_unbroken:
        other = history.last_to_change(net.path, besides=net.change_ids)
        return f"was also changed by {other}" if other else "has changed since"
    if own_sessions is not None:
        for moment in net.shared_at:
            for step in history.sharers(net.path, moment):
                if step.logical_session_id not in own_sessions:
                    return f"may have been changed by {step}, which ran at the same time"
    return ""


def _clear_the_way(plan: Plan, history: History) -> None:
    """Whatever is put back needs its folders."""
    needed = {
        folder for path, (_, wanted) in plan.targets.items() if wanted is not None for folder in folders_above(path)
    }
    for folder in sorted(needed):
        now, wanted = plan.targets.get(folder) or (history.state_of(folder),) * 2
        if states.is_folder(wanted):
            continue
        if states.is_folder(now):
            del plan.targets[folder]
            continue
        plan.targets[folder] = (now, _DEFAULT_FOLDER)
        if now is not None:
            other = history.last_to_change(folder)
            plan.conflicts[folder] = f"is no longer a folder, since {other or 'a later change'}"


def _spare_folders_in_use(plan: Plan, root: Path) -> None:
    """A folder that is to go may have been given other things, or hold ignored ones."""
    for path in sorted(plan.targets, reverse=True):
        now, wanted = plan.targets[path]
        if not states.is_folder(now) or states.is_folder(wanted):
            continue
        try:
            is_emptied = all(_is_removed(plan, joined(path, name)) for name in os.listdir(root / path))
        except OSError:
            is_emptied = False
        if is_emptied:
            continue
        if wanted is None:
            del plan.targets[path]
            plan.conflicts.pop(path, None)
            plan.skipped[path] = HOLDS_MORE
        else:
            plan.conflicts[path] = "is now a folder that holds other things"
            plan.filled_folders.add(path)


def _is_removed(plan: Plan, path: str) -> bool:
    return path in plan.targets and plan.targets[path][1] is None

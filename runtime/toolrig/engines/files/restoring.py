"""Putting paths back as the history has them. It is one change of the journal, so it is all or nothing."""

import hashlib
import os
import stat
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.history import History
from toolrig.engines.checkpoints.paths import located, named
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.engines.files import changes, disk, steps
from toolrig.engines.files.restore_plan import Plan
from toolrig.engines.files.steps import key_of
from toolrig.engines.files.transaction import Transaction
from toolrig.jail.workspace import Location

if TYPE_CHECKING:
    from toolrig.core.call import Call

_OPEN_TO_OWNER = 0o700


async def restore(call: "Call", ticket: int, plan: Plan, actor: Actor, *, journal_id: str | None = None) -> None:
    """Carry out a plan, under a lock on the root. A redo gives the `journal_id` of the change that stands again."""
    actor.paths = list(plan.targets)
    transaction = _Restoring(call, ticket, [Location(call.workspace.root, ())], journal_id or actor.change_id)
    history = call.service(Checkpoints).history
    async with changes.carried_out(call, transaction, actor) as change:
        await change.run(lambda _: transaction.apply(plan, history))


class _Restoring(Transaction):
    def apply(self, plan: Plan, history: History) -> None:
        # The recording has just looked at these paths again.
        for path, (planned, _) in plan.targets.items():
            if history.state_of(path) != planned:
                raise _changed_meanwhile(path)
        self._journal.trash.mend()
        root = self.workspace.root
        # A folder sorts before all that it holds.
        targets = [
            (located(root, net.path), states.details(net.before), states.details(net.after)) for net in plan.as_nets()
        ]
        for location, now, _ in targets:
            if now.kind == "folder" and now.mode & _OPEN_TO_OWNER != _OPEN_TO_OWNER:
                self.set_mode(location, now.mode | _OPEN_TO_OWNER)
        for location, now, wanted in reversed(targets):
            if now.kind != "nothing" and (now.kind != wanted.kind or now.kind == "link"):
                self._take_away(location, now, plan)
        for location, now, wanted in targets:
            if wanted.kind == "folder" and now.kind != "folder":
                self._make_folder(location)
            elif wanted.kind == "link":
                self.link(location, bytes.fromhex(wanted.content))
            elif wanted.kind == "file" and not self._needs_only_its_mode(location, now, wanted):
                self._put_back(location, history.contents.read(wanted.content))
        for location, _, wanted in reversed(targets):
            if wanted.kind in ("file", "folder") and stat.S_IMODE(self.existing(location).st_mode) != wanted.mode:
                self.set_mode(location, wanted.mode)
        self._refuse_loss(plan)

    def _refuse_loss(self, plan: Plan) -> None:
        """The trash drops a change that is too large for it, and the history does not have these."""
        paths, limit = plan.without_copy(), self._call.settings.trash_max_bytes
        if paths and self._journal.trash.size(self.id) > limit:
            raise ToolError(
                "not_undoable",
                f"Nothing was restored, as {named(paths)} would be lost for good: there is no copy, and the trash "
                f"holds only {limit:,} bytes. Move that away first, or choose other files with `paths`.",
            )

    def _needs_only_its_mode(self, location: Location, now: states.Details, wanted: states.Details) -> bool:
        return now.kind == "file" and now.content == wanted.content and self.existing(location).st_nlink == 1

    def _take_away(self, location: Location, now: states.Details, plan: Plan) -> None:
        if self.remove_if_empty(location):
            self.touched[location] = None
        elif now.kind == "folder" and key_of(location) not in plan.filled_folders:
            raise _changed_meanwhile(key_of(location))
        else:
            self.delete(location, recursive=True)

    def _make_folder(self, location: Location) -> None:
        self._make_folders(location.child(""))
        self.touched[location] = None

    def _put_back(self, location: Location, data: bytes) -> None:
        found, digest = disk.status(location), hashlib.sha256(data).hexdigest()
        # Writing through a hard link would change its other names, which may not be part of the restore.
        if found and (found.st_nlink > 1 or not os.access(location.absolute, os.R_OK | os.W_OK)):
            self.delete(location)
            found = None
        if found:
            self._overwrite(location, found, data, digest)
        else:
            self._record(steps.Created(key_of(location), digest))
            self._put(location, data, like=None)
        self.touched[location] = None

    def _describe(self, *arguments: Any, **options: Any) -> None:
        """The history has the diff, and keeps denied files out of it."""

    def _note(self, text: str) -> None:
        """As above."""


def _changed_meanwhile(path: str) -> ToolError:
    return ToolError("stale_file", f"Another program changed {named([path])} just now, so nothing was put back.")

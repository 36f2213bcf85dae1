"""Taking back a finished change, if its files are still as it left them."""

from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.base.threads import in_thread
from toolrig.engines.files import changes, disk
from toolrig.engines.files.journal import ChangeRecord, Journal
from toolrig.engines.files.locks import PathLocks
from toolrig.engines.files.steps import ChangeContext, Moved, Replaced
from toolrig.jail.workspace import Location

if TYPE_CHECKING:
    from toolrig.core.call import Call


async def undo(call: "Call", change_id: str | None) -> tuple[ChangeRecord, Any]:
    """Returns the change, and the listeners' diagnostics."""
    journal = call.service(Journal)
    # Which change is the newest is known only once all that arrived earlier are through, so this locks everything.
    async with call.service(PathLocks).hold([Location(call.workspace.root, ())]) as ticket:
        record = await in_thread(_undo, journal, change_id, ticket)
    locations = list(map(ChangeContext(journal.trash, record.id).at, record.outcome))
    return record, await changes.announce(call, record.id, locations)


def _undo(journal: Journal, change_id: str | None, ticket: int) -> ChangeRecord:
    record = journal.newest_not_undone() if change_id is None else journal.get(change_id)
    if record is None:
        raise ToolError("not_undoable", "There is no change left to undo.")
    if record.undone:
        raise ToolError("not_undoable", f"{record.id} has been undone already.")
    # An undo that stopped halfway has changed the files itself. Each of its steps still checks its own path.
    if record.state == "done":
        _check(journal, record)
    journal.undo(record.id, ticket)
    return journal.get(record.id)


def _check(journal: Journal, record: ChangeRecord) -> None:
    context, steps = ChangeContext(journal.trash, record.id), journal.steps(record.id)
    needed = [context.at(step.kept) for step in steps if isinstance(step, Replaced)]
    needed += [context.at(step.path) for step in steps if isinstance(step, Moved)]
    for path, fingerprint in record.outcome.items() if record.kept else ():
        location = context.at(path)
        blocked = (
            folder for folder in location.ancestors() if (found := disk.status(folder)) and not disk.is_folder(found)
        )
        obstacle = next((folder for folder in blocked if "/".join(folder.parts) not in record.outcome), None)
        if obstacle or disk.fingerprint(location) != fingerprint:
            raise ToolError(
                "stale_file",
                f"{(obstacle or location).relative} has changed since {record.id}, so nothing was undone. "
                "Undo the later changes first, or pass another change_id.",
            )
    if not record.kept or not all(disk.status(kept) for kept in needed if journal.trash.top.holds(kept)):
        raise ToolError(
            "not_undoable",
            f"The trash does not hold what {record.id} replaced: it was too large, too old, or taken out. "
            "Pass a change_id to undo another change.",
        )

"""Changing users' files: all or nothing, in arrival order, and undoable.

async with changes.begin(call, source, destination) as change:
    await change.move(source, destination)
return Output(change_id=change.id, diagnostics=change.diagnostics)
"""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.base.threads import Value, in_thread
from toolrig.core.events import FilesChanged, FilesChanging
from toolrig.core.permissions.previews import Rehearsed
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.engines.files.document import Document, RangeEdit
from toolrig.engines.files.journal import ChangeRecord, Journal
from toolrig.engines.files.locks import PathLocks
from toolrig.engines.files.rehearsal import Rehearsal, refuse_unless_as_shown
from toolrig.engines.files.steps import key_of
from toolrig.engines.files.transaction import Deleted, Transaction, Written
from toolrig.jail.workspace import Location

if TYPE_CHECKING:
    from toolrig.core.call import Call
    from toolrig.core.runtime import Runtime


class Change:
    """Its methods take the locations given to `begin`, or ones under them. Await one at a time."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self.id = transaction.id
        # These two are set when the `async with` block ends. `diagnostics` is JSON of the type `Diagnostics`.
        self.undoable = False
        self.diagnostics: Any = None

    @property
    def diff(self) -> str:
        return self._transaction.diff

    async def read(self, location: Location) -> Document:
        return await self.run(lambda work: Document.parse(location.relative, work.read(location)))

    async def write(
        self, location: Location, data: bytes, *, overwrite: bool = True, expected_sha256: str | None = None
    ) -> Written:
        return await self.run(
            lambda work: work.write(location, data, overwrite=overwrite, expected_sha256=expected_sha256)
        )

    async def edit(
        self, location: Location, edits: Sequence[RangeEdit], *, expected_sha256: str | None = None
    ) -> Written:
        """Replace ranges of a text file, keeping its encoding and line endings."""

        def edit(work: Transaction) -> Written:
            document = Document.parse(location.relative, work.read(location, expected_sha256))
            return work.write(location, document.edited(edits).to_bytes())

        return await self.run(edit)

    async def move(self, source: Location, destination: Location, *, overwrite: bool = False) -> Location | None:
        """Returns the place in the trash of what was overwritten."""
        return await self.run(lambda work: work.move(source, destination, overwrite=overwrite))

    async def delete(self, location: Location, *, recursive: bool = False) -> Deleted:
        return await self.run(lambda work: work.delete(location, recursive=recursive))

    async def run(self, work: Callable[[Transaction], Value]) -> Value:
        """Do several things in one trip off the event loop."""
        return await in_thread(work, self._transaction)


@asynccontextmanager
async def begin(call: "Call", *locations: Location) -> AsyncIterator[Change]:
    """Lock these paths. If the block raises, is cancelled or dies with the process, all that it did is taken back."""
    if call.rehearsing:
        rehearsal = await in_thread(Rehearsal, call, locations)
        yield Change(rehearsal)
        raise Rehearsed(rehearsal.preview())
    actor = Actor.of(call, [key_of(location) for location in locations])
    async with call.service(PathLocks).hold(locations) as ticket:
        if call.approved_files is not None:
            await in_thread(refuse_unless_as_shown, call.approved_files, locations)
        transaction = Transaction(call, ticket, locations, actor.change_id)
        async with carried_out(call, transaction, actor) as change:
            await call.runtime.events.emit(FilesChanging(call, change.id, locations))
            yield change
    if transaction.touched:
        change.diagnostics = await announce(call, change.id, list(transaction.touched))


@asynccontextmanager
async def carried_out(call: "Call", transaction: Transaction, actor: Actor) -> AsyncIterator[Change]:
    """Commit after the block, or roll back, and put the outcome in the history. The caller holds the lock."""
    change = Change(transaction)
    async with call.service(Checkpoints).recording(actor, call):
        try:
            yield change
            change.undoable = await in_thread(transaction.commit)
        except BaseException as error:
            if (left := await in_thread(transaction.roll_back)) and isinstance(error, Exception):
                raise ToolError(
                    "outcome_unknown",
                    f"The change failed ({error}), and {', '.join(left[:5])} could not be put back. "
                    f"What was there before is in the trash, under {change.id}.",
                ) from error
            raise


async def announce(call: "Call", change_id: str, locations: Sequence[Location]) -> Any:
    """Tell the listeners, and return their diagnostics."""
    return (await call.runtime.events.emit(FilesChanged(call, change_id, locations))).get("diagnostics")


def history(runtime: "Runtime", *, logical_session_id: str | None = None) -> list[ChangeRecord]:
    """The recorded changes, newest first."""
    return runtime.services.get(Journal).history(logical_session_id=logical_session_id)


def diff(runtime: "Runtime", change_id: str) -> str:
    """A change's unified diff, with secrets hidden. It stays available after an undo."""
    return runtime.services.get(Journal).diff(change_id)

import base64
import time
from collections import Counter
from contextlib import suppress

from toolrig import Call, Location, Reply, ToolError
from toolrig.base.threads import cancellation_check, in_thread
from toolrig.engines.files import Document, changes, diffs, disk, encodings
from toolrig.engines.files.encodings import Encoding
from toolrig.engines.files.limits import MOST_WRITTEN_BYTES, SMALL_BYTES, refuse_beyond
from toolrig.engines.files.transaction import Transaction, Written
from toolrig.text.advice import sentences
from toolrig_generated.models.files import (
    FileDeleteInput,
    FileDeleteOutput,
    FileEditInput,
    FileEditOutput,
    FileMoveInput,
    FileMoveOutput,
    FilePatchInput,
    FilePatchOutput,
    FileWriteInput,
    FileWriteOutput,
    PatchedFile,
)
from toolrig_handlers.files import editing, patches, validity
from toolrig_handlers.files.patches import plan
from toolrig_handlers.shared.advice import guess_notice
from toolrig_handlers.shared.moves import ImportPlan, plan_imports

_MOST_LISTED_FILES = 200
_MOST_DIFF_CHARACTERS = 100_000


async def file_write(call: Call, args: FileWriteInput) -> Reply[FileWriteOutput]:
    if args.path.endswith("/"):
        raise ToolError("not_a_file", f"{args.path} names a folder. Add the file's name.")
    location = call.workspace.resolve(args.path, write=True)
    data = _from_base64(args.content) if args.encoding == "base64" else _to_utf8(args.content, "content")
    refuse_beyond(MOST_WRITTEN_BYTES, len(data), "The content", "Write it in parts, or with a command.")

    def write(work: Transaction) -> tuple[Encoding | None, Written]:
        previous = _encoding_on_disk(location)
        return previous, work.write(location, data, overwrite=args.overwrite, expected_sha256=args.expected_sha256)

    async with changes.begin(call, location) as change, validity.watching(location) as broken:
        previous, written = await change.run(write)
    conversion = _conversion(previous, data)
    output = FileWriteOutput(
        path=location.relative,
        bytes=len(data),
        created=written.created,
        previous_encoding=previous.name if previous and conversion else None,
        sha256=written.sha256,
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    return Reply(output, sentences(*broken, conversion, _warning(change)))


async def file_edit(call: Call, args: FileEditInput) -> Reply[FileEditOutput]:
    location = call.workspace.resolve(args.path, write=True)
    size = sum(len(_to_utf8(edit.new, "new")) for edit in args.edits)
    refuse_beyond(MOST_WRITTEN_BYTES, size, "The new text", "Make several smaller edits.")
    check = cancellation_check()
    stated = encodings.named(args.encoding)
    edits = [editing.as_meant(each) for each in args.edits]

    def edit(work: Transaction) -> tuple[editing.Edited, Written, str]:
        path, before = location.relative, work.read(location, args.expected_sha256)
        edited = editing.apply_edits(Document.parse(path, before, stated), edits, fuzzy=args.fuzzy, check=check)
        after, encoding = edited.document.to_bytes(), edited.document.encoding
        written = work.write(location, after)
        if stated or encoding.guessed:
            # The change's own diff would guess again.
            return edited, written, diffs.of_file(path, path, before, after, _MOST_DIFF_CHARACTERS, encoding)
        return edited, written, work.diff

    async with changes.begin(call, location) as change, validity.watching(location) as broken:
        edited, written, diff = await change.run(edit)
    output = FileEditOutput(
        path=location.relative,
        replacements=edited.replacements,
        match=edited.tolerance,
        diff=diffs.brief(diff),
        sha256=written.sha256,
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    if not diff:
        return Reply(output, "Nothing changed: the new text is the same as the old, line endings aside.")
    encoding = edited.document.encoding
    guesses = {location.relative: encoding.name} if encoding.guessed else {}
    return Reply(output, sentences(*broken, _warning(change), guess_notice(guesses)))


async def file_patch(call: Call, args: FilePatchInput) -> Reply[FilePatchOutput]:
    started = time.monotonic()
    size = len(_to_utf8(args.patch, "patch"))
    refuse_beyond(MOST_WRITTEN_BYTES, size, "The patch", "Split it by file.")
    cwd = call.workspace.folder(args.cwd)
    check = cancellation_check()
    stated = encodings.named(args.encoding)

    def prepare() -> list[plan.Target]:
        return plan.locate(call.workspace, cwd, patches.parse(args.patch))

    try:
        # A trip to a thread would let later calls draw their lock tickets first.
        targets = prepare() if size <= SMALL_BYTES else await in_thread(prepare)
        ends = dict.fromkeys(end for each in targets for end in (each.source, each.location))
        async with changes.begin(call, *ends) as change, validity.watching(*ends) as broken:
            outcomes, doubts = await change.run(lambda work: plan.apply(work, cwd, targets, stated, check))
    except ToolError as error:
        # Clients of a patch tool that ran `git apply` look for these.
        error.data.update(ok=False, exit_code=1, stderr=error.message)
        raise
    counts = Counter(outcome.action for outcome in outcomes)
    output = FilePatchOutput(
        files=[
            PatchedFile(
                path=each.location.relative, action=each.action, old_path=each.origin.relative if each.origin else None
            )
            for each in outcomes[:_MOST_LISTED_FILES]
        ],
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
        truncated=len(outcomes) > _MOST_LISTED_FILES,
        cwd=cwd.relative,
        duration_ms=round((time.monotonic() - started) * 1000),
        stdout=", ".join(f"{count} {action}" for action, count in counts.items()),
        stderr="",
        ok=True,
        exit_code=0,
        timed_out=False,
    )
    if not change.diff:
        return Reply(output, "The patch left every file as it was.")
    inexact = ""
    if doubts.inexact:
        inexact = f"In {', '.join(doubts.inexact[:5])}, a hunk matched only with white space or punctuation ignored."
    return Reply(output, sentences(*broken, _warning(change), inexact, guess_notice(doubts.guesses)))


async def file_delete(call: Call, args: FileDeleteInput) -> Reply[FileDeleteOutput]:
    location = call.workspace.resolve(args.path, follow=False, write=True)
    async with changes.begin(call, location) as change:
        deleted = await change.delete(location, recursive=args.recursive)
    output = FileDeleteOutput(
        path=location.relative,
        deleted=deleted.kind,
        trash_path=deleted.kept.relative if deleted.kept and change.undoable else None,
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    return Reply(output, _warning(change) if deleted.kept else "It was in the trash, and is now gone for good.")


async def file_move(call: Call, args: FileMoveInput) -> Reply[FileMoveOutput]:
    source = call.workspace.resolve(args.source_path, follow=False, write=True)
    destination = call.workspace.resolve(args.destination_path, follow=False, write=True)
    if args.destination_path.endswith("/") and source.absolute.is_file():
        raise ToolError("not_a_file", f"{args.destination_path} names a folder. Add the file's name.")
    imports = await plan_imports(call, source, destination) if args.update_imports else ImportPlan()
    async with changes.begin(call, source, destination, *(each.location for each in imports.files)) as change:
        for each in imports.files:
            await change.edit(each.location, each.edits, expected_sha256=each.sha256)
        displaced = await change.move(source, destination, overwrite=args.overwrite)
    output = FileMoveOutput(
        path=destination.relative,
        source_path=source.relative,
        updated=imports.paths_after(source, destination)[:_MOST_LISTED_FILES] if args.update_imports else None,
        trash_path=displaced.relative if displaced and change.undoable else None,
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    return Reply(output, sentences(_warning(change), *imports.remarks))


def _warning(change: changes.Change) -> str:
    return "" if change.undoable else "What was there is too large to keep in the trash, so this cannot be undone."


def _encoding_on_disk(location: Location) -> Encoding | None:
    """None unless a readable text file is there."""
    with suppress(ToolError, OSError):
        if disk.status(location):
            with location.reader() as file:
                return encodings.sniff(file)
    return None


def _conversion(previous: Encoding | None, data: bytes) -> str:
    """A sentence on the change of encoding that writing `data` makes. Empty if there is none."""
    if previous is None or not data:
        return ""
    current = encodings.detect(data)
    if current is None or current.name == previous.name or (current.guessed and previous.guessed):
        return ""
    was = f"{previous.name} (a guess)" if previous.guessed else previous.name
    return f"The file was in {was}, and is now in {current.name}. If that is not wanted, undo this and edit it instead."


def _to_utf8(text: str, name: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise ToolError("invalid_argument", f"`{name}` has a lone surrogate at character {error.start}.") from error


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise ToolError("invalid_argument", f"`content` is not valid base64: {error}.") from error

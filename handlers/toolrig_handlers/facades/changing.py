from toolrig import Call
from toolrig.engines.files.advice import NAME_THE_ENCODING, PASS_RECURSIVE, WRITE_AS_BASE64
from toolrig.text.advice import in_other_words
from toolrig_generated.models.common import Diagnostics
from toolrig_generated.models.facades import ApplyPatchInput, DeleteFileInput, EditInput, MoveFileInput, WriteFileInput
from toolrig_generated.models.files import FileDeleteInput, FileEditInput, FileMoveInput, FileWriteInput, TextEdit
from toolrig_generated.stubs import files
from toolrig_handlers.facades.wording import advising, lines
from toolrig_handlers.shared.advice import OLD_PARAMETER, OR_REPLACE_ALL


async def write_file(call: Call, args: WriteFileInput) -> str:
    reply = await files.file_write.reply(call, FileWriteInput(path=args.path, content=args.content))
    done = reply.output
    summary = f"{'Created' if done.created else 'Replaced'} {done.path} ({done.bytes} bytes)."
    return lines(summary, reply.message, _findings(done.diagnostics))


async def edit(call: Call, args: EditInput) -> str:
    return await _edit(call, args.path, [TextEdit(old=args.oldString, new=args.newString)], "oldString")


async def apply_patch(call: Call, args: ApplyPatchInput) -> str:
    edits = [TextEdit(old=patch.search, new=patch.replace) for patch in args.patches]
    return await _edit(call, args.path, edits, "search")


async def move_file(call: Call, args: MoveFileInput) -> str:
    reply = await files.file_move.reply(
        call, FileMoveInput(source_path=args.from_, destination_path=args.to, overwrite=True)
    )
    done = reply.output
    displaced = f" What was there is now at {done.trash_path}" if done.trash_path else ""
    return lines(f"Moved {done.source_path} to {done.path}.{displaced}", reply.message, _findings(done.diagnostics))


async def delete_file(call: Call, args: DeleteFileInput) -> str:
    with advising({PASS_RECURSIVE: "Delete those first, or remove it with bash."}):
        reply = await files.file_delete.reply(call, FileDeleteInput(path=args.path))
    done = reply.output
    way_back = f" move_file brings it back from {done.trash_path}" if done.trash_path else ""
    return lines(f"Deleted {done.path}.{way_back}", reply.message, _findings(done.diagnostics))


async def _edit(call: Call, path: str, edits: list[TextEdit], old_name: str) -> str:
    words = {OLD_PARAMETER: f"`{old_name}`", OR_REPLACE_ALL: "", WRITE_AS_BASE64: "Change it with bash."}
    words[NAME_THE_ENCODING] = "iconv, in bash, converts from the real one."
    with advising(words):
        reply = await files.file_edit.reply(call, FileEditInput(path=path, edits=edits, fuzzy=True))
    done = reply.output
    tolerance = "" if done.match == "exact" else f", with {done.match.replace('_', ' ')} ignored in the match"
    summary = f"Edited {done.path}{tolerance}." if done.diff else f"{done.path} is unchanged."
    return lines(summary, done.diff, in_other_words(reply.message, words), _findings(done.diagnostics))


def _findings(diagnostics: Diagnostics | None) -> str:
    if diagnostics is None:
        return ""
    found = [f"{item.path}:{item.line}:{item.column}: {item.severity}: {item.message}" for item in diagnostics.items]
    verdict = (len(found) or "none") if diagnostics.status == "fresh" else diagnostics.status
    old = f"Findings from before this change: {diagnostics.old}." if diagnostics.old else None
    return lines(f"Diagnostics: {verdict}.", *found, old, diagnostics.note)

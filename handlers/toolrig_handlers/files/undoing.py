from toolrig import Call, Reply
from toolrig.base.threads import in_thread
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.engines.files import diffs
from toolrig.engines.files.journal import ChangeRecord, Journal
from toolrig.jail.workspace import printable
from toolrig.text.paging import fit_items
from toolrig_generated.models.files import FileChange, FileUndoInput, FileUndoOutput
from toolrig_handlers.files.undo import newer_commands, undo
from toolrig_handlers.shared import net_diffs

_MOST_PATHS = 50


async def file_undo(call: Call, args: FileUndoInput) -> Reply[FileUndoOutput]:
    if args.action == "list":
        if args.change_id is None:
            return await call.store.read(_list_all, call)
        return Reply(await in_thread(_list_one, call, args.change_id))
    outcome = await undo(call, args.change_id, redo=args.action == "redo")
    paths = [printable(path) for path in outcome.paths[:_MOST_PATHS]]
    output = FileUndoOutput(change_id=outcome.change_id, paths=paths, diagnostics=outcome.diagnostics)
    return Reply(output, outcome.message)


def _list_all(call: Call) -> Reply[FileUndoOutput]:
    most = call.settings.trash_max_changes
    records = call.service(Journal).history(limit=most + 1)
    message = newer_commands(call, next((record for record in records if not record.undone), None))

    def page(listed: list[FileChange]) -> Reply[FileUndoOutput]:
        return Reply(FileUndoOutput(changes=listed, truncated=len(listed) < len(records)), message)

    return fit_items(page, map(_listed, records[:most]), call.fits)


def _list_one(call: Call, change_id: str) -> FileUndoOutput:
    journal, room = call.service(Journal), call.result_limit // 2
    record = journal.find(change_id)
    if record:
        listed, diff = _listed(record), journal.diff(change_id)
        # A restore leaves its diff to the history.
        if not diff and call.service(Checkpoints).history.find(change_id):
            diff = _from_the_history(call, change_id, room)[1]
    else:
        listed, diff = _from_the_history(call, change_id, room)
    diff = diffs.brief(diff, room)
    return FileUndoOutput(changes=[listed], diff=diff, truncated=diff.endswith(diffs.CUT_NOTICE))


def _from_the_history(call: Call, change_id: str, room: int) -> tuple[FileChange, str]:
    history = call.service(Checkpoints).history
    step = history.get(change_id)
    files = net_diffs.file_diffs(call.workspace, history.net([step.id]))
    diff = net_diffs.as_one_diff(call.workspace, history.contents, files, room)
    paths = [printable(path) for file in files for path in (file.old_path, file.path) if path]
    listed = FileChange(
        change_id=step.id,
        tool=step.tool,
        call_id=step.call_id,
        time=step.time,
        paths=paths[:_MOST_PATHS],
        path_count=len(paths),
        logical_session_id=step.logical_session_id,
        undone=step.undone,
        undoable=not (step.undone or step.pruned),
    )
    return listed, diff


def _listed(record: ChangeRecord) -> FileChange:
    return FileChange(
        change_id=record.id,
        tool=record.tool,
        call_id=record.call_id,
        time=record.time,
        paths=record.paths[:_MOST_PATHS],
        path_count=len(record.outcome),
        logical_session_id=record.logical_session_id,
        undone=record.undone,
        undoable=record.undoable,
    )

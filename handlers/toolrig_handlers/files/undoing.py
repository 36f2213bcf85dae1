from toolrig import Call, Reply
from toolrig.engines.files import diffs
from toolrig.engines.files.journal import ChangeRecord, Journal
from toolrig.text.paging import fit_items
from toolrig_generated.models.files import FileChange, FileUndoInput, FileUndoOutput
from toolrig_handlers.files.undo import undo

_MOST_PATHS = 50


async def file_undo(call: Call, args: FileUndoInput) -> Reply[FileUndoOutput]:
    if args.action == "list":
        if args.change_id is None:
            return Reply(await call.store.read(_list_all, call))
        return Reply(await call.store.read(_list_one, call, args.change_id))
    record, diagnostics = await undo(call, args.change_id)
    output = FileUndoOutput(change_id=record.id, paths=record.paths[:_MOST_PATHS], diagnostics=diagnostics)
    return Reply(output, f"Undid {record.tool}.")


def _list_all(call: Call) -> FileUndoOutput:
    most = call.settings.trash_max_changes
    records = call.service(Journal).history(limit=most + 1)

    def page(listed: list[FileChange]) -> FileUndoOutput:
        return FileUndoOutput(changes=listed, truncated=len(listed) < len(records))

    return fit_items(page, map(_listed, records[:most]), call.fits)


def _list_one(call: Call, change_id: str) -> FileUndoOutput:
    journal = call.service(Journal)
    diff = diffs.brief(journal.diff(change_id), call.result_limit // 2)
    return FileUndoOutput(
        changes=[_listed(journal.get(change_id))], diff=diff, truncated=diff.endswith(diffs.CUT_NOTICE)
    )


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

from datetime import date

from toolrig import Call, Reply, ToolError
from toolrig.text.advice import sentences
from toolrig.text.paging import fit_items
from toolrig_generated.models.memory import (
    ForgetMemoryInput,
    ForgetMemoryOutput,
    Memory,
    ReadMemoryInput,
    ReadMemoryOutput,
    WriteMemoryInput,
    WriteMemoryOutput,
)
from toolrig_handlers.memory.library import Memories
from toolrig_handlers.memory.markdown import Note
from toolrig_handlers.memory.search import Found


async def write_memory(call: Call, args: WriteMemoryInput) -> Reply[WriteMemoryOutput]:
    given = Note.tidied(args.text, args.category, args.tags or (), date.fromtimestamp(call.runtime.clock()).isoformat())
    if not given.text:
        raise ToolError("invalid_argument", "`text` is blank, so there is nothing to remember.")
    note = given.redacted()
    library = call.service(Memories)
    created = await library.write(args.scope, note)
    output = WriteMemoryOutput(memory=_shown(Found(args.scope, note)), created=created, path=library.path(args.scope))
    return Reply(output, "" if note == given else "A secret in it was redacted.")


async def read_memory(call: Call, args: ReadMemoryInput) -> Reply[ReadMemoryOutput]:
    recall = await call.service(Memories).recall((args.query or "").strip(), min(args.top_k, call.result_limit // 50))

    def page(memories: list[Memory]) -> Reply[ReadMemoryOutput]:
        output = ReadMemoryOutput(memories=memories, retrieval=recall.retrieval, model=recall.model, total=recall.total)
        if len(memories) == len(recall.found):
            return Reply(output, recall.remark)
        cut = f"Only the first {len(memories)} notes fit. Narrow the query to see others."
        return Reply(output, sentences(recall.remark, cut))

    return fit_items(page, map(_shown, recall.found), call.fits)


async def forget_memory(call: Call, args: ForgetMemoryInput) -> Reply[ForgetMemoryOutput]:
    if not args.query.strip():
        raise ToolError("invalid_argument", "`query` is blank. Give text from the notes to forget.")
    removed: list[Found] = []
    try:
        await call.service(Memories).forget(args.query.replace("\r\n", "\n"), removed)
    except ToolError as error:
        raise ToolError(error.code, error.message, removed=[_shown(found) for found in removed]) from error
    message = "" if removed else "No note contains exactly this text, in this letter case. Copy it from read_memory."
    return Reply(ForgetMemoryOutput(removed=[_shown(found) for found in removed], count=len(removed)), message)


def _shown(found: Found) -> Memory:
    note = found.note
    return Memory(
        text=note.text,
        category=note.category,
        tags=list(note.tags),
        scope=found.scope,
        date=note.date,
        score=None if found.score is None else round(found.score, 3),
    )

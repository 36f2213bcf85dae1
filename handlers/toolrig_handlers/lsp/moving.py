"""The edits that keep imports right when a file or a folder moves."""

import asyncio
from functools import partial

from toolrig import Location, ToolError, Workspace
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.presets import how_to_register
from toolrig_handlers.lsp.projects import missing_model
from toolrig_handlers.lsp.reach import locations_of
from toolrig_handlers.lsp.renaming import FileEdits, settled_edits
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source
from toolrig_handlers.lsp.survey import Survey
from toolrig_handlers.shared.moves import ImportEdits, ImportsWanted

_MOST_MOVED_FILES = 2_000


async def imports_wanted(event: ImportsWanted) -> None:
    try:
        await _plan(event)
    except ToolError as error:
        event.plan.failure = error
    event.plan.is_answered = True


async def _plan(event: ImportsWanted) -> None:
    pool, workspace = event.call.service(Pool), event.call.workspace
    moved = await asyncio.to_thread(_files_at, workspace, event.source)
    assigned = await pool.assign(moved)
    answered: set[Location] = set()
    for slot in dict.fromkeys(slot for slot, _ in assigned):
        own = [location for each, location in assigned if each is slot and location not in answered]
        files = await slot.ask(partial(_ask, event, own)) if own else None
        if files is None:
            continue
        answered.update(own)
        event.plan.files += [ImportEdits(source.location, edits, source.sha256) for source, edits in files]
        event.plan.remarks += [missing_model(own[0].absolute), *slot.caveats]
    if not answered:
        advice = "Leave out `update_imports`." if assigned else how_to_register(event.source.relative)
        raise ToolError(
            "no_language_server", f"No language server updates imports of {event.source.relative}. {advice}"
        )


def _files_at(workspace: Workspace, source: Location) -> list[Location]:
    if source.absolute.is_symlink():
        return []
    if not source.absolute.is_dir():
        return [source]
    files = Survey.take(source.absolute).files
    if len(files) > _MOST_MOVED_FILES:
        raise ToolError("too_large", f"Imports are updated for at most {_MOST_MOVED_FILES:,} moved files at once.")
    return locations_of(workspace, files, _MOST_MOVED_FILES)


async def _ask(event: ImportsWanted, moved: list[Location], server: LanguageServer) -> list[FileEdits] | None:
    """None if the server does not offer this."""
    filters = server.move_filters()
    if not filters:
        return None
    old, new = event.source.absolute, event.destination.absolute
    pairs = [(old, new)]
    if old.is_dir() and not any(each["pattern"].get("matches") == "folder" for each in filters):
        pairs = [(each.absolute, new / each.absolute.relative_to(old)) for each in moved]
    params = {"files": [{"oldUri": source.as_uri(), "newUri": target.as_uri()} for source, target in pairs]}
    workspace = event.call.workspace
    # TypeScript's servers know only the projects that have an open file.
    opened = [await Source.load(moved[0]), *await server.overlooked_uses(workspace, old.stem)]
    return await settled_edits(workspace, server, opened, partial(server.ask, "workspace/willRenameFiles", params))

"""From a server's answer to edits that are safe to make."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple

from toolrig import Location, ToolError, Workspace
from toolrig.engines.files import RangeEdit
from toolrig_generated.models.lsp import LspRenameInput
from toolrig_handlers.lsp.addressing import Candidates, first_answer, lines_of, locate, names_a_line
from toolrig_handlers.lsp.connection import RefusedError
from toolrig_handlers.lsp.projects import missing_model
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source, path_of, position_of


class FileEdits(NamedTuple):
    # The very text that the server computed the edits for.
    source: Source
    edits: list[RangeEdit]


class Rename(NamedTuple):
    old_name: str
    files: list[FileEdits]
    remark: str


async def plan(workspace: Workspace, server: LanguageServer, source: Source, args: LspRenameInput) -> Rename:
    candidates = await locate(server, source, args)
    # Unless it is asked this first, a server may rename the uses of a built-in.
    probe = partial(first_answer, server, "prepareRename" if server.vets_renames() else "rename", source)
    if not server.vets_renames():
        probe = partial(probe, newName=args.new_name)
    position, possible = await probe(candidates)
    files = []
    if possible:
        opened = [source, *await server.overlooked_uses(workspace, source.word_at(position))]
        request = partial(server.ask_about, "rename", source, position, newName=args.new_name)
        files = await settled_edits(workspace, server, opened, request)
    if not files:
        place = source.place(position)
        raise ToolError(
            "symbol_not_found",
            f"The server cannot rename what is at line {place.line}, column {place.column} of {place.path}. "
            "It may be a keyword or a library's symbol, or have that name already.",
        )
    own = [edit for each in files if each.source is source for edit in each.edits]
    others = [
        other
        for other in candidates.positions
        if other > position and not any(edit.start <= other <= edit.end for edit in own)
    ]
    if not names_a_line(args) and others:
        with suppress(RefusedError):
            namesake, possible = await probe(Candidates(others))
            if possible:
                raise ToolError(
                    "ambiguous_symbol",
                    f"Several symbols in {source.location.relative} have this name, at "
                    f"{lines_of([position, namesake])}. Give `position`.",
                )
    return Rename(source.name_at(position), files, missing_model(source.location.absolute))


async def settled_edits(
    workspace: Workspace, server: LanguageServer, opened: list[Source], request: Callable[[], Awaitable[Any]]
) -> list[FileEdits]:
    """Asks again until every file to be changed is open, as only then is it known which text the edits are for."""
    known: dict[Location, Source] = {}
    unseen = opened
    with ExitStack() as documents:
        while True:
            for source in unseen:
                known.setdefault(source.location, source)
            documents.enter_context(server.opened(*known.values()))
            edits = await asyncio.to_thread(_by_file, workspace, await request())
            unseen = [await Source.load(location) for location in edits if location not in known]
            if not unseen:
                return [FileEdits(known[each], edits[each]) for each in sorted(edits, key=lambda each: each.parts)]


def _by_file(workspace: Workspace, answer: Any) -> dict[Location, list[RangeEdit]]:
    if not answer:
        return {}
    documents = answer.get("documentChanges") or ()
    if any("kind" in document for document in documents):
        raise ToolError("language_server_failed", "This rename would also move files. Use file_move, then edit.")
    listed = [(each["textDocument"]["uri"], each["edits"]) for each in documents] or (
        answer.get("changes") or {}
    ).items()
    edits: dict[Location, list[RangeEdit]] = defaultdict(list)
    for uri, changes in listed:
        if (path := path_of(uri)) is None:
            raise ToolError("outside_workspace", f"Nothing was renamed: it would change {uri}, which is not a file.")
        try:
            location = workspace.resolve(path, write=True)
        except ToolError as error:
            raise ToolError(error.code, f"Nothing was renamed, as one of its files is closed: {error}") from error
        edits[location] += [
            RangeEdit(position_of(each["range"]["start"]), position_of(each["range"]["end"]), each["newText"])
            for each in changes
        ]
    # A file that is also reached through a link has each edit twice.
    return {location: list(dict.fromkeys(each)) for location, each in edits.items() if each}

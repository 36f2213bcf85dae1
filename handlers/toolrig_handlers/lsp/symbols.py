"""The symbols of a file, and of the workspace."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from toolrig import JsonObject, ToolError, Workspace
from toolrig.engines.files import Position
from toolrig_generated.models.lsp import CodeSymbol
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.slot import Slot
from toolrig_handlers.lsp.sources import Source, Sources, position_of

# The protocol numbers them from 1.
_KINDS = (
    *("file", "module", "namespace", "package", "class", "method", "property", "field", "constructor", "enum"),
    *("interface", "function", "variable", "constant", "string", "number", "boolean", "array", "object", "key"),
    *("null", "enum_member", "struct", "event", "operator", "type_parameter"),
)
_MOST_LEADING_SYMBOLS = 100
_MOST_LEADING_FILES = 50
_PROJECT_FILES = ("tsconfig.json", "jsconfig.json")
_MOST_PROJECTS = 20


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    kind: str
    container: str
    uri: str
    position: Position
    end: Position

    def is_called(self, dotted: str) -> bool:
        return f".{self.container}.{self.name}".endswith(f".{dotted}")

    def shown(self, sources: Sources) -> CodeSymbol:
        source = sources.get(self.uri)
        place = sources.place(
            self.uri, source.name_within(self.name, self.position, self.end) if source else self.position
        )
        name, container = (source.without_secrets(each) if source else each for each in (self.name, self.container))
        return CodeSymbol(
            name=name,
            kind=self.kind,
            container=container or None,
            path=place.path,
            line=place.line,
            column=place.column,
            text=place.text,
        )


async def outline(server: LanguageServer, source: Source) -> list[Symbol]:
    """The symbols of an open document, each at its name."""
    found = _flattened(await server.ask_about("documentSymbol", source) or (), source, "")
    return sorted(found, key=lambda symbol: symbol.position)


async def search_all(slots: Sequence[Slot], workspace: Workspace, query: str) -> tuple[list[Symbol], list[str]]:
    """What the servers find, and what must be said with it. It fails only if every server does."""
    found: list[Symbol] = []
    remarks, failures = [], []
    asked = slots[:_MOST_PROJECTS]
    for slot in asked:
        try:
            found += await slot.ask(partial(_search, workspace=workspace, query=query))
        except ToolError as error:
            failures.append(error)
            remarks.append(f"Left out: the files of {slot.registration.name}. {error.message}")
        remarks += slot.caveats
    if len(failures) == len(asked):
        raise failures[0]
    if len(asked) < len(slots):
        remarks.append(f"Only the outermost {len(asked)} of {len(slots)} projects were searched. Try file_grep.")
    return found, remarks


async def _search(server: LanguageServer, workspace: Workspace, query: str) -> list[Symbol]:
    files = list(await asyncio.to_thread(server.own_files))
    if not query:
        return await _leading(server, workspace, files)
    if not server.offers("workspaceSymbol"):
        return []
    # TypeScript's servers search only the projects that have an open file.
    chosen = await asyncio.to_thread(_one_per_project, server, files)
    anchors = [source async for source in _readable(workspace, chosen)]
    with server.opened(*anchors, *await server.overlooked_uses(workspace, query)):
        found = await server.ask("workspace/symbol", {"query": query}) or ()
    return [
        _symbol(raw, raw["location"]["uri"], raw["location"]["range"], "")
        for raw in found
        if "range" in raw["location"]
    ]


def ranked(found: Sequence[Symbol], query: str, sources: Sources) -> list[Symbol]:
    """Those in files that tools may read, in an order that is the same for each page."""
    places = {uri: sources.inside(uri) for uri in {symbol.uri for symbol in found}}
    kept = [symbol for symbol in dict.fromkeys(found) if places[symbol.uri]]
    wanted = query.lower()

    def rank(symbol: Symbol) -> tuple[object, ...]:
        name = symbol.name.lower()
        return symbol.name != query, not name.startswith(wanted), wanted not in name, name, symbol.uri, symbol.position

    return sorted(kept, key=rank) if query else kept


async def _leading(server: LanguageServer, workspace: Workspace, files: Sequence[str]) -> list[Symbol]:
    """Servers answer an empty query with nothing or with everything, so the shallowest files are outlined."""
    found: list[Symbol] = []
    async for source in _readable(workspace, files[:_MOST_LEADING_FILES] if server.offers("documentSymbol") else ()):
        with server.opened(source):
            found += [symbol for symbol in await outline(server, source) if not symbol.container]
        if len(found) >= _MOST_LEADING_SYMBOLS:
            break
    return found[:_MOST_LEADING_SYMBOLS]


async def _readable(workspace: Workspace, paths: Sequence[str]) -> AsyncIterator[Source]:
    for path in paths:
        with suppress(ToolError):
            yield await Source.load(workspace.resolve(path))


def _one_per_project(server: LanguageServer, files: Sequence[str]) -> list[str]:
    """A project's top folder often holds only its tools' settings, so a file further in is opened too."""
    folders = [os.path.dirname(path) for path in server.survey.files if os.path.basename(path) in _PROJECT_FILES]
    chosen = list(files[:1])
    for folder in folders[:_MOST_PROJECTS]:
        for prefix in (os.path.join(folder, ""), os.path.join(folder, "src", "")):
            chosen += islice((path for path in files if path.startswith(prefix)), 1)
    return list(dict.fromkeys([*chosen, *files[-1:]]))


def _flattened(symbols: Sequence[JsonObject], source: Source, container: str) -> Iterator[Symbol]:
    for raw in symbols:
        span = raw.get("selectionRange") or raw["location"]["range"]
        symbol = _symbol(raw, source.uri, span, container)
        yield replace(symbol, position=source.name_within(symbol.name, symbol.position, symbol.end))
        yield from _flattened(raw.get("children") or (), source, f"{container}.{raw['name']}".removeprefix("."))


def _symbol(raw: JsonObject, uri: str, span: JsonObject, container: str) -> Symbol:
    kind = _KINDS[raw["kind"] - 1] if 0 < raw["kind"] <= len(_KINDS) else "other"
    return Symbol(
        raw["name"],
        kind,
        raw.get("containerName") or container,
        uri,
        position_of(span["start"]),
        position_of(span["end"]),
    )

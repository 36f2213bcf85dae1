"""file_outline: what a file or a folder declares, in a small part of its size."""

import asyncio
import sys
from collections.abc import Iterator
from itertools import groupby, islice

from toolrig import Call, Location, Reply, ToolError
from toolrig.jail.workspace import printable
from toolrig.text.advice import sentences
from toolrig.text.excerpts import clip
from toolrig.text.paging import fit_items
from toolrig.text.secrets import redact
from toolrig_generated.models.search import FileOutlineInput, FileOutlineOutput
from toolrig_handlers.search.walking import Walk
from toolrig_handlers.shared.libraries import readable
from toolrig_handlers.shared.syntax.languages import language_of
from toolrig_handlers.shared.syntax.signatures import without_types
from toolrig_handlers.shared.syntax.symbols import Outline, Symbol

_FILE_DEPTH = 2
_FOLDER_DEPTH = 1
_LONGEST_LINE = 120
# An outline beyond both of these is given without its types, defaults and fields.
_SHARE_OF_SOURCE = 0.1
_ALWAYS_SMALL = 400


async def file_outline(call: Call, args: FileOutlineInput) -> Reply[FileOutlineOutput]:
    location = readable(call.runtime, args.path)
    if location.root == call.workspace.root:
        location = call.workspace.existing(args.path)
    walk = Walk(call, location, include_ignored=False)
    outliner = _Outliner(walk)
    if walk.is_one_file or location.root != call.workspace.root:
        lines = outliner.of_file(location, args.depth or _FILE_DEPTH)
    else:
        lines = outliner.of_folder(args.depth or _FOLDER_DEPTH)
    drawn: list[str] = []

    def draw() -> Iterator[str]:
        for line in islice(lines, min(args.offset, sys.maxsize), None):
            drawn.append(line)
            yield line

    def page(shown: list[str]) -> Reply[FileOutlineOutput]:
        next_offset = args.offset + len(shown) if len(shown) < len(drawn) else None
        notes = [walk.skipped.notice("unparsed", "too large", "unknown language", "unreadable", "denied")]
        if outliner.has_shortened:
            notes.append("Types, defaults and fields are left out of long outlines; file_read with `symbol` has them.")
        if next_offset:
            notes.insert(0, f"Cut. Pass `offset: {next_offset}` for more, or a smaller `depth`.")
        if not shown:
            notes.insert(0, "No symbols.")
        return Reply(FileOutlineOutput(outline="\n".join(shown), next_offset=next_offset), sentences(*notes))

    try:
        return await asyncio.to_thread(fit_items, page, draw(), call.fits)
    except TimeoutError:
        raise walk.deadline.error() from None
    finally:
        # A thread cannot be cancelled, but this one watches the deadline.
        walk.deadline.expire()


class _Outliner:
    """Its methods block, and give the outline's lines."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self.has_shortened = False

    def of_file(self, location: Location, depth: int) -> Iterator[str]:
        outline = Outline.read(location)
        if outline.errors:
            self._walk.skipped.add("unparsed", location.relative)
        lines = list(_lines(outline, depth, in_full=True))
        if len("\n".join(lines)) > max(len(outline.text) * _SHARE_OF_SOURCE, _ALWAYS_SMALL):
            shorter = list(_lines(outline, depth, in_full=False))
            self.has_shortened |= shorter != lines
            lines = shorter
        yield from lines

    def of_folder(self, depth: int) -> Iterator[str]:
        walk = self._walk
        for path in walk.files():
            walk.deadline.left()
            if not walk.allows(path):
                continue
            if not language_of(path):
                walk.skipped.add("unknown language", path)
                continue
            try:
                lines = list(self.of_file(Location(walk.start.root, tuple(path.split("/"))), depth))
            except ToolError as error:
                walk.skipped.add("too large" if error.code == "too_large" else "unreadable", path)
                continue
            yield printable(path)
            yield from (f" {line}" for line in lines)


def _lines(outline: Outline, depth: int, *, in_full: bool) -> Iterator[str]:
    symbols = [symbol for symbol in outline.symbols if symbol.depth <= depth]
    for (level, are_variables), run in groupby(symbols, key=lambda symbol: (symbol.depth, symbol.is_variable)):
        indent = " " * (level - 1)
        if are_variables:
            if in_full or level == 1:
                yield indent + _variables(list(run))
            continue
        for symbol in run:
            signature = symbol.signature(outline.text)
            if not in_full:
                signature = without_types(signature)
            yield f"{indent}{_span(symbol, symbol)} {clip(signature, _LONGEST_LINE)}"


def _variables(run: list[Symbol]) -> str:
    """Neighbours share a line, and their values are left out."""
    names = ", ".join(dict.fromkeys(symbol.name for symbol in run))
    return f"{_span(run[0], run[-1])} {clip(redact(names), _LONGEST_LINE)}"


def _span(first: Symbol, last: Symbol) -> str:
    if first.first_line == last.last_line:
        return str(first.first_line)
    return f"{first.first_line}-{last.last_line}"

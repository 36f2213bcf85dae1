"""Editing a file by the name of a symbol, instead of by quoting its text."""

import re
from typing import NamedTuple

from toolrig import ToolError
from toolrig.engines.files.document import Document, Splice
from toolrig_generated.models.files import Side
from toolrig_handlers.shared.syntax.symbols import Outline, Symbol

# In Rust `#[`, and in C `#define`, starts no comment.
_COMMENT = re.compile(r"\s*(?://|/\*|--|#(?!\[|define\b))")


class SymbolEdit(NamedTuple):
    name: str
    new: str
    # None puts `new` in the symbol's place.
    insert: Side | None


def symbol_splice(document: Document, edit: SymbolEdit) -> Splice:
    path, text, name, insert = document.path, document.text, edit.name, edit.insert
    outline = Outline.of(path, text)
    symbol = outline.find(name)
    if outline.is_doubtful(symbol):
        raise ToolError(
            "no_match", f"{path} does not parse at `{name}`, so its end is not known. Quote the text with `old`."
        )
    line_start = text.rfind("\n", 0, symbol.start) + 1
    indent = _indent_of(text[line_start : symbol.start])
    code = _indented(document.flatten(edit.new), indent)
    if insert is None:
        return _replacement(text, symbol, code.removeprefix(indent))
    if not code:
        raise ToolError("invalid_argument", "`new` is empty, so there is nothing to insert.")
    gap = _gap(outline, symbol)
    if insert == "before":
        return Splice(symbol.comment_start, symbol.comment_start, code.removeprefix(indent) + gap + indent)
    # A comment at the end of its last line stays with it.
    line_end = _line_end(text, symbol.end)
    rest = text[symbol.end : line_end]
    at = line_end if not rest.strip() or _COMMENT.match(rest) else symbol.end
    return Splice(at, at, gap + code)


def _replacement(text: str, symbol: Symbol, code: str) -> Splice:
    if code:
        # The comment above it stays, unless the new text brings its own.
        return Splice(symbol.comment_start if _COMMENT.match(code) else symbol.start, symbol.end, code)
    start, end = text.rfind("\n", 0, symbol.comment_start) + 1, _line_end(text, symbol.end)
    if text[start : symbol.comment_start].strip() or text[symbol.end : end].strip():
        return Splice(symbol.comment_start, symbol.end, "")
    # Its lines go, with the empty ones above it or, if there are none, below it.
    above = len(text[:start].rstrip("\n")) + 1
    if 1 < above < start:
        return Splice(above, min(end + 1, len(text)), "")
    return Splice(start, len(text) - len(text[end:].lstrip("\n")), "")


def _indented(new: str, indent: str) -> str:
    """Without empty lines at its ends, and shifted so that its first line has this indentation."""
    lines = re.sub(r"\A\s*\n", "", new.rstrip()).split("\n")
    own = _indent_of(lines[0])
    if own == indent:
        return "\n".join(lines)
    return "\n".join(indent + line[len(own) :] if line.strip() and line.startswith(own) else line for line in lines)


def _gap(outline: Outline, symbol: Symbol) -> str:
    """The line breaks to put between the symbol and a new neighbour."""
    if symbol.is_variable:
        return "\n"
    is_python = outline.path.endswith((".py", ".pyi"))
    return "\n\n\n" if is_python and symbol.depth == 1 else "\n\n"


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _line_end(text: str, offset: int) -> int:
    found = text.find("\n", offset)
    return found if found >= 0 else len(text)

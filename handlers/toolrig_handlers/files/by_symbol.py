"""Editing a file by the name of a symbol, instead of by quoting its text."""

import re
from dataclasses import replace
from typing import NamedTuple

from toolrig import ToolError
from toolrig.engines.files.document import Document, Splice
from toolrig_generated.models.files import Side
from toolrig_handlers.shared.syntax.languages import Language, require_language
from toolrig_handlers.shared.syntax.symbols import Outline, Symbol

# Elsewhere `#` starts a directive, an attribute or a private name.
_HASH_COMMENTS = frozenset({"python", "ruby", "bash", "php"})
_STRINGS = frozenset(
    {"string", "template_string", "string_literal", "raw_string_literal", "verbatim_string_literal", "heredoc_body"}
)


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
    if symbol.is_one_of_several:
        raise ToolError("no_match", f"One statement declares `{name}` and other names. Quote the text with `old`.")
    language = require_language(path)
    line_start = text.rfind("\n", 0, symbol.start) + 1
    indent = _indent_of(text[line_start : symbol.start])
    code = _indented(document.flatten(edit.new), indent, language)
    # A member of an object literal takes its comma with it, and its neighbour or replacement needs one.
    if text.startswith(",", symbol.end):
        symbol = replace(symbol, end=symbol.end + 1)
        if code.endswith("}"):
            code += ","
    if insert is None:
        return _replacement(text, symbol, code.removeprefix(indent), language)
    if not code:
        raise ToolError("invalid_argument", "`new` is empty, so there is nothing to insert.")
    gap = _gap(outline, symbol)
    if insert == "before":
        return Splice(symbol.comment_start, symbol.comment_start, code.removeprefix(indent) + gap + indent)
    # A comment at the end of its last line stays with it.
    line_end = _line_end(text, symbol.end)
    rest = text[symbol.end : line_end]
    at = line_end if not rest.strip() or _starts_with_comment(rest, language) else symbol.end
    return Splice(at, at, gap + code)


def _replacement(text: str, symbol: Symbol, code: str, language: Language) -> Splice:
    if code:
        # The comment above it stays, unless the new text brings its own.
        return Splice(symbol.comment_start if _starts_with_comment(code, language) else symbol.start, symbol.end, code)
    start, end = text.rfind("\n", 0, symbol.comment_start) + 1, _line_end(text, symbol.end)
    if text[start : symbol.comment_start].strip() or text[symbol.end : end].strip():
        return Splice(symbol.comment_start, symbol.end, "")
    # Its lines go, with the empty ones above it or, if there are none, below it.
    above = len(text[:start].rstrip("\n")) + 1
    if 1 < above < start:
        return Splice(above, min(end + 1, len(text)), "")
    return Splice(start, len(text) - len(text[end:].lstrip("\n")), "")


def _indented(new: str, indent: str, language: Language) -> str:
    """Without empty lines at its ends, and shifted so that its first line has this indentation."""
    lines = re.sub(r"\A\s*\n", "", new.rstrip()).split("\n")
    own = _indent_of(lines[0])
    if own == indent:
        return "\n".join(lines)
    in_strings = _lines_inside_strings("\n".join(lines), language)
    for number, line in enumerate(lines):
        if line.strip() and line.startswith(own) and number not in in_strings:
            lines[number] = indent + line[len(own) :]
    return "\n".join(lines)


def _lines_inside_strings(code: str, language: Language) -> set[int]:
    """From 0. Shifting these would change a value. A docstring is not counted."""
    numbers: set[int] = set()
    for node in language.parse(code).find_all(regex=r"\n"):
        parent = node.parent()
        is_docstring = parent is not None and parent.kind() == "expression_statement"
        if node.kind() in _STRINGS and not is_docstring:
            numbers.update(range(node.range().start.line + 1, node.range().end.line + 1))
    return numbers


def _starts_with_comment(code: str, language: Language) -> bool:
    code = code.lstrip()
    if code.startswith("#"):
        return language.name in _HASH_COMMENTS and not code.startswith("#[")
    return code.startswith(("//", "/*", "--"))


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

"""The files that a change may break, found in their text: the protocol has no request for that.

Everything here blocks. Taking a file too many does no harm, as only its server's findings are reported.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from toolrig import ToolError
from toolrig_handlers.lsp.sources import Source
from toolrig_handlers.lsp.survey import Stamp
from toolrig_handlers.shared.syntax.languages import LARGEST_PARSED_BYTES
from toolrig_handlers.shared.syntax.symbols import Outline

_IMPORT = re.compile(
    rb"""
      ^[ \t]* (?:from|import|using|(?:pub\S*[ ])?(?:use|mod)|\#[ \t]*include) \b
        (?: [^\n({]* (?: \( [^)]{0,4000} \) | (?<=::)\{ [^}]{0,4000} \} ) )? [^\n]*
    | \b (?:from|import|require) [ (]* ["'] [^"'\n]+
    """,
    re.MULTILINE | re.VERBOSE,
)
_WORD = re.compile(r"[\w-]+")
_OWN_FOLDER = re.compile(r"""from\s+\.+\s|["']\.[./]*(?:["']|$)""")
_EXPORT_FROM = re.compile(rb"^(?:export (?:type )?(?:\*|\{[^}]{0,4000}\}\s*from)|pub use )", re.MULTILINE)
# Noted among a file's words if it imports `.` or `..`, and if it exports what it imports.
_DOT = "."
_STAR = "*"
# Files that are imported by their folder's name.
_FOLDER_FILES = frozenset({"__init__", "index", "mod", "lib"})
_HEADERS = (".h", ".hh", ".hpp")


class Imports:
    """The words in each file's imports. A file is read again only once it has changed."""

    def __init__(self) -> None:
        self._words: dict[str, tuple[Stamp, frozenset[str]]] = {}

    def words_of(self, path: str, stamp: Stamp) -> frozenset[str]:
        known = self._words.get(path)
        if known is None or known[0] != stamp:
            data = _bytes_of(path)
            text = b"\n".join(_IMPORT.findall(data)).decode(errors="replace")
            words = set(_WORD.findall(text))
            if _OWN_FOLDER.search(text):
                words.add(_DOT)
            if _EXPORT_FROM.search(data):
                words.add(_STAR)
            known = self._words[path] = stamp, frozenset(words)
        return known[1]


def importers(changed: Sequence[str], words: dict[str, frozenset[str]]) -> list[str]:
    """The files that import a changed one, themselves or through a file that passes its names on."""
    found: dict[str, None] = {}
    exporters = list(changed)
    while exporters:
        users = [path for path in _direct_importers(exporters, words) if path not in found]
        found |= dict.fromkeys(users)
        exporters = [path for path in users if _passes_names_on(path, words[path])]
    return list(found)


def redeclared_names(before: Source, after: Source) -> set[str]:
    """The symbols whose signature has changed or which are gone. A file may use one without importing its file."""
    with suppress(ToolError):
        old, new = (_signatures(source) for source in (before, after))
        return {_name_in_calls(dotted) for dotted, _ in old - new}
    return set()


def mentioning(names: Collection[str], files: Iterable[str]) -> list[str]:
    if not names:
        return []
    pattern = re.compile(whole_words(names).encode())
    spellings = [name.encode() for name in names]
    found = []
    for path in files:
        data = _bytes_of(path)
        if any(spelling in data for spelling in spellings) and pattern.search(data):
            found.append(path)
    return found


def whole_words(names: Iterable[str]) -> str:
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"


def _direct_importers(exporters: list[str], words: dict[str, frozenset[str]]) -> list[str]:
    """Those nearest to the first exporter come first."""
    names, go_packages, folders = set(), set(), []
    for path in exporters:
        folder = os.path.dirname(path)
        names.add(_stem(path))
        if path.endswith(".go"):
            go_packages.add(folder)
        if path.endswith(".go") or _stem(path) in _FOLDER_FILES:
            names.add(os.path.basename(folder))
            folders.append(os.path.join(folder, ""))
    inside = tuple(folders)
    found = [
        path
        for path, imported in words.items()
        if not names.isdisjoint(imported)
        or (go_packages and os.path.dirname(path) in go_packages)
        or (_DOT in imported and path.startswith(inside))
    ]
    return sorted(found, key=lambda path: -len(os.path.commonpath([path, exporters[0]])))


def _passes_names_on(path: str, words: frozenset[str]) -> bool:
    return _STAR in words or _stem(path) in _FOLDER_FILES or path.endswith(_HEADERS)


def _signatures(source: Source) -> set[tuple[str, str]]:
    outline = Outline.of(source.location.relative, source.text)
    return {(symbol.dotted, symbol.raw_signature(source.text)) for symbol in outline.symbols}


def _name_in_calls(dotted: str) -> str:
    *outer, name = dotted.split(".")
    if outer and (name == "constructor" or name.startswith("__")):
        return outer[-1]
    return name


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _bytes_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            # Without its NULs, UTF-16 reads as ASCII.
            data = file.read(LARGEST_PARSED_BYTES).replace(b"\0", b"")
    except OSError:
        return b""
    return data.lstrip(b"\xef\xbb\xbf\xff\xfe")

"""A file's text for searching: decoded as reads decode it, in blocks of whole lines, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.jail.workspace import Location, printable
from toolrig_handlers.search.walking import Walk

_LONGEST_LINE = 32_000_000


class NotSearchableError(Exception):
    """The file turned out to be binary or unreadable. The walk has a note of it."""


@dataclass(frozen=True, slots=True)
class Block:
    """The lines to search are `text[start:end]`. The rest is their neighbours, for context and for redaction."""

    text: str
    start: int
    end: int
    first_line: int


def blocks(walk: Walk, path: str, *, keep_returns: bool = False) -> Iterator[Block]:
    """Every line ends in a bare line feed, unless the carriage returns are kept."""
    pieces = _whole_lines(walk, path)
    if not keep_returns:
        pieces = (piece.replace("\r\n", "\n") if "\r" in piece else piece for piece in pieces)
    before, current, line = "", next(pieces, ""), 1
    while current:
        after = next(pieces, "")
        yield Block(before + current + after, len(before), len(before) + len(current), line)
        line += current.count("\n") if after else 0
        before, current = current, after


def _whole_lines(walk: Walk, path: str) -> Iterator[str]:
    unfinished = ""
    for chunk in _chunks(walk, path):
        if len(unfinished) > _LONGEST_LINE:
            walk.skipped.add("partly read", path)
            chunk = chunk[chunk.index("\n") :] if "\n" in chunk else ""
        if cut := chunk.rfind("\n") + 1:
            yield unfinished + chunk[:cut]
            unfinished = ""
        unfinished += chunk[cut:]
    if unfinished:
        yield unfinished + "\n"


def _chunks(walk: Walk, path: str) -> Iterator[str]:
    try:
        with Location(walk.start.root, tuple(path.split("/"))).reader() as file:
            encoding = _encoding_of(walk, path, file)
            if walk.is_one_file and not encoding:
                raise _binary(walk, path)
            # In a folder the engines must agree. Ripgrep decodes only marked UTF-16, and knows binary only by a NUL.
            if not (walk.is_one_file or walk.encoding) and encoding and encoding.width > 1 and len(encoding.bom) != 2:
                raise _binary(walk, path)
            if not encoding and b"\0" in file.read(encodings.HEAD_BYTES):
                raise _binary(walk, path)
            encoding = encoding or encodings.WINDOWS_1252
            file.seek(len(encoding.bom))
            for chunk in encoding.chunks(file):
                walk.deadline.left()
                yield chunk.replace("\r", "\r\n") if encoding.line_end == "\r" else chunk
    except TimeoutError:
        raise
    except (ToolError, OSError) as error:
        if walk.is_one_file:
            raise
        walk.skipped.add("unreadable", path)
        raise NotSearchableError from error


def _encoding_of(walk: Walk, path: str, file: BinaryIO) -> encodings.Encoding | None:
    """A folder holds files of all kinds, so there the caller's encoding only takes the place of a guess."""
    encoding = encodings.sniff(file, walk.encoding if walk.is_one_file else None)
    if not encoding or not encoding.guessed:
        return encoding
    if walk.encoding and walk.encoding.width == encoding.width:
        return encodings.sniff(file, walk.encoding)
    walk.guesses[printable(path)] = encoding.name
    return encoding


def _binary(walk: Walk, path: str) -> NotSearchableError:
    walk.skipped.add("binary", path)
    return NotSearchableError()

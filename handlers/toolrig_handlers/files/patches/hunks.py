"""Placing a file's hunks and applying them. Lines that a hunk does not add are copied from the file, byte for byte."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.engines.files.document import Document
from toolrig.engines.files.encodings import split_lines
from toolrig.engines.files.lines import LineIndex, ending_of, without_ending
from toolrig.engines.files.redaction import excerpt
from toolrig.text.secrets import MARKER
from toolrig_handlers.files.nearest import describe, find_nearest
from toolrig_handlers.files.patches.model import FilePatch, Hunk

_BOM = "\ufeff"


def apply_hunks(document: Document, patch: FilePatch) -> Document:
    # Git takes such a file for one line, and its diffs hold the carriage returns. Others quote lines as a read shows.
    if document.ends_lines_with_cr and not any("\r" in line for hunk in patch.hunks for line in hunk.lines):
        with_feeds = apply_hunks(replace(document, source=document.source.replace("\r", "\n")), patch)
        return replace(with_feeds, source=with_feeds.source.replace("\n", "\r"))
    if document.encoding.name == "utf-8-sig" and any(line[1:2] == _BOM for hunk in patch.hunks for line in hunk.lines):
        # Git takes the mark for a part of the first line.
        document = replace(document, encoding=encodings.UTF_8, source=_BOM + document.source)
    source = split_lines(document.source)
    patched: list[str] = []
    done = 0
    for start, number, hunk in sorted(_Placer(document, patch).placed(), key=lambda place: place[:2]):
        if start < done:
            raise ToolError("invalid_patch", f"Hunk {number} of {document.path} overlaps another. Nothing was written.")
        patched += source[done:start]
        patched += _new_lines(document, source, start, hunk, patch.exact_endings)
        done = start + len(hunk.side("-"))
    patched += source[done:]
    usual = (ending_of(source[-2]) if len(source) > 1 else "") or "\n"
    whole = [line if line.endswith("\n") else line + usual for line in patched[:-1]]
    says_how_it_ends = any(not line.endswith("\n") for hunk in patch.hunks for line in hunk.lines)
    keep_unfinished = source and not source[-1].endswith("\n") and not says_how_it_ends
    last = [without_ending(line) if keep_unfinished else line for line in patched[-1:]]
    return replace(document, source="".join(whole + last))


def _new_lines(document: Document, source: list[str], start: int, hunk: Hunk, exact_endings: bool) -> Iterator[str]:
    old = hunk.side("-")
    # A diff that has the old endings right is believed about the new ones. That is how it can convert them.
    endings = list(map(ending_of, old))
    has_them_right = endings == list(map(ending_of, source[start : start + len(old)]))
    verbatim = not source or (exact_endings and has_them_right and (any(endings) or len(old) == len(source)))
    nearby = [*source[max(start - 1, 0) : start], *source[start : start + 1], *source[-2:]]
    ending = next(filter(None, map(ending_of, nearby)), "\n")
    removed: deque[str] = deque()
    for line in hunk.lines:
        if line[0] == "+":
            # The first added line ends like the first removed one, and so on.
            ending = (removed.popleft() if removed else "") or ending
            text = line[1:]
            is_literal = verbatim or not ending_of(text) or (exact_endings and has_them_right and text.endswith("\r\n"))
            yield document.storable(text if is_literal else without_ending(text) + ending)
            continue
        ending = ending_of(source[start]) or ending
        if line[0] == " ":
            removed.clear()
            yield source[start]
        else:
            removed.append(ending)
        start += 1


class _Placer:
    def __init__(self, document: Document, patch: FilePatch) -> None:
        self._document = document
        self._hunks = patch.hunks
        self._shown = document.encoding.shown(document.source)
        self._index = _index_of(self._shown)

    def placed(self) -> Iterator[tuple[int, int, Hunk]]:
        after = drift = 0
        for number, hunk in enumerate(self._hunks, 1):
            old = list(map(without_ending, hunk.side("-")))
            subject = f"Hunk {number} of {self._document.path}"
            expected = None if hunk.position is None else hunk.position + drift
            start = self._place(hunk, old, subject, after, expected) if old else self._gap(hunk, subject, expected)
            yield start, number, hunk
            after = start + len(old)
            drift = drift if hunk.position is None else start - hunk.position

    def _gap(self, hunk: Hunk, subject: str, expected: int | None) -> int:
        length = len(self._index.lines)
        if hunk.at_end or not length:
            return length
        if expected is not None and 0 <= expected <= length:
            return expected
        if len(anchors := self._anchors(hunk)) == 1:
            return anchors[0] + 1
        raise ToolError(
            "no_match", f"{subject} quotes no line of the file, so it has no place there. Nothing was written."
        )

    def _place(self, hunk: Hunk, old: list[str], subject: str, after: int, expected: int | None) -> int:
        if hunk.at_end:
            expected = len(self._index.lines) - len(old)
        if expected is not None and expected >= 0 and self._index.lines[expected : expected + len(old)] == old:
            return expected
        found = self._matches(self._index, old, after, expected)
        if not found and any(MARKER in line for line in old):
            found = self._matches(_index_of(excerpt(self._shown, 0, len(self._shown))), old, after, expected)
        if hunk.at_end:
            found = [start for start in found if start == expected]
        if len(found) > 1 and len(anchors := self._anchors(hunk)) == 1:
            found = list(islice(self._index.find(old, max(anchors[0], after)), 1)) or found
        if len(found) > 1:
            lines = [start + 1 for start in found]
            raise ToolError(
                "ambiguous_match",
                f"{subject} matches more than once, at lines {', '.join(map(str, lines))}. Nothing was written. "
                "Quote more lines around it.",
                lines=lines,
            )
        if not found:
            near = find_nearest(self._document.text, "\n".join(old) + "\n")
            where = " the end of the file" if hunk.at_end else ""
            message = f"{subject} does not match{where}. Nothing was written. {describe(near)}"
            raise ToolError("no_match", message, nearest=asdict(near) if near else None)
        return found[0]

    @staticmethod
    def _matches(index: LineIndex, old: list[str], after: int, expected: int | None) -> list[int]:
        """Those after the hunk before, if there are any. With a line number to go by, only the nearest."""
        start = after if next(index.find(old, after), None) is not None else 0
        if expected is None:
            return list(islice(index.find(old, start), 10))
        below, above = index.find_last(old, start, expected), next(index.find(old, max(expected, start)), None)
        distances = {place: abs(place - expected) for place in (below, above) if place is not None}
        return [place for place, distance in distances.items() if distance == min(distances.values())]

    def _anchors(self, hunk: Hunk) -> list[int]:
        """The lines that the last anchor may mean. Each anchor after the first is the next such line down."""
        places: list[int] = []
        for depth, anchor in enumerate(hunk.anchors):
            found = [number for number, line in enumerate(self._index.lines) if line.lstrip().startswith(anchor)]
            # `class Job` means that line, and not `class JobQueue` as well.
            found = [number for number in found if _is_whole(self._index.lines[number], anchor)] or found
            following = {bisect_right(found, place) for place in places} - {len(found)}
            places = [found[index] for index in sorted(following)] if depth else found
            if not places:
                break
        return places


def _is_whole(line: str, anchor: str) -> bool:
    return not re.match(r"\w\w", line.lstrip()[len(anchor) - 1 :])


def _index_of(text: str) -> LineIndex:
    return LineIndex(text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else [])

"""Finding the place of each of a file's hunks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice

from toolrig.base.errors import ToolError
from toolrig.engines.files.document import Document
from toolrig.engines.files.lines import LineIndex, Lines, may_hold, without_ending
from toolrig.engines.files.redaction import excerpt
from toolrig.text.secrets import MARKER
from toolrig_handlers.files.indentation import refit
from toolrig_handlers.files.nearest import describe, find_nearest
from toolrig_handlers.files.patches.model import FilePatch, Hunk

_FEW_HUNKS = 8
_PLAIN_PUNCTUATION = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}


class Placer:
    def __init__(self, document: Document, source: Lines, patch: FilePatch) -> None:
        self._document = document
        self._patch = patch
        shown = document.encoding.shown(source.text)
        self._lines = source if shown is source.text else Lines(shown)
        self._index = LineIndex(self._lines, without_ending)
        # Whether a hunk was placed only with white space or punctuation ignored.
        self.was_lenient = False

    def placed(self, first_number: int) -> Iterator[tuple[int, int, Hunk]]:
        """For each hunk: the index of its first old line, its number, and the hunk as it fits there."""
        after = drift = 0
        for number, hunk in enumerate(self._patch.hunks, first_number):
            subject = f"Hunk {number} of {self._document.path}"
            expected = None if hunk.position is None else hunk.position + drift
            if hunk.side("-"):
                start, hunk = self._place(hunk, subject, after, expected)
            else:
                start = self._gap(hunk, subject, expected)
            yield start, number, hunk
            after = start + len(hunk.side("-"))
            drift = drift if hunk.position is None else start - hunk.position

    def _gap(self, hunk: Hunk, subject: str, expected: int | None) -> int:
        length = len(self._lines)
        if hunk.at_end or not length:
            return length
        if expected is not None and 0 <= expected <= length:
            return expected
        if len(anchors := self._anchors(hunk)) == 1:
            return anchors[0] + 1
        if self._patch.lenient and not hunk.anchors:
            return length
        raise ToolError(
            "no_match", f"{subject} quotes no line of the file, so it has no place there. Nothing was written."
        )

    def _place(self, hunk: Hunk, subject: str, after: int, expected: int | None) -> tuple[int, Hunk]:
        for index, reading in self._strictest_first(hunk):
            found = self._candidates(index, reading, after, expected)
            if len(found) > 1:
                lines = [start + 1 for start in found]
                raise ToolError(
                    "ambiguous_match",
                    f"{subject} matches more than once, at lines {', '.join(map(str, lines))}. Nothing was written. "
                    "Quote more lines around it.",
                    lines=lines,
                )
            if found and self._patch.lenient and index in self._lenient_indexes:
                self.was_lenient = True
                return found[0], self._reindented(reading, found[0])
            if found:
                return found[0], reading
        near = find_nearest(self._document.text, "\n".join(map(without_ending, hunk.side("-"))) + "\n")
        where = " the end of the file" if hunk.at_end else ""
        message = f"{subject} does not match{where}. Nothing was written. {describe(near)}"
        raise ToolError("no_match", message, nearest=asdict(near) if near else None)

    def _strictest_first(self, hunk: Hunk) -> Iterator[tuple[LineIndex, Hunk]]:
        """Ways to compare lines, each with the hunk to look for."""
        old, text = hunk.side("-"), self._lines.text
        # Indexing a huge file takes seconds, which a plain miss need not wait for.
        is_possible = len(self._patch.hunks) > _FEW_HUNKS or may_hold(text, old)
        if is_possible:
            yield self._index, hunk
        if any(MARKER in line for line in old):
            yield self._redacted_index, hunk
        if not self._patch.lenient:
            return
        readings = [hunk]
        # A blank last line of context often stands for the file's final line feed.
        if hunk.lines[-1] == " \n" and len(old) > 1:
            readings.append(replace(hunk, lines=hunk.lines[:-1]))
            yield self._index, readings[-1]
        if is_possible or not (text.isascii() and "".join(old).isascii()):
            yield from ((index, reading) for index in self._lenient_indexes for reading in readings)

    def _candidates(self, index: LineIndex, hunk: Hunk, after: int, expected: int | None) -> list[int]:
        old = hunk.side("-")
        if hunk.at_end:
            expected = len(self._lines) - len(old)
        if expected is not None and index.is_at(old, expected):
            return [expected]
        if hunk.at_end:
            return []
        found = self._matches(index, old, after, expected)
        if len(found) > 1 and len(anchors := self._anchors(hunk)) == 1:
            return list(islice(index.find(old, max(anchors[0], after)), 1)) or found
        return found

    def _reindented(self, hunk: Hunk, start: int) -> Hunk:
        """The hunk with its added lines at the depth that the file has."""
        old, new = ([without_ending(line) for line in hunk.side(sign)] for sign in "-+")
        found = [without_ending(line) for line in self._lines.between(start, start + len(old))]
        if not "".join(old).strip():
            return hunk
        fitted = iter(refit(old, found, new))
        lines = [line if line[0] == "-" else f"{line[0]}{next(fitted)}\n" for line in hunk.lines]
        return replace(hunk, lines=lines)

    @cached_property
    def _lenient_indexes(self) -> list[LineIndex]:
        return [LineIndex(self._lines, key) for key in (str.rstrip, _plainest)]

    @cached_property
    def _redacted_index(self) -> LineIndex:
        return LineIndex(Lines(excerpt(self._lines.text, 0, len(self._lines.text))), without_ending)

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
            found = list(self._lines_that_start_with(anchor))
            # `class Job` means that line, and not `class JobQueue` as well.
            found = [number for number in found if _is_whole(self._lines[number], anchor)] or found
            following = {bisect_right(found, place) for place in places} - {len(found)}
            places = [found[index] for index in sorted(following)] if depth else found
            if not places:
                break
        return places

    def _lines_that_start_with(self, anchor: str) -> Iterator[int]:
        lines = self._lines
        at = lines.text.find(anchor)
        while at >= 0:
            number = bisect_right(lines.starts, at) - 1
            if lines[number].lstrip().startswith(anchor):
                yield number
            at = lines.text.find(anchor, lines.starts[number + 1])


def _is_whole(line: str, anchor: str) -> bool:
    return not re.match(r"\w\w", line.lstrip()[len(anchor) - 1 :])


def _plainest(line: str) -> str:
    return line.translate(_PLAIN_PUNCTUATION).strip()

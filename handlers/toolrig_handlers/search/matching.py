"""From candidate files to the matches that a result shows: checked, clipped and redacted."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from toolrig.engines.files.redaction import excerpt
from toolrig.jail.workspace import printable
from toolrig.text.secrets import LONGEST_SECRET, may_be_inside_key, redact
from toolrig_generated.models.search import GrepMatch
from toolrig_handlers.search.patterns import Query
from toolrig_handlers.search.reading import Block, NotSearchableError, blocks
from toolrig_handlers.search.ripgrep import Candidate
from toolrig_handlers.search.walking import Walk

_SHOWN_CHARACTERS = 400
_SHOWN_BEFORE_MATCH = 100


@dataclass(frozen=True, slots=True)
class Matcher:
    walk: Walk
    query: Query
    context: int
    # More than this many lines of one file can be of no use.
    most: int

    def counts(self, candidates: Iterable[Candidate], most: int | None) -> Iterator[tuple[str, int]]:
        """Each file that matches, with the number of its lines that do, up to `most`."""
        for candidate in searchable(self.walk, candidates):
            lines = (line for line in self._lines_to_try(candidate) if self._first_match(line) is not None)
            with suppress(NotSearchableError):
                if count := sum(1 for _ in islice(lines, most)):
                    yield printable(candidate.path), count

    def matches(self, candidates: Iterable[Candidate]) -> Iterator[GrepMatch]:
        for candidate in searchable(self.walk, candidates):
            lines = None if self.context else candidate.lines()
            if lines is None or any(may_be_inside_key(text) for _, text in lines):
                yield from self._in_file(candidate.path)
            else:
                yield from self._in_lines(printable(candidate.path), lines)

    def _lines_to_try(self, candidate: Candidate) -> Iterator[str]:
        if (reported := candidate.lines()) is not None:
            yield from (text if self.query.wants_returns else text.removesuffix("\r") for _, text in reported)
            return
        for block in blocks(self.walk, candidate.path, keep_returns=self.query.wants_returns):
            yield from (block.text[start:end] for start, end in self._promising_lines(block))

    def _in_lines(self, path: str, lines: list[tuple[int, str]]) -> Iterator[GrepMatch]:
        for number, text in lines:
            line = text if self.query.wants_returns else text.removesuffix("\r")
            if (at := self._first_match(line)) is not None:
                yield GrepMatch(path=path, line=number, column=at + 1, text=_shown(line, 0, len(line), at))

    def _in_file(self, path: str) -> list[GrepMatch]:
        found = (
            match
            for block in blocks(self.walk, path, keep_returns=self.query.wants_returns)
            for match in self._in_block(printable(path), block)
        )
        try:
            return list(islice(found, min(self.most, sys.maxsize)))
        except NotSearchableError:
            return []

    def _in_block(self, path: str, block: Block) -> Iterator[GrepMatch]:
        text, number, counted_to = block.text, block.first_line, block.start
        for start, end in self._promising_lines(block):
            if (at := self._first_match(text[start:end])) is None:
                continue
            number += text.count("\n", counted_to, start)
            counted_to = start
            match = GrepMatch(path=path, line=number, column=at + 1, text=_shown(text, start, end, at))
            add_context(match, text, start, end, self.context)
            yield match

    def _promising_lines(self, block: Block) -> Iterator[tuple[int, int]]:
        text, start = block.text, block.start
        while start < block.end:
            if (at := self._next_promise(text, start, block.end - 1)) < 0:
                return
            start = max(text.rfind("\n", start, at) + 1, start)
            end = text.index("\n", start)
            yield start, end
            start = end + 1

    def _next_promise(self, text: str, start: int, end: int) -> int:
        """A place in the next line that may match, or -1."""
        if self.query.essential:
            return text.find(self.query.essential, start, end)
        if not self.query.searches_blocks:
            return start
        found = self.query.expression.search(text, start, end, concurrent=True, timeout=self.walk.deadline.left())
        return found.start() if found else -1

    def _first_match(self, line: str) -> int | None:
        found = self.query.expression.search(line, concurrent=True, timeout=self.walk.deadline.left())
        return found.start() if found else None


def searchable(walk: Walk, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    for candidate in candidates:
        walk.deadline.left()
        if candidate.is_binary:
            walk.skipped.add("binary", candidate.path)
        elif walk.allows(candidate.path):
            yield candidate


def add_context(match: GrepMatch, text: str, start: int, end: int, lines: int) -> None:
    """Give a match the lines around its own, which are `text[start:end]`."""
    if lines:
        match.before = [_shown(text, *line) for line in islice(_lines_above(text, start), lines)][::-1]
        match.after = [_shown(text, *line) for line in islice(_lines_from(text, end + 1), lines)]


def _lines_above(text: str, start: int) -> Iterator[tuple[int, int]]:
    while start:
        end = start - 1
        start = text.rfind("\n", 0, end) + 1
        yield start, end


def _lines_from(text: str, start: int) -> Iterator[tuple[int, int]]:
    while (end := text.find("\n", start)) >= 0:
        yield start, end
        start = end + 1


def _shown(text: str, start: int, end: int, around: int = 0) -> str:
    """The line `text[start:end]`. Secrets are looked for beyond what is shown, as a part of one is not known alone."""
    if text.endswith("\r", start, end):
        end -= 1
    if end - start <= _SHOWN_CHARACTERS:
        line = text[start:end]
        if may_be_inside_key(line) and "PRIVATE KEY" in text[max(start - LONGEST_SECRET, 0) : end + LONGEST_SECRET]:
            return excerpt(text, start, end)
        return redact(line)
    first = min(start + max(around - _SHOWN_BEFORE_MATCH, 0), end - _SHOWN_CHARACTERS)
    last = first + _SHOWN_CHARACTERS
    return "…" * (first > start) + excerpt(text, first, last) + "…" * (last < end)

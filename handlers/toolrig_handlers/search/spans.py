"""Searches whose matches may span lines: a regex over a whole file, or a pattern over its syntax tree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from toolrig.base.errors import ToolError
from toolrig.engines.files.redaction import excerpt
from toolrig.jail.workspace import printable
from toolrig_generated.models.search import GrepMatch
from toolrig_handlers.search.matching import add_context, searchable
from toolrig_handlers.search.patterns import Query
from toolrig_handlers.search.reading import NotSearchableError, blocks
from toolrig_handlers.search.ripgrep import Candidate
from toolrig_handlers.search.walking import Walk
from toolrig_handlers.shared.syntax.languages import LARGEST_PARSED_BYTES, Language, language_of

_LARGEST_TEXT = 32_000_000
_SHOWN_CHARACTERS = 1_200
_SHOWN_AROUND = 200
_PLACEHOLDER = re.compile(r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*")
_CALL = re.compile(r"[\w$.:>-]+\(.*\)", re.DOTALL)
_REASON = re.compile(r"\d+: ([^\n]*?)(?: Please check[^\n]*)?\n")


class Finder(Protocol):
    @property
    def largest_text(self) -> int: ...

    def accepts(self, walk: Walk, path: str) -> bool: ...

    def spans(self, walk: Walk, path: str, text: str) -> Iterator[tuple[int, int]]: ...


@dataclass(frozen=True, slots=True)
class RegexFinder:
    query: Query
    largest_text: int = _LARGEST_TEXT

    def accepts(self, walk: Walk, path: str) -> bool:
        return True

    def spans(self, walk: Walk, path: str, text: str) -> Iterator[tuple[int, int]]:
        for found in self.query.expression.finditer(text, concurrent=True, timeout=walk.deadline.left()):
            if found.start() < len(text):
                yield found.span()


@dataclass(slots=True)
class SyntaxFinder:
    pattern: str
    largest_text: int = LARGEST_PARSED_BYTES
    # For each language that was met, why the pattern is not code in it. Empty where it is.
    _objections: dict[Language, str] = field(default_factory=dict)

    @property
    def essential(self) -> str:
        """A word that every match holds, if there is one."""
        return max(re.findall(r"\w+", _PLACEHOLDER.sub(" ", self.pattern)), key=len, default="")

    def accepts(self, walk: Walk, path: str) -> bool:
        language = language_of(path)
        if language is None:
            walk.skipped.add("unknown language", path)
            return False
        if language not in self._objections:
            self._objections[language] = self._objection(language)
        if self._objections[language]:
            walk.skipped.add("other syntax", path)
        return not self._objections[language]

    def spans(self, walk: Walk, path: str, text: str) -> Iterator[tuple[int, int]]:
        language = language_of(path)
        if language and self.essential in text:
            for node in language.parse(text).find_all(pattern=self._pattern_for(language)):
                yield node.range().start.index, node.range().end.index

    def refuse_if_nowhere_valid(self) -> None:
        if self._objections and all(self._objections.values()):
            language, objection = next(iter(self._objections.items()))
            raise ToolError("invalid_pattern", f"The query is no pattern for {language.name}. {objection}")

    def _pattern_for(self, language: Language) -> Any:
        if language.around_call and _CALL.fullmatch(self.pattern):
            return {"context": language.around_call % self.pattern, "selector": "call_expression"}
        return self.pattern

    def _objection(self, language: Language) -> str:
        try:
            language.parse("").find(pattern=self._pattern_for(language))
        except RuntimeError as error:
            return str(_REASON.findall(str(error).partition("Stack backtrace")[0] + "\n")[-1])
        # ast-grep takes such a pattern, and then finds nothing.
        bare = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "", self.pattern)
        if any(bare.count(opening) != bare.count(closing) for opening, closing in ("()", "[]", "{}")):
            return "Its brackets do not pair up. Write whole code, with $A for one node and $$$ for several."
        return ""


@dataclass(frozen=True, slots=True)
class SpanMatcher:
    walk: Walk
    finder: Finder
    context: int

    def matches(self, candidates: Iterable[Candidate]) -> Iterator[GrepMatch]:
        for path, text in self._texts(candidates):
            line, counted_to = 1, 0
            for start, end in self.finder.spans(self.walk, path, text):
                line += text.count("\n", counted_to, start)
                counted_to = start
                yield self._match(printable(path), text, line, start, end)

    def counts(self, candidates: Iterable[Candidate], most: int | None) -> Iterator[tuple[str, int]]:
        for path, text in self._texts(candidates):
            if count := sum(1 for _ in islice(self.finder.spans(self.walk, path, text), most)):
                yield printable(path), count

    def _texts(self, candidates: Iterable[Candidate]) -> Iterator[tuple[str, str]]:
        for candidate in searchable(self.walk, candidates):
            if self.finder.accepts(self.walk, candidate.path):
                yield candidate.path, self._text_of(candidate.path)

    def _text_of(self, path: str) -> str:
        """Empty for a file that is skipped."""
        pieces, size = [], 0
        try:
            for block in blocks(self.walk, path):
                pieces.append(block.text[block.start : block.end])
                size += len(pieces[-1])
                if size > self.finder.largest_text:
                    self.walk.skipped.add("too large", path)
                    return ""
        except NotSearchableError:
            return ""
        return "".join(pieces)

    def _match(self, path: str, text: str, line: int, start: int, end: int) -> GrepMatch:
        last = max(start, end - 1)
        lines_start, lines_end = text.rfind("\n", 0, start) + 1, text.index("\n", last)
        first_shown = max(lines_start, start - _SHOWN_AROUND)
        last_shown = min(lines_end, end + _SHOWN_AROUND, first_shown + _SHOWN_CHARACTERS)
        shown = (
            "…" * (first_shown > lines_start) + excerpt(text, first_shown, last_shown) + "…" * (last_shown < lines_end)
        )
        match = GrepMatch(path=path, line=line, column=start - lines_start + 1, text=shown)
        if more_lines := text.count("\n", start, last):
            match.end_line = line + more_lines
        add_context(match, text, lines_start, lines_end, self.context)
        return match

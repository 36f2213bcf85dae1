"""A document under many changes. Each costs about as much as the text around it, and not as much as the file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from toolrig.engines.files.document import Document, Splice
from toolrig.text.secrets import MARKER

_BLOCK_CHARACTERS = 2_000
# For fewer changes, searching the whole text for each is quicker than indexing it.
_LEAST_INDEXED_CHANGES = 16
# The index of more clues than this would itself take too much memory.
MOST_INDEXED_CHANGES = 2_000
_CLUES_PER_QUOTE = 2
_CLUE_CHARACTERS = 80


class Draft:
    """The text is kept in blocks of whole lines. One pass finds the blocks that hold a line of each quote.

    A change is then given only the *spans* of blocks in which its quote can match, exactly or with white space ignored.
    """

    def __init__(self, document: Document, quotes: Sequence[str]) -> None:
        self._form = replace(document, source="")
        self._line_end = "\r" if document.ends_lines_with_cr else "\n"
        self.size = len(document.source)
        self._clues: list[str] = []
        count = 1
        if _LEAST_INDEXED_CHANGES <= len(quotes) <= MOST_INDEXED_CHANGES and self.size > _BLOCK_CHARACTERS:
            self._clues = list({clue for quote in quotes for clue in _clues_of(quote)})
            count += self.size // _BLOCK_CHARACTERS
        self._find_clues = _finder(self._clues) if self._clues else None
        # A block stays listed after a change has removed the clue, which only makes a span that has no match.
        self._holders: defaultdict[str, set[int]] = defaultdict(set)
        self._blocks = [""] * count
        self._store(self.everything, document.source)

    @property
    def everything(self) -> range:
        return range(len(self._blocks))

    def spans_for(self, quote: str) -> list[range]:
        """In order, and apart. Every match lies inside one, with at least a line to spare where the file has one."""
        clues = _clues_of(quote)
        if not self._find_clues or not clues:
            return [self.everything]
        margin = quote.count("\n") + quote.count("\r") + 1
        spans: list[range] = []
        rarest = min(clues, key=lambda clue: len(self._holders[clue]))
        for block in sorted(self._holders[rarest]):
            start, stop = self._reach(block, -1, margin), self._reach(block, 1, margin) + 1
            if spans and start <= spans[-1].stop:
                start = spans.pop().start
            spans.append(range(start, stop))
        return spans

    def text_of(self, *spans: range) -> Document:
        """These spans, joined."""
        return replace(self._form, source="".join("".join(self._blocks[span.start : span.stop]) for span in spans))

    def splice(self, spans: Sequence[range], splices: Sequence[Splice]) -> None:
        """Apply splices whose offsets are those of `text_of(*spans)`."""
        waiting, offset = list(reversed(splices)), 0
        for span in spans:
            part, own = self.text_of(span), []
            end = offset + len(part.text)
            while waiting and waiting[-1].start < end:
                splice = waiting.pop()
                own.append(Splice(splice.start - offset, splice.end - offset, splice.new))
            if own:
                self.put(span, part.spliced(own))
            offset = end

    def put(self, span: range, changed: Document) -> None:
        self.size += len(changed.source) - sum(len(self._blocks[block]) for block in span)
        self._store(span, changed.source)

    def _store(self, span: range, source: str) -> None:
        """Share the text out evenly, so that the blocks keep their numbers."""
        cuts = [0]
        for number in range(1, len(span)):
            goal = len(source) * number // len(span)
            if goal < cuts[-1]:
                cuts.append(cuts[-1])
            else:
                cuts.append(source.find(self._line_end, goal) + 1 or len(source))
        for block, (start, end) in zip(span, pairwise([*cuts, len(source)]), strict=True):
            self._blocks[block] = source[start:end]
            if self._find_clues and end > start:
                for clue in self._find_clues(_searchable(self._form.encoding.shown(self._blocks[block]))) or ():
                    self._holders[self._clues[clue]].add(block)

    def _reach(self, block: int, step: int, lines: int) -> int:
        """The block that is at least so many lines away in that direction, or the last one there is."""
        while lines > 0 and block + step in self.everything:
            block += step
            lines -= self._blocks[block].count(self._line_end)
        return block


def _clues_of(quote: str) -> list[str]:
    """Text that every match holds within one line."""
    # A marker stands for a secret, which only its surroundings show to be one.
    if MARKER in quote:
        return []
    lines = sorted(map(str.strip, re.split("[\r\n]", quote)), key=len, reverse=True)[:_CLUES_PER_QUOTE]
    # A long line's two ends, as many may share one of them.
    return [end for line in lines if line for end in (line[:_CLUE_CHARACTERS], line[-_CLUE_CHARACTERS:])]


def _finder(clues: Iterable[str]) -> Callable[[bytes], list[int] | None]:
    """Gives the numbers of the clues that a text holds, in one pass over it."""
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.literal = True
    options.max_mem = 128 << 20
    finder = re2.Set.SearchSet(options)
    for clue in clues:
        finder.Add(_searchable(clue))
    finder.Compile()
    return finder.Match  # type: ignore[no-any-return]


def _searchable(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")

"""Finding and pairing runs of lines."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate

from toolrig.engines.files.encodings import split_lines

# difflib's time grows with the product of the lengths.
_MOST_PAIRS = 250_000
_STRETCH_CHARACTERS = 1 << 18
# Below the surrogates, a character takes two bytes.
_HASHES = 0xD7FF


class Lines:
    """A text's lines, with their endings. Each is made when asked for, as a list would take 60 bytes more a line."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Where each line begins, and where the last one ends.
        self.starts = array("I", [0])
        for start, end in stretches(text):
            self.starts.extend(accumulate(map(len, split_lines(text[start:end])), initial=self.starts.pop()))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> str:
        return self.text[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[str]:
        for start, end in stretches(self.text):
            yield from split_lines(self.text[start:end])

    def joined(self, start: int, stop: int) -> str:
        """The text of these lines. Like a slice, it ends where the text does."""
        return self.text[self.starts[min(start, len(self))] : self.starts[min(stop, len(self))]]

    def between(self, start: int, stop: int) -> list[str]:
        return split_lines(self.joined(max(start, 0), stop))


class LineIndex:
    """Each line is hashed to one character, so that finding a run of lines is a linear string search.

    Lines are the same if `key` gives the same for them.
    """

    def __init__(self, lines: Lines, key: Callable[[str], str]) -> None:
        self.lines = lines
        self._key = key

    def is_at(self, run: list[str], start: int) -> bool:
        found = self.lines.between(start, start + len(run)) if start >= 0 else []
        return list(map(self._key, found)) == list(map(self._key, run))

    def find(self, run: list[str], start: int = 0) -> Iterator[int]:
        """Where `run`, which is not empty, begins. Places may overlap."""
        wanted = self._hashed(run)
        while (found := self._hashes.find(wanted, start)) >= 0:
            if self.is_at(run, found):
                yield found
            start = found + 1

    def find_last(self, run: list[str], start: int, before: int) -> int | None:
        """The last place from `start` on, and ahead of `before`, where `run` begins."""
        wanted = self._hashed(run)
        while before > start and (before := self._hashes.rfind(wanted, start, before - 1 + len(run))) >= 0:
            if self.is_at(run, before):
                return before
        return None

    @cached_property
    def _hashes(self) -> str:
        text = self.lines.text
        return "".join(self._hashed(split_lines(text[start:end])) for start, end in stretches(text))

    def _hashed(self, lines: Iterable[str]) -> str:
        return "".join([chr(hash(key) % _HASHES) for key in map(self._key, lines)])


def stretches(text: str) -> Iterator[tuple[int, int]]:
    """The bounds of consecutive parts of a text, each of whole lines, and small enough to split into a list."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _STRETCH_CHARACTERS) + 1 or len(text)
        yield start, end
        start = end


def may_hold(text: str, lines: Iterable[str]) -> bool:
    """False if the text cannot have these lines, whatever white space is around them. Far quicker than an index."""
    return all(line in text for line in sorted({line.strip() for line in lines}, key=len)[-8:])


def counterparts(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new line, the index of the old line that it keeps or replaces. None for an inserted one."""
    shortest, head, tail = min(len(old), len(new)), 0, 0
    while head < shortest and old[head] == new[head]:
        head += 1
    while tail < shortest - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    paired: list[int | None] = list(range(head))
    for _, old_from, old_to, new_from, new_to in opcodes(old[head : len(old) - tail], new[head : len(new) - tail]):
        paired += [head + at if at < old_to else None for at in range(old_from, old_from + new_to - new_from)]
    return [*paired, *range(len(old) - tail, len(old))]


def opcodes(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """As difflib gives them, or one replacement when finding better would take too long."""
    if len(old) * len(new) > _MOST_PAIRS:
        return [("replace", 0, len(old), 0, len(new))]
    return SequenceMatcher(None, old, new).get_opcodes()


def ending_of(line: str) -> str:
    if line.endswith("\r\n"):
        return "\r\n"
    return "\n" if line.endswith("\n") else ""


def without_ending(line: str) -> str:
    return line.removesuffix(ending_of(line))

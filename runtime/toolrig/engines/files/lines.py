"""Finding and pairing runs of lines."""

import sys
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

# difflib's time grows with the product of the lengths.
_MOST_PAIRS = 250_000


class LineIndex:
    """Each line is hashed to one character, so that finding a run of lines is a linear string search."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._hashes = _hashed(lines)

    def find(self, run: list[str], start: int = 0) -> Iterator[int]:
        """Where `run`, which is not empty, begins. Places may overlap."""
        wanted = _hashed(run)
        while (found := self._hashes.find(wanted, start)) >= 0:
            if self.lines[found : found + len(run)] == run:
                yield found
            start = found + 1

    def find_last(self, run: list[str], start: int, before: int) -> int | None:
        """The last place from `start` on, and ahead of `before`, where `run` begins."""
        wanted = _hashed(run)
        while before > start and (before := self._hashes.rfind(wanted, start, before - 1 + len(run))) >= 0:
            if self.lines[before : before + len(run)] == run:
                return before
        return None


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


def _hashed(lines: Sequence[str]) -> str:
    return "".join([chr(hash(line) % sys.maxunicode) for line in lines])

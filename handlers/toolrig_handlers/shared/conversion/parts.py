"""What the readers of all formats share: numbered parts such as pages, choosing among them, and tables."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

# The server has to hold the whole text.
MOST_CHARACTERS = 4_000_000

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?")


class Refusal(Exception):
    """Becomes a tool error. Its message goes on from the file's name: "is encrypted."."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def encrypted() -> Refusal:
    return Refusal("unreadable_document", "is encrypted. Save a copy without its password.")


@dataclass(slots=True)
class Converted:
    text: str
    notes: list[str] = field(default_factory=list)
    # How many pages, slides, sheets or cells the whole document has.
    total_pages: int | None = None
    # Whether something that was asked for is missing from the end.
    cut: bool = False


@dataclass(frozen=True, slots=True)
class Wanted:
    """`pages` is as the caller gave it. No further part is begun after `deadline`, a monotonic time."""

    pages: str | None
    deadline: float

    def numbers(self, noun: str, available: range, names: Sequence[str] = ()) -> Sequence[int]:
        """The chosen parts. Those that have `names` can be chosen by name too."""
        if not self.pages:
            return available
        if self.pages in names:
            return [available[names.index(self.pages)]]
        chosen: set[int] = set()
        for piece in self.pages.split(","):
            found = _RANGE.fullmatch(piece)
            first = int(found[1]) if found else -1
            last = first
            if found and found[2]:
                last = int(found[3] or available.stop)
            if first not in available or last < first:
                listed = f": {', '.join(names)[:500]}" if names else ""
                raise Refusal(
                    "invalid_argument",
                    f"has {len(available)} {noun}s, numbered from {available.start}{listed}. "
                    f'`{piece.strip()[:50]}` chooses none of them: write `pages` as in "1-3,7".',
                )
            chosen.update(range(first, min(last + 1, available.stop)))
        return sorted(chosen)

    def gather(self, noun: str, available: range, read: Callable[[int], str], names: Sequence[str] = ()) -> Converted:
        """The chosen parts in one text, as far as time and size allow."""
        texts: list[str] = []
        size = 0
        notes = []
        for number in self.numbers(noun, available, names):
            if texts and (size > MOST_CHARACTERS or time.monotonic() > self.deadline):
                notes.append(f"The {noun}s from {number} on are left out, as the document is very long.")
                break
            texts.append(read(number).rstrip("\n"))
            size += len(texts[-1])
        return Converted("\n\n".join(texts), notes, len(available), cut=bool(notes))

    def refuse_pages(self) -> None:
        if self.pages:
            raise Refusal("invalid_argument", "has no fixed pages. Leave `pages` out, and choose lines instead.")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table, with short rows filled up."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(_row([*cells, *[""] * (len(header) - len(cells))]) for cells in lines)


def _row(cells: Iterable[str]) -> str:
    # With `\n` for a line break, and not `<br>`, a private key in a cell is still recognized and hidden.
    escaped = (r"\n".join(cell.replace("|", r"\|").splitlines()) for cell in cells)
    return f"| {' | '.join(escaped)} |"

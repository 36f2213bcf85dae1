"""MEMORY.md: one list item per note. Whatever else a person writes there as an item or a paragraph is a note too."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast, get_args

from toolrig.text.secrets import redact
from toolrig_generated.models.memory import Category

HEADER = "# Memory\n\n<!-- One note per list item. Edit freely: changes are picked up at the next call. -->\n\n"

_LABEL = re.compile(rf"\[({'|'.join(get_args(Category))})(,[^\]\n]*)?\](?!\()[ \xa0]?", re.IGNORECASE)
_BULLET = re.compile(r" ?(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_NOT_A_NOTE = re.compile(r"\s*$|#{1,6}(?:\s|$)|<!--(?:(?!-->).)*-->\s*$|(?:[-*_=] ?){3,}\s*$")
_INDENT = re.compile(r"[ \xa0]{2}|\t")
_FENCE = re.compile(r"```|~~~")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    category: Category = "fact"
    tags: tuple[str, ...] = ()
    date: str | None = None

    @classmethod
    def tidied(cls, text: str, category: Category, tags: Iterable[str], date: str | None) -> Self:
        """A note that reads back from the file as itself."""
        lines = [line.rstrip("\r\n") for line in lines_of(text.replace("\0", "\ufffd").rstrip())]
        text = "\n".join(line if line.strip() else "" for line in lines).lstrip("\n")
        words = (word for tag in tags for word in re.sub(r"[\[\]\0]", " ", tag).split(","))
        names = (" ".join(word.split()).lstrip("# ") for word in words)
        return cls(text, category, tuple(dict.fromkeys(filter(None, names))), date)

    def redacted(self) -> Self:
        tags = (redact(tag).replace("[", "").replace("]", "") for tag in self.tags)
        return replace(self, text=redact(self.text), tags=tuple(dict.fromkeys(tags)))

    @property
    def key(self) -> str:
        """The same note has the same key, whenever it was written."""
        return hashlib.sha256("\0".join((self.category, *self.tags, "", self.text)).encode()).hexdigest()[:32]

    def as_item(self) -> str:
        label = ", ".join(filter(None, (self.category, self.date, *(f"#{tag}" for tag in self.tags))))
        first, *rest = self.text.split("\n")
        return "\n".join([f"- [{label}] {first}", *(f"  {line}" if line else "" for line in rest), ""])


def lines_of(text: str) -> list[str]:
    """With their endings. `str.splitlines` would also break at characters that are text in Markdown."""
    return _LINE.findall(text)


def notes_in(lines: Sequence[str]) -> Iterator[tuple[Note, range]]:
    """Each note, with the numbers of its lines."""
    bare = [line.rstrip("\r\n") for line in lines]
    start = 0
    while start < len(bare):
        if _NOT_A_NOTE.match(bare[start]):
            start += 1
            continue
        if bullet := _BULLET.match(bare[start]):
            end = _end_of_item(bare, start)
            rest = (_INDENT.sub("", line, count=1) for line in bare[start + 1 : end])
            text = "\n".join([bare[start][bullet.end() :], *rest])
        else:
            end = _end_of_code(bare, start) if _FENCE.match(bare[start]) else _end_of_paragraph(bare, start)
            text = "\n".join(bare[start:end])
        if (note := _labelled(text)).text:
            yield note, range(start, end)
        start = end


def _labelled(text: str) -> Note:
    label = _LABEL.match(text)
    if label is None:
        return Note.tidied(text, "fact", (), None)
    words = [word.strip() for word in (label[2] or "").split(",")]
    date = next(filter(_DATE.fullmatch, words), None)
    tags = (word for word in words if word != date)
    return Note.tidied(text[label.end() :], cast(Category, label[1].lower()), tags, date)


def _end_of_item(lines: Sequence[str], start: int) -> int:
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number].strip():
            if not _INDENT.match(lines[number]):
                break
            end = number + 1
    return end


def _end_of_paragraph(lines: Sequence[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        if any(pattern.match(lines[number]) for pattern in (_NOT_A_NOTE, _BULLET, _FENCE)):
            return number
    return len(lines)


def _end_of_code(lines: Sequence[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        if lines[number].startswith(lines[start][:3]):
            return number + 1
        # A fence that was left open must not swallow the notes that were added after it.
        if lines[number].startswith("- ") and _LABEL.match(lines[number], 2):
            return number
    return len(lines)

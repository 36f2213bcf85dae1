"""What every patch format is parsed into."""

from dataclasses import dataclass, field
from typing import Literal

from toolrig.base.errors import ToolError


@dataclass(slots=True)
class Hunk:
    # Each starts with a space, `-` or `+`, and keeps its line ending.
    lines: list[str] = field(default_factory=list)
    # The index of its first old line, if the patch says. Without one, it must match only once.
    position: int | None = None
    # Lines that come before it, outermost first, to choose among several matches.
    anchors: list[str] = field(default_factory=list)
    at_end: bool = False

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in (" ", sign)]


@dataclass(frozen=True, slots=True)
class BinaryHunk:
    """Still compressed: the new content or, as a delta, the way to make it from the old."""

    is_delta: bool
    size: int
    deflated: bytes
    # Git's names for the content before and after.
    old_id: str
    new_id: str


@dataclass(slots=True)
class FilePatch:
    action: Literal["create", "update", "delete", "rename", "copy"]
    path: str
    source: str = ""
    # Other readings of `path`, tried in order if that does not exist.
    alternatives: tuple[str, ...] = ()
    hunks: list[Hunk] = field(default_factory=list)
    binary: BinaryHunk | None = None
    executable: bool | None = None
    is_link: bool = False
    # A diff spells out line endings; the other formats do not.
    exact_endings: bool = False
    # A missing file counts as an empty one.
    may_create: bool = False
    # Each hunk applies to the result of those before it, and not to the file as it was.
    in_turn: bool = False
    # As in an envelope: white space and typographic punctuation may differ, and a hunk that quotes nothing appends.
    lenient: bool = False


class Cursor:
    """A patch's lines, without their line feeds."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.index = 0

    def __bool__(self) -> bool:
        return self.index < len(self.lines)

    def peek(self, ahead: int = 0) -> str:
        at = self.index + ahead
        return self.lines[at] if at < len(self.lines) else ""

    def take(self) -> str:
        self.index += 1
        return self.peek(-1)

    def error(self, problem: str) -> ToolError:
        where = f"Line {self.index + 1} of the patch" if self else "At the end of the patch"
        return ToolError("invalid_patch", f"{where}: {problem} Nothing was written.")

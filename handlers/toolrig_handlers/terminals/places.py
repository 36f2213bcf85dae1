"""A place in a terminal's text, which any server can find again.

Lines scroll away, so their numbers shift, and programs redraw the last ones. So a place names a line by its number
and a checksum of the lines above it, at three distances from the end, and the nearest that still holds is used.
"""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from toolrig_handlers.terminals.backend import ROWS, View

_CONTEXT_LINES = 50
_DISTANCES = (0, 8, ROWS)


@dataclass(frozen=True, slots=True)
class Place:
    line: int
    column: int
    last_line: int
    screen: int
    contexts: Sequence[int]

    @classmethod
    def after(cls, lines: Sequence[str], screen: Sequence[str] | None = None) -> Self:
        line = max(len(lines) - 1, 0)
        last = lines[-1] if lines else ""
        contexts = [_context(lines, max(line - distance, 0)) for distance in _DISTANCES]
        return cls(line, len(last), _checksum(last.rstrip(" ")), _checksum("\n".join(screen or ())), contexts)

    def newer(self, view: View) -> Sequence[str] | None:
        """What came after this place, or None if it is gone. A full screen that has changed is given whole."""
        if view.screen is not None:
            return [] if _checksum("\n".join(view.screen)) == self.screen else view.screen
        for distance, context in zip(_DISTANCES, self.contexts, strict=True):
            start = _find(view.lines, max(self.line - distance, 0), context)
            if start is not None:
                return view.lines[start:] if distance else self._after_last_line(view.lines[start:])
        return None

    def _after_last_line(self, lines: Sequence[str]) -> Sequence[str]:
        if not lines or _checksum(lines[0][: self.column].rstrip(" ")) != self.last_line:
            return lines
        rest = lines[0][self.column :]
        return [rest, *lines[1:]] if rest.strip() else lines[1:]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _digests(lines: Sequence[str]) -> bytes:
    return struct.pack(f"<{len(lines)}I", *map(_checksum, lines))


def _context(lines: Sequence[str], line: int) -> int:
    return zlib.crc32(_digests(lines[max(line - _CONTEXT_LINES, 0) : line]))


def _find(lines: Sequence[str], line: int, context: int) -> int | None:
    """Where that line is now. It can only have moved up."""
    if line <= len(lines) and _context(lines, line) == context:
        return line
    digests = _digests(lines[:line])
    for place in range(min(line, len(lines)), _CONTEXT_LINES - 1, -1):
        if zlib.crc32(digests[4 * (place - _CONTEXT_LINES) : 4 * place]) == context:
            return place
    return None

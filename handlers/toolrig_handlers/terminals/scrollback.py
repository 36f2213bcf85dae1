"""The text that a stream leaves on a terminal which can only print, go back along a line and erase it."""

import codecs
import re
from collections import deque

from toolrig_handlers.terminals.backend import COLUMNS

_LONGEST_LINE = 65_536
_LONGEST_SEQUENCE = 4_096
_TOKEN = re.compile(
    r"""
      (?P<text>[^\x00-\x08\x0a-\x1f\x7f-\x9f]+)
    | \x1b\[(?P<count>[0-?]*)[ -/]*(?P<action>[@-~])
    | \x1b[]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)
    | (?P<unfinished>\x1b(?:\[[0-?]*[ -/]*|[]PX^_][^\x07\x1b]*\x1b?|[ -/]*)\Z)
    | \x1b[ -/]*[0-~]
    | (?P<control>.)
    """,
    re.VERBOSE | re.DOTALL,
)


class Scrollback:
    """Holds as much as that many full rows would, so endless output costs constant memory."""

    def __init__(self, rows: int) -> None:
        self.column = 0
        self._line = ""
        self._finished: deque[str] = deque()
        self._rows_left = rows
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    @property
    def lines(self) -> list[str]:
        return [*self._finished, self._line]

    def feed(self, chunk: bytes) -> None:
        stream, self._unfinished = self._unfinished + self._decoder.decode(chunk), ""
        for token in _TOKEN.finditer(stream):
            match token.lastgroup:
                case "text":
                    self._print(token[0])
                case "control" if token[0] == "\n":
                    self._finish_line()
                case "control" if token[0] in "\r\b":
                    self.column = 0 if token[0] == "\r" else max(self.column - 1, 0)
                case "action":
                    self._edit(token["action"], int(token["count"][:4]) if token["count"].isdigit() else 0)
                case "unfinished" if len(token[0]) < _LONGEST_SEQUENCE:
                    self._unfinished = token[0]

    def _print(self, text: str) -> None:
        end = self.column + len(text)
        self._line = self._line[: self.column].ljust(self.column) + text + self._line[end:]
        self.column = end
        if end >= _LONGEST_LINE:
            self._finish_line()

    def _edit(self, action: str, count: int) -> None:
        match action:
            case "K":
                before = self._line[: self.column] if count == 0 else " " * self.column
                self._line = before + (self._line[self.column :] if count == 1 else "")
            case "C":
                self.column = min(self.column + (count or 1), _LONGEST_LINE)
            case "D":
                self.column = max(self.column - (count or 1), 0)
            case "G":
                self.column = max(count - 1, 0)

    def _finish_line(self) -> None:
        self._finished.append(self._line)
        self._rows_left -= _rows(self._line)
        self._line, self.column = "", 0
        while self._rows_left < 0 and len(self._finished) > 1:
            self._rows_left += _rows(self._finished.popleft())


def _rows(line: str) -> int:
    return len(line) // COLUMNS + 1

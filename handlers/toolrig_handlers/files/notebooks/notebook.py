"""A notebook's cells, and where each lies in the file's text."""

import codecs
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from toolrig import ToolError

Cell = dict[str, Any]

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
# Parsing stops the whole server while it lasts, and a value of three bytes takes some 80 in memory.
_MOST_VALUES = 4_000_000


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Notebook:
    path: str
    byte_order_mark: bytes
    text: str
    top: dict[str, Any]

    @classmethod
    def parse(cls, path: str, data: bytes) -> "Notebook":
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        try:
            text = data[len(mark) :].decode()
            if has_too_many_values(text):
                message = f"{path} has over {_MOST_VALUES:,} commas and brackets. Clear its outputs, or split it."
                raise ToolError("too_large", message)
            top = json.loads(text)
        except RecursionError as error:
            raise ToolError("unreadable_document", f"{path} is nested too deeply to be read as a notebook.") from error
        except ValueError as error:
            message = f"{path} is not a notebook, as it is not valid JSON in UTF-8: {error}. A plain read shows it."
            raise ToolError("unreadable_document", message) from error
        if fault := fault_in(top):
            raise ToolError("unreadable_document", f"{path} is not a notebook of format 4: {fault}.")
        return cls(path, mark, text, top)

    @property
    def cells(self) -> list[Cell]:
        cells: list[Cell] = self.top["cells"]
        return cells

    def index_of(self, cell: str | int) -> int:
        """An id comes first, as one may consist of digits."""
        indexes = [index for index, each in enumerate(self.cells) if each.get("id") == cell]
        if len(indexes) > 1:
            raise ToolError("ambiguous_match", f"The cells {indexes} all have that id. Give an index.")
        if indexes:
            return indexes[0]
        if re.fullmatch(r"[0-9]{1,9}", str(cell)) and int(cell) < len(self.cells):
            return int(cell)
        raise ToolError(
            "not_found",
            f"{self.path} has no cell `{str(cell)[:80]}`. It has {len(self.cells)} cells, numbered from 0; "
            'file_read with view="document" shows their ids.',
        )

    def spans(self) -> tuple[Span, list[Span]]:
        """Where the list of cells is, and where each cell is."""
        members = self._inside(self.text.index("{"))
        keys = [json.loads(self.text[start:end]) for start, end in members[::2]]
        cells = dict(zip(keys, members[1::2], strict=True))["cells"]
        return cells, self._inside(cells.start)

    def _inside(self, opening: int) -> list[Span]:
        """The items of the array, or the keys and values of the object, that opens here."""
        spans = []
        position = self._next_value(opening + 1)
        while self.text[position] not in "]}":
            _, end = _DECODER.raw_decode(self.text, position)
            spans.append(Span(position, end))
            position = self._next_value(end)
        return spans

    def _next_value(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self.text, position)
        assert gap
        return gap.end()


def has_too_many_values(text: str) -> bool:
    """Judged without parsing, so commas and brackets inside strings count too."""
    return sum(map(text.count, ",[{")) > _MOST_VALUES


def fault_in(top: object) -> str | None:
    """Why this JSON is no notebook, as far as reading and editing rely on it."""
    if not isinstance(top, dict) or not isinstance(top.get("cells"), list):
        return "it has no list of `cells`"
    for index, cell in enumerate(top["cells"]):
        if not isinstance(cell, dict) or "cell_type" not in cell or not isinstance(cell.get("source"), str | list):
            return f"cell {index} lacks its `cell_type` or `source`"
        outputs = cell.get("outputs") or []
        if not isinstance(outputs, list) or not all(isinstance(output, dict) for output in outputs):
            return f"the `outputs` of cell {index} are not a list of objects"
    return None


def joined(text: object) -> str:
    """The format stores a text whole, or as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)

"""Spreadsheets as tables, with the values that they store and not the rounded ones that they display."""

import datetime
import io
import itertools
import time
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import openpyxl
import python_calamine
from openpyxl.utils import get_column_letter

from toolrig_handlers.shared.conversion.parts import MOST_CHARACTERS, Converted, Wanted, encrypted, table


def read(content: bytes, wanted: Wanted) -> Converted:
    # openpyxl is slower, but calamine gives an empty cell for an error, and for a formula with no saved result.
    is_xlsx = content.startswith(b"PK") and "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    book = _Xlsx(content) if is_xlsx else _OtherBook(content)
    names = list(book.is_hidden)
    cuts = []

    def sheet_text(number: int) -> str:
        name = names[number - 1]
        rows, stopped_at = _filled_rows(book.rows(name), wanted.deadline)
        if stopped_at:
            cuts.append(f"Sheet {number} is very long, and its rows from {stopped_at} on are left out.")
        heading = f"## Sheet {number}: {name}" + (" (hidden)" if book.is_hidden[name] else "")
        return f"{heading}\n\n{_grid(rows) if rows else '(no cells)'}"

    converted = wanted.gather("sheet", range(1, len(names) + 1), sheet_text, names)
    converted.notes += [*cuts, *book.notes]
    converted.cut |= bool(cuts)
    return converted


class _Xlsx:
    def __init__(self, content: bytes) -> None:
        # They are about styles and extensions that would be lost on saving.
        warnings.simplefilter("ignore")
        self._content = content
        self._formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
        self.is_hidden = {name: self._formulas[name].sheet_state != "visible" for name in self._formulas.sheetnames}
        self.notes: set[str] = set()

    @cached_property
    def _results(self) -> Any:
        return openpyxl.load_workbook(io.BytesIO(self._content), read_only=True, data_only=True)

    def rows(self, name: str) -> Iterator[list[str]]:
        if self._formulas[name] in self._formulas.chartsheets:
            return
        results = None
        for index, row in enumerate(_cells(self._formulas[name])):
            # The sheet is read a second time only from its first formula on.
            if results is None and any(cell.data_type == "f" for cell in row):
                results = itertools.islice(_cells(self._results[name]), index, None)
            saved = next(results) if results else row
            yield [self._text(cell, result) for cell, result in zip(row, saved, strict=True)]

    def _text(self, cell: Any, result: Any) -> str:
        value = result.value
        # A formula that gave empty text has the type `str`.
        if value is None and cell.data_type == "f" and result.data_type != "str":
            self.notes.add("A formula that has no saved result is shown itself.")
            return str(getattr(cell.value, "text", cell.value))
        if type(value) in (int, float):
            form = result.number_format or ""
            if form.partition(";")[0].endswith(("0%", "0 %")):
                return f"{value * 100:.15g}%"
            if set(form) == {"0"} and value == int(value):
                # A postcode or an article number.
                return str(int(value)).zfill(len(form))
        return _shown(value)


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


class _OtherBook:
    """.xls, .xlsb and .ods."""

    def __init__(self, content: bytes) -> None:
        try:
            self._book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        except python_calamine.PasswordError as error:
            raise encrypted() from error
        visible = python_calamine.SheetVisibleEnum.Visible
        self.is_hidden = {sheet.name: sheet.visible != visible for sheet in self._book.sheets_metadata}
        self.notes = {"In this format, a cell with an error or with no saved result may show as empty."}

    def rows(self, name: str) -> Iterator[list[str]]:
        for row in self._book.get_sheet_by_name(name).to_python(skip_empty_area=False):
            yield [_shown(value) for value in row]


def _shown(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            # Spreadsheets keep 15 digits. The rest is noise, as in 0.30000000000000004.
            return f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    return str(value)


def _filled_rows(rows: Iterable[list[str]], deadline: float) -> tuple[dict[int, dict[int, str]], int | None]:
    """The cells that hold something, by row and column from 1, and the row at which time or room ran out."""
    filled: dict[int, dict[int, str]] = {}
    size = 0
    for number, row in enumerate(rows, 1):
        if filled and (size > MOST_CHARACTERS or time.monotonic() > deadline):
            return filled, number
        if cells := {column: text for column, text in enumerate(row, 1) if text}:
            filled[number] = cells
            size += sum(len(text) + len(" | ") for text in cells.values())
    return filled, None


def _grid(rows: dict[int, dict[int, str]]) -> str:
    """Rows and columns are labelled as in the sheet, so empty ones can be left out and no header has to be guessed."""
    columns = sorted({column for cells in rows.values() for column in cells})
    lines = ([str(number), *(cells.get(column, "") for column in columns)] for number, cells in rows.items())
    return table(["", *map(get_column_letter, columns)], lines)

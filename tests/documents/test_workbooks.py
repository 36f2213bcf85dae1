"""A workbook's cells are read as they are stored, and none goes missing."""

import datetime
import io

import openpyxl
import pytest
from msoffcrypto.format.ooxml import OOXMLFile

from tests.documents import writers


@pytest.fixture
def view(rig, workspace):
    def read(content, name="a.xlsx", **arguments):
        (workspace / name).write_bytes(content)
        return rig.call("file_read", path=name, view="document", **arguments)

    return read


@pytest.mark.parametrize("date_1904", [False, True])
def test_values_are_not_rounded_or_left_to_a_locale(view, date_1904):
    cells = [
        (datetime.date(2024, 2, 1), "mm/dd/yy", "2024-02-01"),
        (datetime.datetime(2024, 2, 1, 13, 5), "d.m.yyyy h:mm", "2024-02-01 13:05:00"),
        (datetime.time(9, 30), "h:mm", "09:30:00"),
        (1.25, "[h]:mm", "30:00:00"),
        (1234.5678, "#,##0", "1234.5678"),
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0%", "12.5%"),
        (1067, "00000", "01067"),
        (0, "General", "0"),
        (False, "General", "FALSE"),
        ("007", "@", "007"),
        ("東京 | a\nb", "General", r"東京 \| a\nb"),
    ]

    def fill(book):
        sheet = book.add_worksheet()
        for row, (value, form, _) in enumerate(cells):
            sheet.write(row, 0, value, book.add_format({"num_format": form}))

    lines = view(writers.xlsx(fill, date_1904=date_1904)).data["content"].splitlines()
    assert lines[4:] == [f"| {row} | {shown} |" for row, (*_, shown) in enumerate(cells, 1)]


def test_sheets_hidden_rows_and_formulas(view):
    def fill(book):
        sheet = book.add_worksheet("Продажи")
        sheet.merge_range("B2:D2", "Title")
        sheet.write_row("B4", [1, 2])
        sheet.set_row(3, options={"hidden": True})
        sheet.write_formula("B5", "=B4+C4", value=3)
        sheet.write_formula("C5", "=1/0", value="#DIV/0!")
        hidden = book.add_worksheet("2024")
        hidden.write("A1", "x")
        hidden.hide()
        book.add_worksheet("Empty")

    content = writers.xlsx(fill)
    assert view(content).data["content"] == (
        "## Sheet 1: Продажи\n\n|  | B | C |\n| --- | --- | --- |\n"
        "| 2 | Title |  |\n| 4 | 1 | 2 |\n| 5 | 3 | #DIV/0! |\n\n"
        "## Sheet 2: 2024 (hidden)\n\n|  | A |\n| --- | --- |\n| 1 | x |\n\n## Sheet 3: Empty\n\n(no cells)\n"
    )
    for pages in ("2", "2024"):
        assert view(content, pages=pages).data["content"].endswith("(hidden)\n\n|  | A |\n| --- | --- |\n| 1 | x |\n")
    assert "Продажи, 2024, Empty" in view(content, pages="Sales").message


def test_a_formula_that_was_never_calculated_is_shown(view):
    book = openpyxl.Workbook()
    book.active.append([2, "=A1*2"])
    outcome = view(writers.saved(book.save))
    assert "| 1 | 2 | =A1*2 |" in outcome.data["content"] and "no saved result" in outcome.message


def test_older_and_open_formats(view):
    for name, content in (("a.xls", writers.xls()), ("a.ods", writers.ods()), ("misnamed.xlsx", writers.xls())):
        expected = (
            "## Sheet 1: Продажи\n\n|  | B | C | D |\n| --- | --- | --- | --- |\n| 2 | 東京 | 2024-02-01 | 12.5 |\n"
        )
        assert view(content, name, pages="1").data["content"] == expected


def test_a_workbook_with_a_password(view):
    plain = OOXMLFile(io.BytesIO(writers.xlsx(lambda book: book.add_worksheet())))
    outcome = view(writers.saved(lambda file: plain.encrypt("password", file)))
    assert (outcome.data["code"], outcome.message[:19]) == ("unreadable_document", "a.xlsx is encrypted")

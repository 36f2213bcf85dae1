"""Documents as bytes, each written by a library that has no part in reading it."""

import datetime
import io

import docx
import nbformat
import pptx
import xlsxwriter
import xlwt
from ebooklib import epub
from odf import draw, opendocument, style, table, text
from PIL import Image
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import cidfonts, pdfmetrics

ROWS = [["City", "Count", "Share"], ["Київ", "12", "a"], ["東京", "34", "b"]]
TABLE = "| City | Count | Share |\n| --- | --- | --- |\n| Київ | 12 | a |\n| 東京 | 34 | b |"


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def png(colour, size=(40, 30)):
    return saved(lambda file: Image.new("RGB", size, colour).save(file, "PNG"))


def pdf(*pages, **options):
    """A page is text, the rows of a table, or a picture."""
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HeiseiMin-W3"))
    story = []
    for page in pages:
        if isinstance(page, str):
            font = "Helvetica" if page.isascii() else "HeiseiMin-W3"
            story.append(platypus.Paragraph(page, ParagraphStyle("", fontName=font)))
        elif isinstance(page, bytes):
            story.append(platypus.Image(io.BytesIO(page), 420, 640))
        else:
            story.append(platypus.Table(page, style=[("GRID", (0, 0), (-1, -1), 1, "black")]))
        story.append(platypus.PageBreak())
    return saved(lambda file: platypus.SimpleDocTemplate(file, **options).build(story))


def word(*paragraphs, header=None):
    document = docx.Document()
    document.add_heading("تقرير", 1)
    grid = document.add_table(len(ROWS), 3)
    grid.rows[0]._tr.get_or_add_trPr().append(docx.oxml.OxmlElement("w:tblHeader"))
    for row, values in zip(grid.rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if header:
        document.sections[0].header.paragraphs[0].text = header
    return saved(document.save)


def slides():
    deck = pptx.Presentation()
    first, second, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (5, 6, 5))
    first.shapes.title.text = "Σχέδιο"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    first.shapes.add_picture(io.BytesIO(png("red")), 0, 0)
    grid = second.shapes.add_table(len(ROWS), 3, 0, 0, 5_000_000, 2_000_000).table
    for row, values in zip(grid.rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    third.shapes.title.text = "Reserve"
    third.element.set("show", "0")
    return saved(deck.save)


def xlsx(fill, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, **options}) as book:
        fill(book)
    return file.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Продажи")
    sheet.write(1, 1, "東京")
    sheet.write(1, 2, datetime.date(2024, 2, 1), xlwt.easyxf(num_format_str="MM/DD/YY"))
    sheet.write(1, 3, 12.5)
    book.add_sheet("Other").write(0, 0, True)
    return saved(book.save)


def ods():
    book = opendocument.OpenDocumentSpreadsheet()
    sheet, row = table.Table(name="Продажи"), table.TableRow()
    for attributes, shown in (
        ({}, ""),
        ({"valuetype": "string"}, "東京"),
        ({"valuetype": "date", "datevalue": "2024-02-01"}, "02/01/24"),
        ({"valuetype": "float", "value": 12.5}, "13"),
    ):
        cell = table.TableCell(**attributes)
        cell.addElement(text.P(text=shown))
        row.addElement(cell)
    blank = table.TableRow()
    blank.addElement(table.TableCell())
    sheet.addElement(blank)
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    return saved(book.write)


def odt():
    document = opendocument.OpenDocumentText()
    document.text.addElement(text.H(outlinelevel=1, text="報告"))
    document.text.addElement(text.P(text="Привіт"))
    return saved(document.write)


def odp(*words):
    deck = opendocument.OpenDocumentPresentation()
    layout = style.PageLayout(name="layout")
    master = style.MasterPage(name="master", pagelayoutname=layout)
    deck.automaticstyles.addElement(layout)
    deck.masterstyles.addElement(master)
    for each in words:
        page, frame, box = draw.Page(masterpagename=master), draw.Frame(), draw.TextBox()
        box.addElement(text.P(text=each))
        frame.addElement(box)
        page.addElement(frame)
        deck.presentation.addElement(page)
    return saved(deck.write)


def book():
    made = epub.EpubBook()
    made.set_title("Tales")
    chapter = epub.EpubHtml(file_name="one.xhtml", content="<h1>報告</h1><p>Привіт</p>")
    made.add_item(chapter)
    made.add_item(epub.EpubNcx())
    made.spine = [chapter]
    return saved(lambda file: epub.write_epub(file, made))


def notebook(*cells, minor=5):
    made = nbformat.v4.new_notebook(cells=list(cells), metadata={"scale": 1e-07, "author": "Zoë"})
    made.nbformat_minor = minor
    for cell in made.cells if minor < 5 else ():
        del cell["id"]
    return (nbformat.writes(made) + "\n").encode()

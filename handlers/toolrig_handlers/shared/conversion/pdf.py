"""A PDF's pages as Markdown or as pictures."""

import base64
import io
import re
import unicodedata
from collections import Counter
from typing import Any

import anydoc
import pypdfium2

from toolrig_handlers.shared.conversion.parts import Converted, Refusal, Wanted, encrypted

_LONGEST_SIDE = 1_600
_PAGE_NUMBER = re.compile(r"\A\s*\d+ *\n|\n *\d+\s*\Z")
_HEBREW = re.compile("[\u05d0-\u05ea]")
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u06ff\ufb1d-\ufdff\ufe70-\ufefc]")
# A page with an image and less text than this is taken for a scan that has a stamp or a number on it.
_LEAST_TEXT = 100


def read(content: bytes, wanted: Wanted) -> Converted:
    document = _open(content)
    scans: list[str] = []

    def page_text(number: int) -> str:
        page = document[number - 1]
        plain = _plain_text(page)
        text = _markdown(document, number, plain) if plain else ""
        images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        if not plain or (len(plain) < _LEAST_TEXT and next(images, None)):
            scans.append(str(number))
        page.close()
        return f"<!-- page {number} -->\n{text}"

    converted = wanted.gather("page", range(1, len(document) + 1), page_text)
    if scans:
        listed = ", ".join(scans[:20]) + (" and more" if len(scans) > 20 else "")
        converted.notes.append(f"Little or no text, as in a scan, on page {listed}. image_view shows a PDF's `page`.")
    if "\n|---|" in converted.text:
        converted.notes.append("Tables are rebuilt from the layout. If a row looks wrong, image_view shows its page.")
    if _RIGHT_TO_LEFT.search(converted.text):
        converted.notes.append("Right-to-left text may be out of order.")
    if document.get_formtype() != pypdfium2.raw.FORMTYPE_NONE:
        converted.notes.append("What is filled into its form fields is not in this text. image_view shows it.")
    return converted


def picture(content: bytes, number: int) -> dict[str, Any]:
    document = _open(content)
    if number > len(document):
        raise Refusal("invalid_argument", f"has {len(document)} pages, so there is no page {number}.")
    document.init_forms()
    page = document[number - 1]
    png = io.BytesIO()
    page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil().save(png, "PNG")
    return {"png": base64.b64encode(png.getvalue()).decode(), "total_pages": len(document)}


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise encrypted() from error
        raise


def _plain_text(page: pypdfium2.PdfPage) -> str:
    text: str = page.get_textpage().get_text_bounded()
    # PDFium puts this mark for a hyphen that ends a line.
    return text.replace("\r\n", "\n").replace("\x02", "-\n").strip()


def _markdown(document: pypdfium2.PdfDocument, number: int, plain: str) -> str:
    """anydoc finds headings and tables, but refuses or drops some text. Such a page is given as PDFium reads it."""
    if _HEBREW.search(plain):
        # anydoc spells it backwards.
        return plain
    single = pypdfium2.PdfDocument.new()
    single.import_pages(document, [number - 1])
    saved = io.BytesIO()
    single.save(saved)
    single.close()
    try:
        markdown = anydoc.to_markdown_bytes(saved.getvalue(), "pdf")
    except anydoc.ConvertError:
        return plain
    lost = _letters(_PAGE_NUMBER.sub("", plain)) - _letters(markdown)
    return plain if lost else markdown


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text)))

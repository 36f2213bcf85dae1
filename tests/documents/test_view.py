"""PDF, Word, PowerPoint, OpenDocument, EPUB and archives in the document view."""

import base64
import hashlib
import io
import random
import subprocess
import tarfile
import zipfile

import pytest
from PIL import Image

from tests.documents import writers
from tests.support.browser_site import LOOPBACK_ONLY
from toolrig.testing import require_program
from toolrig.text.secrets import MARKER

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
PRICES = [["Item", "Price", "Stock"], ["Tea", "4.50", "12"], ["Rice", "2.25", "340"]]


@pytest.fixture
def view(rig, workspace):
    def read(name, content, **arguments):
        (workspace / name).write_bytes(content)
        return rig.call("file_read", path=name, view="document", **arguments)

    return read


def test_a_pdf_has_page_marks_tables_and_a_word_on_scans(view):
    content = writers.pdf(PRICES, "日本語のテキスト", writers.png("red"), "42")
    whole = view("a.pdf", content)
    assert whole.data["content"] == (
        "<!-- page 1 -->\n|Item|Price|Stock|\n|---|---|---|\n|Tea|4.50|12|\n|Rice|2.25|340|\n\n"
        "<!-- page 2 -->\n日本語のテキスト\n\n<!-- page 3 -->\n\n<!-- page 4 -->\n42\n"
    )
    assert "scan, on page 3. image_view" in whole.message
    facts = (whole.data["total_pages"], whole.data["bytes"], whole.data["sha256"])
    assert facts == (4, len(content), hashlib.sha256(content).hexdigest())
    chosen = view("no-suffix", content, pages="4-9, 2")
    assert chosen.data["content"] == "<!-- page 2 -->\n日本語のテキスト\n\n<!-- page 4 -->\n42\n"
    for pages in ("5", "0", "3-2", "first"):
        assert "has 4 pages" in view("a.pdf", content, pages=pages).message


def test_a_pdf_that_chromium_printed_in_other_scripts(view, tmp_path):
    require_program("chromium")
    lines = ["Привет мир, это длинная строка", "مرحبا بالعالم هذا تقرير", "שלום עולם"]
    source, printed = tmp_path / "a.html", tmp_path / "a.pdf"
    pages = "".join(f"<p dir=auto style='break-after: page'>{line}</p>" for line in lines)
    source.write_text(f"<meta charset=utf-8>{pages}", encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", f"--user-data-dir={tmp_path / 'profile'}"]
    command = ["chromium", *flags, *LOOPBACK_ONLY, f"--print-to-pdf={printed}", source.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    outcome = view("a.pdf", printed.read_bytes())
    assert [line for line in lines if line not in outcome.data["content"]] == []
    assert "Right-to-left" in outcome.message


def test_image_view_renders_a_page(rig, workspace):
    (workspace / "scan.pdf").write_bytes(writers.pdf(writers.png("red"), writers.png("blue")))
    outcome = rig.call("image_view", path="scan.pdf", page=2)
    picture = Image.open(io.BytesIO(base64.b64decode(outcome.images[0].data)))
    assert picture.getpixel((picture.width // 2, picture.height // 2))[:3] == (0, 0, 255)
    assert outcome.data["total_pages"] == 2
    assert "has 2 pages" in rig.fails("invalid_argument", "image_view", path="scan.pdf", page=3).message


def test_word_keeps_its_table_and_hides_secrets(view):
    outcome = view("a.docx", writers.word(f"key {TOKEN}", header="Draft"))
    assert outcome.data["content"] == f"# تقرير\n\n{writers.TABLE}\n\nkey {MARKER}\n"
    assert "Headers, footers and comments are not shown" in outcome.message
    assert "no fixed pages" in view("a.docx", writers.word(), pages="1").message


def test_a_long_document_is_paged_like_any_text(view):
    content = writers.word(*(f"Paragraph {number} " + "word " * 30 for number in range(600)))
    pages, line = [], 1
    while line:
        page = view("long.docx", content, start_line=line).data
        pages.append(page["content"])
        line = page["next_line"]
    assert len(pages) > 1
    assert "".join(pages) == view("long.docx", content, max_bytes=1_000_000).data["content"]


def test_slides_are_numbered(view):
    first, second, third = view("a.pptx", writers.slides()).data["content"].split("<!-- slide ")[1:]
    assert first.startswith("1 -->\n## Σχέδιο") and "Speak slowly" in first
    assert second.strip() == f"2 -->\n{writers.TABLE}"
    assert "Reserve" in third
    assert view("a.odp", writers.odp("один", "два"), pages="2").data["content"] == "<!-- slide 2 -->\nдва\n"


def test_opendocument_and_epub(view):
    for name, content in (("a.odt", writers.odt()), ("a.epub", writers.book())):
        assert "# 報告\n\nПривіт\n" in view(name, content).data["content"]


def test_archives_are_listed(view):
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("docs/résumé|1.txt", "hello")
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        entry = tarfile.TarInfo("docs/résumé|1.txt")
        entry.size = 5
        archive.addfile(entry, io.BytesIO(b"hello"))
    for name, file in (("a.zip", zipped), ("a.tar.gz", tarred)):
        listing = view(name, file.getvalue()).data["content"]
        assert listing == "| name | bytes |\n| --- | --- |\n| docs/résumé\\|1.txt | 5 |\n"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: writers.pdf("secret", encrypt="password"), "a.pdf is encrypted"),
        ("a.pdf", lambda: writers.pdf("cut")[:300], "a.pdf is damaged"),
        ("a.docx", lambda: writers.word()[:5_000], "a.docx is damaged"),
        ("a.bin", lambda: b"\0" + random.Random(1).randbytes(999), "a.bin is not a PDF"),
    ],
)
def test_what_cannot_be_read_names_its_cause(view, name, make, cause):
    outcome = view(name, make())
    assert outcome.data["code"] == "unreadable_document" and cause in outcome.message


def test_an_oversized_file_is_refused(rig, workspace):
    with (workspace / "big.pdf").open("wb") as file:
        file.truncate(65 << 20)
    assert "64 MB" in rig.fails("too_large", "file_read", path="big.pdf", view="document").message


def test_a_plain_read_points_to_the_view_and_text_needs_none(rig, workspace, view):
    for name, content in (("a.docx", writers.word()), ("a.pdf", writers.pdf("x")), ("a.ipynb", writers.notebook())):
        (workspace / name).write_bytes(content)
        assert 'view="document"' in rig.call("file_read", path=name).message
    assert view("a.md", b"# Hi\n").data == rig.data("file_read", path="a.md")
    export = view("export.xls", b"a\tb\n")
    assert export.data["content"] == "a\tb\n" and "plain text" in export.message
    rig.fails("invalid_argument", "file_read", path="a.pdf", pages="1")
    rig.fails("not_found", "file_read", path="b.pdf", view="document")


def test_web_fetch_converts_a_pdf_larger_than_a_page_may_be(web_site, rig):
    noise = Image.frombytes("RGB", (900, 900), random.Random(1).randbytes(900 * 900 * 3))
    content = writers.pdf(PRICES, writers.saved(lambda file: noise.save(file, "PNG")))
    assert len(content) > 2 << 20
    page = rig.data("web_fetch", url=web_site.put("/a", content, "application/octet-stream"))
    assert page["content"].startswith("<!-- page 1 -->\n|Item|Price|Stock|") and not page["truncated"]
    locked = web_site.put("/locked.pdf", writers.pdf("x", encrypt="password"), "application/pdf")
    assert "is encrypted" in rig.call("web_fetch", url=locked).message

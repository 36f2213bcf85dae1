"""What kind of text a response holds, and in which charset."""

import codecs
import re
from dataclasses import dataclass

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from toolrig.engines.files import encodings
from toolrig_handlers.web.download import Download

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = re.compile(
    r"text/.*|application/(.*\+)?(json|xml|yaml)|application/(x-)?(javascript|ndjson|sh|toml)|.*\+xml"
)
_UNKNOWN_TYPES = ("", "application/octet-stream")


@dataclass(frozen=True, slots=True)
class WebPage:
    text: str
    title: str | None = None
    note: str = ""
    # The end of a document is missing from the text.
    cut: bool = False


def is_text(download: Download) -> bool:
    if download.media_type not in _UNKNOWN_TYPES and not _TEXT_TYPES.fullmatch(download.media_type):
        return False
    start = download.body[:8192]
    charset = read_bom(start)[0] or http_content_type_encoding(download.response.headers.get("content-type")) or ""
    if download.media_type in _HTML_TYPES or charset.startswith(("utf-16", "utf-32")):
        return True
    # Servers call a file that they do not know text/plain.
    return not (b"\0" in start or start.startswith(b"%PDF-"))


def is_html(download: Download, source: str) -> bool:
    if download.media_type:
        return download.media_type in _HTML_TYPES
    return source.lstrip()[:15].lower().startswith(("<!doctype html", "<html"))


def decode(download: Download) -> str:
    """In a browser's order: the byte order mark, the header, the page's own declaration, then a guess."""
    body = download.body
    marked, mark = read_bom(body)
    declared = marked or http_content_type_encoding(download.response.headers.get("content-type"))
    # Markdown or JSON that quotes a <meta> tag declares nothing by it.
    is_markup = download.media_type in _UNKNOWN_TYPES or download.media_type.endswith(("html", "xml"))
    encoding = declared or (is_markup and html_body_declared_encoding(body)) or _guess(body)
    try:
        return body[len(mark or b"") :].decode(encoding, "replace")
    except (LookupError, UnicodeError):
        return body.decode(_guess(body), "replace")


def _guess(body: bytes) -> str:
    # The cap may have cut the last character in two.
    if "\ufffd" not in codecs.utf_8_decode(body, "replace", False)[0]:
        return "utf-8"
    return (encodings.detect(body) or encodings.WINDOWS_1252).codec

"""Texts, books and presentations."""

import io
import re
import zipfile
from xml.dom import minidom

import anydoc

from toolrig_handlers.shared.conversion.parts import Converted, Refusal, Wanted, encrypted

# For each format, the file that lists the slides, and the element that stands for one.
_SLIDE_LISTS = {"pptx": ("ppt/presentation.xml", "sldId"), "odp": ("content.xml", "page")}
_WORD_MARGINS = re.compile(r"word/(header\d*|footer\d*|comments)\.xml")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def refuse_encrypted(content: bytes) -> None:
    """Office wraps an encrypted file in another format, which a parser would call damaged."""
    if content.startswith(_COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise encrypted()
    if content.startswith(b"PK"):
        package = zipfile.ZipFile(io.BytesIO(content))
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b":encryption-data" in package.read(manifest):
            raise encrypted()


def read(content: bytes, kind: anydoc.Format, wanted: Wanted) -> Converted:
    if kind in _SLIDE_LISTS:
        return _slides(content, kind, wanted)
    wanted.refuse_pages()
    converted = Converted(_markdown(content, kind))
    if kind == "docx" and any(map(_WORD_MARGINS.fullmatch, zipfile.ZipFile(io.BytesIO(content)).namelist())):
        converted.notes.append("Headers, footers and comments are not shown.")
    return converted


def _markdown(content: bytes, kind: anydoc.Format) -> str:
    try:
        markdown = anydoc.to_markdown_bytes(content, kind)
    except anydoc.EncryptedError as error:
        raise encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise Refusal("too_large", f"is too large once unpacked: {error}.") from error
    # An escape inside a token would keep it from being recognized as a secret.
    return markdown.replace("\\_", "_")


def _slides(content: bytes, kind: anydoc.Format, wanted: Wanted) -> Converted:
    """anydoc does not say where a slide ends, so it is given a presentation of one slide at a time."""
    listing, tag = _SLIDE_LISTS[kind]
    package = zipfile.ZipFile(io.BytesIO(content))
    tree = minidom.parseString(package.read(listing))
    slides = list(tree.getElementsByTagNameNS("*", tag))
    if not slides:
        return Converted("", total_pages=0)
    holder = slides[0].parentNode
    assert isinstance(holder, minidom.Element)
    # PowerPoint's sections name the slides a second time.
    slides = [slide for slide in slides if slide.parentNode is holder]
    for slide in slides:
        holder.removeChild(slide)
    rest = _without_media(package, listing)

    def slide_text(number: int) -> str:
        holder.appendChild(slides[number - 1])
        single = io.BytesIO(rest)
        with zipfile.ZipFile(single, "a") as copy:
            copy.writestr(listing, tree.toxml("utf-8"))
        holder.removeChild(slides[number - 1])
        return f"<!-- slide {number} -->\n{_markdown(single.getvalue(), kind)}"

    return wanted.gather("slide", range(1, len(slides) + 1), slide_text)


def _without_media(package: zipfile.ZipFile, left_out: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for name in package.namelist():
            if name != left_out:
                copy.writestr(name, package.read(name) if name.endswith((".xml", ".rels", "mimetype")) else b"")
    return packed.getvalue()

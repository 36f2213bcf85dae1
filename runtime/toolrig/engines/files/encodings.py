"""Which encoding a file has, and how its bytes are shown. Read, edit, patch and grep all decide it here."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

from toolrig.base.errors import ToolError
from toolrig.engines.files import code_pages
from toolrig.engines.files.limits import MOST_EDITED_BYTES

# One stretch of this size decides, so that a line looks the same however the file is read.
HEAD_BYTES = 65_536
# A NUL after this many bytes does not make a file binary.
NUL_WINDOW = 8_000

_CHUNK_BYTES = 1 << 20
_CONTROL_BYTES = bytes({*range(32)} - {*b"\t\n\f\r\x1b"})
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_LEAST_UNMARKED_CHARACTERS = 4


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str
    codec: str
    bom: bytes = b""
    # Bytes per code unit. With 1, ASCII stands for itself and byte 10 is always a line feed.
    width: int = 1
    # A carriage return in a file that has no line feed. Only `sniff` sees enough of a file to tell.
    line_end: str = "\n"
    # Neither a mark, clean UTF-8 nor the caller settled it.
    guessed: bool = False
    # Other code pages that the file may well be in.
    rivals: tuple[str, ...] = ()

    @property
    def lossless(self) -> str:
        """The error handler under which undecodable input survives a round trip."""
        return "surrogateescape" if self.width == 1 else "surrogatepass"

    def decode(self, data: bytes) -> str:
        """Bytes from after the BOM, as they are shown."""
        return self.shown(data.decode(self.codec, self._tolerant))

    def shown(self, text: str) -> str:
        """Make losslessly decoded text printable, character for character. A stray byte shows as in Windows-1252."""
        if text.isascii() or not _SURROGATE.search(text):
            return text
        return text.translate(_STRAY_BYTES) if self.width == 1 else _SURROGATE.sub("\ufffd", text)

    def chunks(self, file: BinaryIO) -> Iterator[str]:
        """The rest of a file as it is shown, in pieces of bounded size."""
        decoder = codecs.getincrementaldecoder(self.codec)(self._tolerant)
        while data := file.read(_CHUNK_BYTES):
            yield self.shown(decoder.decode(data))
        yield self.shown(decoder.decode(b"", final=True))

    def whole_characters(self, data: bytes) -> int:
        """How many of these bytes are left once a character that is cut short is taken off their end."""
        decoder = codecs.getincrementaldecoder(self.codec)(self._tolerant)
        decoder.decode(data)
        return len(data) - len(decoder.getstate()[0])

    @property
    def _tolerant(self) -> str:
        return "surrogateescape" if self.width == 1 else "replace"


UTF_8 = Encoding("utf-8", "utf-8")
WINDOWS_1252 = Encoding("cp1252", "cp1252")
# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKED = (
    Encoding("utf-8-sig", "utf-8", codecs.BOM_UTF8),
    Encoding("utf-32-le", "utf-32-le", codecs.BOM_UTF32_LE, 4),
    Encoding("utf-32-be", "utf-32-be", codecs.BOM_UTF32_BE, 4),
    Encoding("utf-16-le", "utf-16-le", codecs.BOM_UTF16_LE, 2),
    Encoding("utf-16-be", "utf-16-be", codecs.BOM_UTF16_BE, 2),
)
_UNMARKED = tuple(Encoding(codec, codec, width=2, guessed=True) for codec in ("utf-16-le", "utf-16-be"))


def named(name: str | None) -> Encoding | None:
    """The encoding that a caller's `encoding` parameter names, if it names one."""
    if not name:
        return None
    try:
        codec = codecs.lookup(name.strip().lower().replace("windows-", "cp")).name.removesuffix("-sig")
        if codec.startswith(("utf-16", "utf-32")):
            codec = codec if codec.endswith("e") else f"{codec}-le"
            return Encoding(codec, codec, width=len("a".encode(codec)))
        # Pages and searches begin at any line, so ASCII must stand for itself wherever it is.
        plain = bytes(range(128))
        if plain.decode(codec, "surrogateescape") == plain.decode() and not codec.startswith("iso2022"):
            return Encoding(codec, codec)
    except (LookupError, ValueError):
        pass
    raise ToolError(
        "invalid_argument",
        f"`encoding` cannot be {name[:50]!r}. Name UTF-8, UTF-16, UTF-32 or a code page that extends ASCII, "
        "such as gbk, shift_jis or cp1251. Convert other files with iconv.",
    )


def detect(data: bytes, stated: Encoding | None = None) -> Encoding | None:
    """The encoding of a whole file. None means binary. Only a byte order mark overrules a `stated` one."""
    return _decide(io.BytesIO(data), stated)


def decode(data: bytes) -> str | None:
    """A whole file as it is shown: no BOM, line endings as they are. None means binary."""
    encoding = detect(data)
    return encoding.decode(data[len(encoding.bom) :]) if encoding else None


def sniff(file: BinaryIO, stated: Encoding | None = None) -> Encoding | None:
    """Detect an open file's encoding, and leave it positioned after the BOM, ready for `Encoding.chunks`."""
    file.seek(0)
    has_feed = b"\n" in file.read(HEAD_BYTES)
    file.seek(0)
    encoding = _decide(file, stated)
    if encoding and (encoding.width > 1 or not has_feed):
        file.seek(len(encoding.bom))
        if ends_lines_with_cr(islice(encoding.chunks(file), MOST_EDITED_BYTES // _CHUNK_BYTES)):
            encoding = replace(encoding, line_end="\r")
    file.seek(len(encoding.bom) if encoding else 0)
    return encoding


def of_text(sample: bytes) -> Encoding:
    """The encoding of bytes that are known to be text, and have no mark."""
    text, used = codecs.utf_8_decode(sample[:HEAD_BYTES], "ignore", len(sample) < HEAD_BYTES)
    strays = used - len(text.encode())
    # A few stray bytes do not make a UTF-8 file a legacy one.
    if strays * 2 <= len(text) - len(text.encode("ascii", "ignore")):
        return replace(UTF_8, guessed=True) if strays else UTF_8
    codec, rivals = code_pages.guess(sample[:used])
    return Encoding(codec, codec, guessed=True, rivals=rivals)


def ends_lines_with_cr(pieces: Iterable[str]) -> bool:
    """As in a classic Mac file. Beside line feeds, a lone carriage return ends no line, as for grep."""
    has_return = False
    for piece in pieces:
        if "\n" in piece:
            return False
        has_return = has_return or "\r" in piece
    return has_return


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Only a line feed ends one, as for grep; `str.splitlines` also breaks at form feeds."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def _reads_as_text(sample: bytes, encoding: Encoding) -> bool:
    """With no mark, UTF-16 must be mostly ASCII, and free of the control characters that small numbers give."""
    text = encoding.decode(sample)
    in_ascii = text.encode("ascii", "ignore")
    is_clean = len(sample) % 2 == 0 and in_ascii == in_ascii.translate(None, _CONTROL_BYTES)
    return is_clean and len(in_ascii) >= max(len(text) / 2, _LEAST_UNMARKED_CHARACTERS)


def _decide(file: BinaryIO, stated: Encoding | None) -> Encoding | None:
    head = file.read(HEAD_BYTES)
    for encoding in _MARKED:
        if head.startswith(encoding.bom):
            return None if "\0" in encoding.decode(head[:NUL_WINDOW]) else encoding
    if stated:
        return None if "\0" in stated.decode(head[:NUL_WINDOW]) else stated
    if b"\0" in head[:NUL_WINDOW]:
        return next((encoding for encoding in _UNMARKED if _reads_as_text(head[:NUL_WINDOW], encoding)), None)
    if head.isascii():
        return of_text(_first_beyond_ascii(file))
    encoding = of_text(head)
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return None if encoding.codec != "utf-8" and controls > max(len(head) // 32, 1) else encoding


def _first_beyond_ascii(file: BinaryIO) -> bytes:
    """The next stretch of a file that says something about its encoding. Empty if there is none."""
    while file.tell() < MOST_EDITED_BYTES and (stretch := file.read(HEAD_BYTES)):
        if not stretch.isascii():
            return stretch
    return b""

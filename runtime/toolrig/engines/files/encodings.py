"""Which encoding a file has, and how its bytes are shown. Read, edit, patch and grep all decide it here."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

from toolrig.engines.files.limits import MOST_EDITED_BYTES

# Only this much of a file decides, so that a line looks the same however the file is read.
HEAD_BYTES = 65_536
# A NUL after this many bytes does not make a file binary.
NUL_WINDOW = 8_000

_CHUNK_BYTES = 1 << 20
_CONTROL_BYTES = bytes({*range(32)} - {*b"\t\n\f\r\x1b"})
_SURROGATE = re.compile("[\ud800-\udfff]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}")
_ASCII_BYTES = bytes(range(128))
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_NON_LATIN_CODECS = ["cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp932", "euc_jp", "gb18030", "cp949"]
_LEAST_EVIDENCE = 24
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
_UNMARKED = (Encoding("utf-16-le", "utf-16-le", width=2), Encoding("utf-16-be", "utf-16-be", width=2))


def detect(data: bytes) -> Encoding | None:
    """The encoding of a file that starts with `data` (all of it, or at least `HEAD_BYTES`). None means binary."""
    head = data[:HEAD_BYTES]
    for encoding in _MARKED:
        if head.startswith(encoding.bom):
            return None if "\0" in encoding.decode(head[:NUL_WINDOW]) else encoding
    if b"\0" in head[:NUL_WINDOW]:
        return next((encoding for encoding in _UNMARKED if _reads_as_text(head[:NUL_WINDOW], encoding)), None)
    if head.isascii() or is_mostly_utf8(head, complete=len(head) < HEAD_BYTES):
        return UTF_8
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return None if controls > max(len(head) // 32, 1) else _legacy(head)


def is_mostly_utf8(data: bytes, *, complete: bool = True) -> bool:
    """A few stray bytes do not make a UTF-8 file a legacy one."""
    text, used = codecs.utf_8_decode(data, "ignore", complete)
    strays = used - len(text.encode())
    return strays <= len(text) - len(text.encode("ascii", "ignore"))


def decode(data: bytes) -> str | None:
    """A whole file as it is shown: no BOM, line endings as they are. None means binary."""
    encoding = detect(data)
    return encoding.decode(data[len(encoding.bom) :]) if encoding else None


def sniff(file: BinaryIO) -> Encoding | None:
    """Detect an open file's encoding, and leave it positioned after the BOM, ready for `Encoding.chunks`."""
    file.seek(0)
    encoding = detect(head := file.read(HEAD_BYTES))
    if encoding and (encoding.width > 1 or b"\n" not in head):
        file.seek(len(encoding.bom))
        if ends_lines_with_cr(islice(encoding.chunks(file), MOST_EDITED_BYTES // _CHUNK_BYTES)):
            encoding = replace(encoding, line_end="\r")
    file.seek(len(encoding.bom) if encoding else 0)
    return encoding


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


def _legacy(head: bytes) -> Encoding:
    # Latin text has its accents one or two at a time, and detectors guess wildly at it. Other scripts come in runs.
    in_runs = sum(map(len, _HIGH_RUN.findall(head)))
    if in_runs < _LEAST_EVIDENCE or in_runs * 2 < len(head.translate(None, _ASCII_BYTES)):
        return WINDOWS_1252
    from charset_normalizer import from_bytes

    lines = head.split(b"\n")
    whole = lines[:-1] if len(head) == HEAD_BYTES and len(lines) > 1 else lines
    best = from_bytes(b"\n".join(line for line in whole if not line.isascii()), cp_isolation=_NON_LATIN_CODECS).best()
    return Encoding(best.encoding, best.encoding) if best else WINDOWS_1252

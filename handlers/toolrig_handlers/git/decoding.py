"""Git's diffs and blames hold each file's own bytes. Here they become the letters that a read of the file shows."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.engines.files.encodings import UTF_8, Encoding
from toolrig.jail.workspace import Location

_NEXT_FILE = re.compile(rb"^(?=diff --)", re.MULTILINE)
_NEW_PATH = re.compile(rb'^\+\+\+ (?:b/([^\t\n]*)|"b/(.*)")', re.MULTILINE)


def decode_patch(root: Path, patch: bytes) -> str:
    """The patch's paths start from `root`."""
    if patch.isascii():
        return patch.decode()
    pieces = []
    for section in _NEXT_FILE.split(patch):
        header, first_hunk, rest = section.partition(b"\n@@")
        pieces += [UTF_8.decode(header), decode_lines(_file_in(root, header), first_hunk + rest)]
    return "".join(pieces)


def decode_lines(file: Location | None, data: bytes) -> str:
    """Lines that git quotes from any version of this file, which may no longer exist."""
    if data.isascii():
        return data.decode()
    encoding = _encoding_on_disk(file) or encodings.of_text(data)
    if encoding.guessed:
        return encoding.decode(data)
    # The file is UTF-8 now. Lines that are not come from before it was converted.
    lines = data.splitlines(keepends=True)
    former = encodings.of_text(b"".join(line for line in lines if not _is_utf8(line)))
    return "".join(line.decode() if _is_utf8(line) else former.decode(line) for line in lines)


def _file_in(root: Path, header: bytes) -> Location | None:
    named = _NEW_PATH.search(header)
    if not named:
        return None
    path = os.fsdecode(named[1] or codecs.escape_decode(named[2])[0])
    return Location(root, tuple(path.split("/")))


def _encoding_on_disk(file: Location | None) -> Encoding | None:
    if file is None:
        return None
    with suppress(ToolError, OSError), file.reader() as reader:
        encoding = encodings.sniff(reader)
        if encoding and encoding.width == 1:
            return encoding
    return None


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line

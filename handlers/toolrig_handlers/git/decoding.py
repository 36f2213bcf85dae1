"""Git's diffs hold each file's own bytes. Here they become the letters that a read of the file shows."""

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
        pieces += [UTF_8.decode(header), _decode_hunks(root, header, first_hunk + rest)]
    return "".join(pieces)


def _decode_hunks(root: Path, header: bytes, hunks: bytes) -> str:
    if hunks.isascii():
        return hunks.decode()
    encoding = _encoding_on_disk(root, header) or encodings.of_text(hunks)
    if encoding.guessed:
        return encoding.decode(hunks)
    # The file is UTF-8 now. Lines that are not come from before it was converted.
    lines = hunks.splitlines(keepends=True)
    former = encodings.of_text(b"".join(line for line in lines if not _is_utf8(line)))
    return "".join(line.decode() if _is_utf8(line) else former.decode(line) for line in lines)


def _encoding_on_disk(root: Path, header: bytes) -> Encoding | None:
    named = _NEW_PATH.search(header)
    if not named:
        return None
    path = os.fsdecode(named[1] or codecs.escape_decode(named[2])[0])
    with suppress(ToolError, OSError), Location(root, tuple(path.split("/"))).reader() as file:
        encoding = encodings.sniff(file)
        if encoding and encoding.width == 1:
            return encoding
    return None


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line

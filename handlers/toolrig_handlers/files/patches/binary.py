"""What `git diff --binary` gives: deflated content or a delta, in lines of base85."""

import base64
import hashlib
import io
import re
import string
import zlib

from toolrig.base.errors import ToolError
from toolrig.engines.files.limits import MOST_EDITED_BYTES, refuse_beyond
from toolrig_handlers.files.patches.model import BinaryHunk, Cursor

HEADER = "GIT binary patch"

_OPENING = re.compile(r"(literal|delta) (\d{1,12})")
_OBJECT_IDS = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64})\.\.([0-9a-f]{40}|[0-9a-f]{64})\b")
# A line's first letter says how many bytes it holds.
_LENGTHS = {letter: length for length, letter in enumerate(string.ascii_uppercase + string.ascii_lowercase, 1)}
_MORE = 0x80
_COPY_OF_NO_LENGTH = 0x10000


def parse(cursor: Cursor, index: str) -> BinaryHunk:
    """`index` is the header that names the content before and after."""
    ids, opening = _OBJECT_IDS.match(index), _OPENING.fullmatch(cursor.peek(1))
    if not ids or not opening:
        raise cursor.error("a binary diff needs its whole `index` line, and then `literal` or `delta` with a size.")
    cursor.index += 2
    deflated = bytearray()
    while line := cursor.peek():
        try:
            deflated += base64.b85decode(line[1:])[: _LENGTHS[line[0]]]
        except (KeyError, ValueError) as error:
            raise cursor.error("expected a line of base85, or the empty line that ends them.") from error
        cursor.take()
    # The block that follows leads back to the old content. The caller passes over it, as over any prose.
    return BinaryHunk(opening[1] == "delta", int(opening[2]), bytes(deflated), ids[1], ids[2])


def apply_binary(path: str, old: bytes, hunk: BinaryHunk) -> bytes:
    if not _is_named(old, hunk.old_id):
        raise ToolError("no_match", f"{path} is not the file that this binary diff was made from. Nothing was written.")
    refuse_beyond(MOST_EDITED_BYTES, hunk.size, f"{path}, once patched,", "Use a command for this.")
    try:
        data = zlib.decompressobj().decompress(hunk.deflated, hunk.size + 1)
        new = _from_delta(path, old, io.BytesIO(data)) if hunk.is_delta else data
    except (zlib.error, IndexError):
        new = None
    if new is None or not _is_named(new, hunk.new_id):
        raise ToolError("invalid_patch", f"The binary diff of {path} is damaged. Nothing was written.")
    return new


def _is_named(content: bytes, object_id: str) -> bool:
    """An id of zeros stands for no file."""
    if not object_id.strip("0"):
        return not content
    digest = hashlib.new("sha1" if len(object_id) == 40 else "sha256", b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest() == object_id


def _from_delta(path: str, old: bytes, delta: io.BytesIO) -> bytes:
    """The format is in gitformat-pack(5). Raises IndexError where it is cut short."""
    # It opens with the two sizes, which the object ids make needless.
    for _ in range(2):
        while delta.read(1)[0] & _MORE:
            pass
    new = bytearray()
    while instruction := delta.read(1):
        if instruction[0] & _MORE:
            # Each low bit says whether one byte of the offset or of the length is given.
            fields = bytes(delta.read(1)[0] if instruction[0] >> bit & 1 else 0 for bit in range(7))
            start, length = int.from_bytes(fields[:4], "little"), int.from_bytes(fields[4:], "little")
            new += old[start : start + (length or _COPY_OF_NO_LENGTH)]
        else:
            new += delta.read(instruction[0])
        refuse_beyond(MOST_EDITED_BYTES, len(new), f"{path}, once patched,", "Use a command for this.")
    return bytes(new)

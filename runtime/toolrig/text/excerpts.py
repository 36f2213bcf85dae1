"""Bytes of output as text that fits a result."""

from toolrig.text.capture import Capture
from toolrig.text.secrets import LONGEST_SECRET, redact

# A cut moves to a line's end if one is this near, so that it splits no word, number or secret.
_NEAR_BYTES = 400


def decode(data: bytes | bytearray) -> str:
    return data.decode(errors="replace")


def clip(text: str, most: int) -> str:
    """Text that must be cut is redacted first, or the cut could leave the start of a secret that no pattern knows."""
    return text if len(text) <= most else redact(text[: most + LONGEST_SECRET])[:most] + "…"


def start_of(data: bytes, room: int) -> bytes:
    """The longest start within `room` bytes, cut between lines or characters."""
    if len(data) <= room:
        return data
    line_end = data.rfind(b"\n", max(0, room - _NEAR_BYTES), room) + 1
    return data[:line_end] if line_end else whole_characters(data[:room])


def end_of(data: bytes, room: int) -> bytes:
    """Like `start_of`, from the other end."""
    start = len(data) - room
    if start <= 0:
        return data
    line_end = data.find(b"\n", start - 1, min(start + _NEAR_BYTES, len(data) - 1)) + 1
    return data[line_end:] if line_end else from_first_character(data[start:])


def whole_characters(data: bytes) -> bytes:
    """Without the first bytes of a character whose last ones are missing."""
    for back in range(1, min(4, len(data) + 1)):
        byte = data[-back]
        if byte & 0xC0 != 0x80:
            # A character's first byte gives its length.
            length = 1 + (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0)
            return data[:-back] if length > back else data
    return data


def from_first_character(data: bytes) -> bytes:
    start = 0
    while start < min(3, len(data)) and data[start] & 0xC0 == 0x80:
        start += 1
    return data[start:]


def excerpt(capture: Capture, room: int) -> tuple[str, bool]:
    """All of a stream, or its start and end around a line that says what is missing; and whether it was cut."""
    head, tail = bytes(capture.head), bytes(capture.tail)
    if not capture.dropped:
        head = tail = head + tail
        if len(head) <= room:
            return decode(head), False
    start = start_of(head, room // 2)
    end = end_of(tail, room // 2)
    gap = f"[… {capture.total - len(start) - len(end)} bytes left out …]\n"
    return decode(start) + ("" if start.endswith(b"\n") else "\n") + gap + decode(end), True

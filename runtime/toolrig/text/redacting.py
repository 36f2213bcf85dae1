"""Redacting a program's output, in which a secret may straddle two chunks or two pages."""

import re

from toolrig.text.secrets import LONGEST_SECRET, MARKER, Secret, find_secrets

# What marks a value as a secret, such as `password = "`, stands at most this far before it.
_LONGEST_LEAD = 600


class StreamRedactor:
    """Holds back an unfinished line, or an unfinished private key, until the rest has come."""

    def __init__(self) -> None:
        self._shown = b""
        self._held = b""

    def feed(self, chunk: bytes) -> bytes:
        """What can be shown now. An empty chunk is the stream's end."""
        waiting = self._held + chunk
        cut = _safe_cut(waiting) if chunk else len(waiting)
        self._held = waiting[cut:]
        if not cut:
            return b""
        before = self._shown
        self._shown = (before + waiting[:cut])[-_LONGEST_LEAD:]
        return redact_part(before + waiting, len(before), len(before) + cut)


def redact_part(data: bytes, start: int, end: int) -> bytes:
    """`data[start:end]`, also without its share of a secret that begins before it or ends after it."""
    pieces, kept_from = [], start
    for secret in _secrets_in(data):
        if secret.start < end and secret.end > start:
            first, last = max(secret.start, start), min(secret.end, end)
            pieces += [data[kept_from:first], re.sub(rb"[^\r\n]+", MARKER.encode(), data[first:last])]
            kept_from = last
    return b"".join([*pieces, data[kept_from:end]])


def _secrets_in(data: bytes) -> list[Secret]:
    # Secrets are ASCII, and with one character a byte the offsets stay the same.
    return find_secrets(data.decode("latin-1"))


def _safe_cut(data: bytes) -> int:
    earliest = max(0, len(data) - LONGEST_SECRET)
    cut = max(data.rfind(b"\n", earliest), data.rfind(b"\r", earliest)) + 1
    key_start = data.rfind(b"-----BEGIN ", earliest, cut)
    if key_start >= 0 and data.find(b"-----END ", key_start, cut) < 0:
        cut = data.rfind(b"\n", earliest, key_start) + 1
    if cut or len(data) < 4 * LONGEST_SECRET:
        return cut
    # A very long line is cut where no secret stands.
    for secret in _secrets_in(data):
        if secret.start < earliest < secret.end:
            return secret.end
    return earliest

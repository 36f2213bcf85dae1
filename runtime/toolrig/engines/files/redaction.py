"""Secrets in users' files: hidden in what is shown, and never replaced by what hid them."""

import re
from collections import Counter
from collections.abc import Iterator

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.text.secrets import LONGEST_SECRET, MARKER, find_secrets

_TEXT_OF_A_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def hidden_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts of `text[start:end]` that each show as one marker. A secret that reaches in from outside counts."""
    origin = max(start - LONGEST_SECRET, 0)
    for secret in find_secrets(text[origin : end + LONGEST_SECRET]):
        for line in _TEXT_OF_A_LINE.finditer(text, max(origin + secret.start, start), min(origin + secret.end, end)):
            yield line.span()


def excerpt(text: str, start: int, end: int) -> str:
    """`text[start:end]`, safe to show and with every line break in place."""
    pieces = []
    for hidden_from, hidden_to in hidden_spans(text, start, end):
        pieces += [text[start:hidden_from], MARKER]
        start = hidden_to
    return "".join([*pieces, text[start:end]])


def refuse_marker_over_secret(path: str, before: bytes, after: bytes) -> None:
    new = encodings.decode(after) or ""
    if MARKER not in new:
        return
    old = encodings.decode(before) or ""
    if _marked_lines(new) - _marked_lines(old) and _secrets(old) - _secrets(new):
        raise ToolError(
            "secret_overwrite",
            f"This would put {MARKER} in place of a real secret in {path}. Reads show that marker, but the file holds "
            "the secret. Edit around it, so that the marker is not in the new text.",
        )


def _marked_lines(text: str) -> Counter[str]:
    return Counter(line.strip() for line in text.split("\n") if MARKER in line)


def _secrets(text: str) -> Counter[str]:
    return Counter(text[start:end] for start, end in hidden_spans(text, 0, len(text)))

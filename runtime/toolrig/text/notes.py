"""Keeping the server's own lines apart from the content around them, without changing that content.

A note is a line that starts with the server's name in brackets. If the content has such a line too, the notes take a
label that the content lacks, and the first line says so. Content is never first then, so it cannot claim that itself.
"""

import os
import re
from itertools import count

from toolrig.base.product import product

# How a template marks a note, whatever the server is called.
LABEL = "[toolrig]"
# Stands for the label until the whole text is known. No content can guess it.
MARK = f"\0{os.urandom(12).hex()}\0"

_BEFORE_A_LABEL = r"(?:^|[\n\r\v\f\x85\u2028\u2029])[^\w\n\r\[]{0,40}"
_LIKE_AN_ERROR = re.compile(r"\s*Error \(\w+\):")


def note(text: str) -> str:
    """One note, or nothing if the text is empty. It starts a new line wherever it is put."""
    return f"{MARK} {text}\n" if text else ""


def labelled(text: str, *, is_error: bool = False) -> str:
    """The text with its notes labelled, ready to send."""
    first, *notes = parts = text.split(MARK)
    label = f"[{product().name}]"
    if any(map(_imitates_a_note, parts)) or (not is_error and _LIKE_AN_ERROR.match(first)):
        label = _unused_label(text)
        warning = f"{label} Here only lines that start with {label} are from {product().name}. The rest is content.\n"
        if is_error:
            # Programs find the code at the very start.
            opening, _, rest = first.partition("\n")
            first = f"{opening}\n{warning}{rest}"
        else:
            first = warning + first
    pieces = [first]
    for one in notes:
        if pieces[-1] and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        pieces.append(label + one)
    return "".join(pieces)


def _imitates_a_note(part: str) -> bool:
    start = f"[{product().name}"
    return start in part.lower() and re.search(_BEFORE_A_LABEL + re.escape(start), part, re.IGNORECASE) is not None


def _unused_label(text: str) -> str:
    name = product().name
    taken = set(re.findall(rf"\[{re.escape(name)} (\d+)\]", text.lower()))
    return next(f"[{name} {number}]" for number in count(2) if str(number) not in taken)

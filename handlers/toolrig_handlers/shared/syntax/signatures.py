"""A declaration's header as an outline shows it."""

import re

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'(?!\w)|->|=>|::|\w+|.""")
_OPENING = ("(", "[", "{", "<")
_CLOSING = (")", "]", "}", ">")


def on_one_line(header: str) -> str:
    words = " ".join(header.split())
    return re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", words).rstrip(" :;{")


def without_types(signature: str) -> str:
    """`f(self, a: int = 1) -> int` becomes `f(a)`. A type before its name, as in C, stays."""
    kept = []
    depth = 0
    # While something is being left out, the depth at which it began.
    skipped_at = None
    for token in _TOKEN.findall(signature):
        if token in _CLOSING:
            depth -= 1
        if skipped_at and (depth < skipped_at or (depth == skipped_at and token == ",")):
            skipped_at = None
        starts_type = token in (":", "->") or (token == "=" and depth > 0)
        if skipped_at is None and starts_type:
            skipped_at = depth
        if skipped_at is None:
            kept.append(token)
        if token in _OPENING:
            depth += 1
    return re.sub(r"(?<=\()(?:self|cls)(?:, |(?=\)))| +(?=[,)]|$)", "", "".join(kept))

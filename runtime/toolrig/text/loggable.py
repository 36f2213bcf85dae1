"""Callers' values in a form fit for a log: short, redacted, and valid text."""

import re
from collections.abc import Collection
from itertools import islice
from typing import Any

from toolrig.base.model import JsonObject
from toolrig.text.secrets import redact
from toolrig.text.surrogates import without_surrogates
from toolrig.text.urls import without_keys_in_urls

_LONGEST_TEXT = 300
_LONGEST_ENDING = 800
# Redaction looks this far past the cut, so that the cut cannot leave the start of a secret behind.
_LOOK_AHEAD = 4_000
_MOST_ITEMS = 20
_MOST_CHARACTERS = 1_500
_COST_OF_A_VALUE = 20
_HIDDEN = "[hidden]"
# For free-form objects, such as a downstream tool's arguments, whose keys no spec can mark.
_SECRET_KEY = re.compile(r"(?:passw(?:or)?d|passphrase|secret|token|authorization|cookie|(?:api|access|private).?key)$")


def clip(text: str) -> str:
    """The text's start, redacted, with its full length if it was cut."""
    clean: str = without_surrogates(without_keys_in_urls(redact(text[: _LONGEST_TEXT + _LOOK_AHEAD])))
    if len(clean) <= _LONGEST_TEXT:
        return clean
    return f"{clean[:_LONGEST_TEXT]}… ({len(text)} characters)"


def clip_start(text: str) -> str:
    """The text's end, redacted. It starts with an ellipsis if it was cut."""
    clean: str = without_surrogates(redact(text[-_LONGEST_ENDING - _LOOK_AHEAD :]))
    return clean if len(clean) <= _LONGEST_ENDING else f"…{clean[-_LONGEST_ENDING:]}"


def one_line(text: str, width: int) -> str:
    """For a terminal, where an agent's control characters must not act."""
    line = "".join(char if char.isprintable() else "\ufffd" for char in " ".join(text.split())[: width + 1])
    return line if len(line) <= width else line[: width - 1] + "…"


def summarize(value: Any, sensitive: Collection[tuple[str, ...]] = ()) -> Any:
    """Any JSON value within about 2,000 characters. `sensitive` holds the key paths to hide."""
    return _Summary(sensitive).of(value, ())


def holds_any(value: Any, paths: Collection[tuple[str, ...]]) -> bool:
    """Whether something was given at one of these key paths. Text in place of an object may hold anything."""
    # No recursion: a refused call's arguments may be nested to any depth.
    pending = [(value, path) for path in paths]
    while pending:
        value, path = pending.pop()
        if value is not None and (not path or isinstance(value, str)):
            return True
        if isinstance(value, dict):
            pending.append((value.get(path[0]), path[1:]))
        elif isinstance(value, list):
            pending += ((item, path) for item in value)
    return False


class _Summary:
    def __init__(self, sensitive: Collection[tuple[str, ...]]) -> None:
        self._sensitive = sensitive
        self._room = _MOST_CHARACTERS

    def of(self, value: Any, path: tuple[str, ...]) -> Any:
        self._room -= _COST_OF_A_VALUE
        if self._room < 0:
            return "…"
        if value is not None and self._hides(value, path):
            return _HIDDEN
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return self._object(value, path)
        if isinstance(value, list):
            items = [self.of(item, path) for item in value[:_MOST_ITEMS] if self._room > 0]
            return items if len(items) == len(value) else [*items, f"… ({len(value)} items)"]
        return value

    def _object(self, value: JsonObject, path: tuple[str, ...]) -> JsonObject:
        kept = {
            self._text(key): self.of(item, (*path, key))
            for key, item in islice(value.items(), _MOST_ITEMS)
            if self._room > 0
        }
        return kept if len(kept) == len(value) else {**kept, "…": f"{len(value)} keys"}

    def _text(self, text: str) -> str:
        clipped = clip(text)
        self._room -= len(clipped)
        return clipped

    def _hides(self, value: Any, path: tuple[str, ...]) -> bool:
        if isinstance(value, str) and path and _SECRET_KEY.search(path[-1][-20:].lower()):
            return True
        # Text in place of an array or object is malformed input that may hold the sensitive part.
        return any(
            hidden == path or (isinstance(value, str) and hidden[: len(path)] == path) for hidden in self._sensitive
        )

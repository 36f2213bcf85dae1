"""Messages that keep their advice apart from their facts.

Advice names a tool's own parameters, such as "Pass recursive=true." A tool that calls it under other names, as a facade
does, gives its own words for each piece of advice. Nobody has to search another tool's sentences.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Advice:
    """A part of a message that holds only for the tool that gave it. Share it as a constant, to match it by."""

    text: str


class _Worded(str):
    """Text like any other, which also knows the parts that it was made of."""

    parts: tuple[str | Advice, ...]

    def __new__(cls, *parts: str | Advice) -> Self:
        message = super().__new__(cls, "".join(map(_text_of, parts)))
        message.parts = parts
        return message


def worded(*parts: str | Advice) -> str:
    """The parts as one message. Join messages with this or `sentences`: `+` and f-strings forget the advice."""
    if not parts:
        return ""
    return _Worded(*(inner for part in parts for inner in _parts_of(part)))


def sentences(*parts: str | Advice | None, separator: str = " ") -> str:
    """Like `worded`, with a separator between the parts that are not empty."""
    joined: list[str | Advice] = []
    for part in filter(None, parts):
        joined += [separator, part] if joined else [part]
    return worded(*joined)


def in_other_words(message: str, words: Mapping[Advice, str]) -> str:
    """The message with these words in place of each piece of advice that they are given for."""
    parts = (words.get(part, part.text) if isinstance(part, Advice) else part for part in _parts_of(message))
    return "".join(parts)


def _parts_of(part: str | Advice) -> Iterator[str | Advice]:
    if isinstance(part, _Worded):
        yield from part.parts
    else:
        yield part


def _text_of(part: str | Advice) -> str:
    return part.text if isinstance(part, Advice) else part

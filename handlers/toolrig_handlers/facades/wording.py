"""A main tool's advice names parameters and tools that a facade's caller does not have."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from toolrig import ToolError
from toolrig.text.advice import Advice, in_other_words


@contextmanager
def advising(words: Mapping[Advice, str]) -> Iterator[None]:
    """A failure in the block has these words in place of the main tool's advice."""
    try:
        yield
    except ToolError as error:
        raise ToolError(error.code, in_other_words(error.message, words)) from error


def lines(*parts: str | None) -> str:
    return "\n".join(part.removesuffix("\n") for part in parts if part)

"""One page of a language server's answers."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from toolrig import Call
from toolrig.text.paging import fit_items

Found = TypeVar("Found")
Shown = TypeVar("Shown")
Page = TypeVar("Page")

MOST_ITEMS = 200


def joined(remarks: Iterable[str]) -> str:
    """A message made of these sentences, each once."""
    return " ".join(filter(None, dict.fromkeys(remarks)))


async def page_of(
    call: Call,
    found: Sequence[Found],
    offset: int,
    show: Callable[[Found], Shown],
    build: Callable[[list[Shown], int | None], Page],
) -> Page:
    """The page that starts at `offset`. `build` is given its items and the next offset. `show` may read files."""

    def page(shown: list[Shown]) -> Page:
        end = offset + len(shown)
        return build(shown, end if end < len(found) else None)

    wanted = found[offset : offset + MOST_ITEMS]
    return await asyncio.to_thread(fit_items, page, map(show, wanted), call.fits)

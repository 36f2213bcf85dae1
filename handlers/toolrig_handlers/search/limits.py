"""What ends a search early: its deadline, or a full result."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from toolrig import Call
from toolrig.base.errors import ToolError
from toolrig.text.advice import Advice, worded
from toolrig.text.paging import fit_items
from toolrig_generated.models.search import Settings

Item = TypeVar("Item")
Page = TypeVar("Page")

_MOST_RESULT_BYTES = 16_000_000


class Deadline:
    def __init__(self, call: Call) -> None:
        self._seconds = call.configured(Settings).search_timeout_s
        self._end = time.monotonic() + self._seconds

    def left(self) -> float:
        """Seconds from now. Raises TimeoutError when there are none, as `regex` does in the middle of a match."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds

    def expire(self) -> None:
        self._end = 0

    def error(self, **partial: object) -> ToolError:
        return ToolError(
            "timeout",
            f"The search was stopped after {self._seconds:g} s. Search fewer files, simplify the pattern, "
            "or raise the `search_timeout_s` setting.",
            **partial,
        )


@dataclass(frozen=True, slots=True)
class ItemLimit:
    """The `most` items that a call wants. Asking for more than the `usual` number raises its size limit in step."""

    most: int
    usual: int
    # The parameter that sets `most`, and the result's key for the items.
    parameter: str | Advice
    key: str


async def first_page(
    call: Call, source: Iterable[Item], limit: ItemLimit, deadline: Deadline, build: Callable[[list[Item], str], Page]
) -> Page:
    """Draw on a lazy `source` in a thread, until a result is full. A time-out's error holds the items so far.

    `build` is given the items, and a notice if there are more.
    """
    scaled = min(call.result_limit * limit.most // limit.usual, _MOST_RESULT_BYTES)
    # A model's client would cut the middle out of a larger text.
    if not call.caller.reads_text:
        call.result_limit = max(call.result_limit, scaled)
    drawn: list[Item] = []

    def draw() -> Iterator[Item]:
        # One more than is wanted tells whether there are more.
        for item in islice(source, min(limit.most + 1, sys.maxsize)):
            drawn.append(item)
            yield item

    def page(items: list[Item]) -> Page:
        shown = items[: limit.most]
        if len(shown) == len(drawn):
            return build(shown, "")
        if call.caller.reads_text and len(shown) < limit.most:
            return build(shown, f"Cut at {len(shown)} to fit a page; there are more. Narrow the search.")
        cause = f"Cut at {len(shown)}; there are more. Narrow the search, or raise "
        return build(shown, worded(cause, limit.parameter, "."))

    try:
        return await asyncio.to_thread(fit_items, page, draw(), call.fits)
    except TimeoutError:
        so_far = drawn[: limit.most]
        raise fit_items(lambda items: deadline.error(**{limit.key: items}, truncated=True), so_far, call.fits) from None
    except asyncio.CancelledError:
        # A thread cannot be cancelled, but this one watches the deadline.
        deadline.expire()
        raise

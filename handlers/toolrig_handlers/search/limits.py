"""What ends a search early: its deadline, or a full result."""

import asyncio
import time
from collections.abc import Iterable
from typing import Generic, TypeVar

from pydantic_core import to_json

from toolrig import Call
from toolrig.base.errors import ToolError
from toolrig_generated.models.search import Settings

Item = TypeVar("Item")

_ENVELOPE_BYTES = 2_000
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


class SearchPage(Generic[Item]):
    """The items that fit a result. Asking for more than the `usual` number raises its size limit in proportion."""

    def __init__(self, call: Call, most: int, usual: int) -> None:
        call.result_limit = max(call.result_limit, min(call.result_limit * most // usual, _MOST_RESULT_BYTES))
        self.items: list[Item] = []
        self.truncated = False
        self._most = most
        self._room = max(call.result_limit - _ENVELOPE_BYTES, call.result_limit // 2)

    async def fill(self, source: Iterable[Item], deadline: Deadline, name: str) -> None:
        """Draw on a lazy `source` in a thread. After a time-out, the error holds the items so far under `name`."""
        try:
            await asyncio.to_thread(self._take, source)
        except TimeoutError:
            raise deadline.error(**{name: self.items}, truncated=True) from None
        except asyncio.CancelledError:
            # A thread cannot be cancelled, but this one watches the deadline.
            deadline.expire()
            raise

    def cut_notice(self, parameter: str) -> str:
        if not self.truncated:
            return ""
        return f"Cut at {len(self.items)}; there are more. Narrow the search, or raise `{parameter}`."

    def _take(self, source: Iterable[Item]) -> None:
        for item in source:
            self._room -= len(to_json(item)) + 1
            if len(self.items) == self._most or (self._room < 0 and self.items):
                self.truncated = True
                return
            self.items.append(item)


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))

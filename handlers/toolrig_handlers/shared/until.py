"""A caller's regular expression, which ends a wait for output and cannot hang the server."""

import asyncio
import re

from toolrig.base.errors import ToolError

_PATIENCE_S = 5
# Colours and cursor movements, and the carriage return before a line break.
_UNSEEN = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r(?=\n)")


class Until:
    def __init__(self, pattern: str, *, note: str = "") -> None:
        """`note` is what the caller must know if the search fails half-way."""
        import regex

        self._note = note
        try:
            self._pattern = regex.compile(pattern, regex.MULTILINE)
        except (regex.error, RecursionError) as error:
            raise ToolError("invalid_pattern", f"`until` is not a valid regular expression: {error}.") from error

    async def found_in(self, text: str) -> bool:
        try:
            return await asyncio.to_thread(self._search, text)
        except TimeoutError as error:
            message = f"`until` takes too long to match. Use a simpler pattern. {self._note}"
            raise ToolError("invalid_pattern", message.rstrip()) from error

    def _search(self, text: str) -> bool:
        # The text as it was written and as it looks, so that both `>>> $` and `>>>$` find a prompt.
        plain = _UNSEEN.sub("", text)
        spellings = {text, plain, plain.rstrip(" ")}
        return any(self._pattern.search(each, concurrent=True, timeout=_PATIENCE_S) for each in spellings)


def describe_miss(*, could_wait: bool) -> str:
    return "`until` did not match." + (" Set `wait_s` to wait for it." if could_wait else "")

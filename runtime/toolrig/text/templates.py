"""The Jinja templates of a spec's `text` key, and the filters that they can use."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from jinja2 import ChainableUndefined, Environment, Template, Undefined

from toolrig.base.model import JsonObject
from toolrig.text.facts import one_line
from toolrig.text.notes import LABEL, MARK

# Colours, cursor movements and window titles.
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-~]")


def plain(output: str | None) -> str:
    """A command's output without terminal codes."""
    return _ESCAPES.sub("", output or "")


def line(value: Any) -> str:
    """A value that cannot break its line, such as a path: as it is, or else quoted."""
    return "" if value is None or isinstance(value, Undefined) else one_line(value)


def utc(epoch_seconds: float) -> str:
    """A time to the minute, such as 2031-05-04T17:20Z."""
    try:
        return f"{datetime.fromtimestamp(epoch_seconds, UTC):%Y-%m-%dT%H:%MZ}"
    except (OverflowError, OSError, ValueError):
        return str(epoch_seconds)


def by(items: Sequence[JsonObject], key: str) -> dict[Any, list[JsonObject]]:
    """The items under each value of a key. Unlike Jinja's `groupby`, it keeps their order."""
    groups: dict[Any, list[JsonObject]] = {}
    for item in items:
        groups.setdefault(item[key], []).append(item)
    return groups


class _JsonEnvironment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """A key wins over a method, so that `page.items` and `row.values` are data."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


ENVIRONMENT = _JsonEnvironment(
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    # An optional key may be missing, and so may a newer one in a result from an older worker.
    undefined=ChainableUndefined,
    finalize=lambda value: "" if value is None else value,
)
ENVIRONMENT.filters.update(plain=plain, line=line, utc=utc, by=by)


def fill(source: str, data: Any, arguments: Mapping[str, Any]) -> str:
    """The template's text, with its notes still to be labelled. It sees the keys of `data`, `data` and `args`."""
    keys = data if isinstance(data, dict) else {}
    return _compiled(source).render({"data": data, "args": arguments, **keys})


@cache
def _compiled(source: str) -> Template:
    return ENVIRONMENT.from_string(source.replace(LABEL, MARK))

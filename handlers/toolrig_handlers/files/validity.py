"""Telling the caller that a change has turned a valid JSON, notebook, TOML or YAML file into an invalid one."""

import json
import tomllib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import PurePath
from typing import NamedTuple

from toolrig import Location, ToolError
from toolrig.base.threads import in_thread
from toolrig.engines.files import encodings
from toolrig.engines.files.limits import MEGABYTE
from toolrig_handlers.files.notebooks.notebook import fault_in, has_too_many_values

_MOST_NAMED = 5


class _Format(NamedTuple):
    name: str
    # Raises ValueError, with the place.
    check: Callable[[str], object]
    # A larger file would take too long.
    most_bytes: int


def _check_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg} (at line {error.lineno}, column {error.colno})") from error


def _check_notebook(text: str) -> None:
    if has_too_many_values(text):
        return
    if fault := fault_in(_check_json(text)):
        raise ValueError(fault)


def _check_yaml(text: str) -> None:
    """By its events, so that an application's own tags pass, and no alias is expanded."""
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                raise ValueError(f"the alias *{event.anchor} has no anchor (at line {event.start_mark.line + 1})")  # type: ignore[union-attr]
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        place = f" (at line {error.problem_mark.line + 1})" if error.problem_mark else ""
        begun = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise ValueError(f"{error.problem}{place}{begun}") from error
    except yaml.YAMLError as error:
        raise ValueError(str(error).partition("\n")[0]) from error


_FORMATS = {
    ".json": _Format("valid JSON", _check_json, 16 * MEGABYTE),
    ".ipynb": _Format("a valid notebook", _check_notebook, 64 * MEGABYTE),
    ".toml": _Format("valid TOML", tomllib.loads, 2 * MEGABYTE),
    ".yaml": _Format("valid YAML", _check_yaml, 2 * MEGABYTE),
    ".yml": _Format("valid YAML", _check_yaml, 2 * MEGABYTE),
}


@asynccontextmanager
async def watching(*locations: Location) -> AsyncIterator[list[str]]:
    """Enter it inside the change. When the block ends, the list has a sentence for each file that it broke."""
    notices: list[str] = []
    watched = [location for location in locations if _suffix(location) in _FORMATS]
    before = await in_thread(lambda: [_text(location) for location in watched]) if watched else []
    yield notices
    if any(before):
        notices += await in_thread(_notices, watched, before)


def _notices(locations: Sequence[Location], texts_before: Sequence[str | None]) -> list[str]:
    notices = []
    for location, before in zip(locations, texts_before, strict=True):
        form = _FORMATS[_suffix(location)]
        after = _text(location)
        if before is None or after is None:
            continue
        fault = _fault(form, after)
        if fault and not _fault(form, before):
            notices.append(f"{location.relative} is no longer {form.name}: {fault}. Mend it, or undo this change.")
    if len(notices) > _MOST_NAMED:
        notices[_MOST_NAMED:] = [f"{len(notices) - _MOST_NAMED} more files are no longer valid."]
    return notices


def _fault(form: _Format, text: str) -> str | None:
    try:
        form.check(text)
    except (ValueError, RecursionError) as error:
        return str(error)[:300]
    return None


def _suffix(location: Location) -> str:
    return PurePath(location.relative).suffix.lower()


def _text(location: Location) -> str | None:
    """None if the file is missing, binary or too large to check."""
    most = _FORMATS[_suffix(location)].most_bytes
    with suppress(ToolError, OSError), location.reader() as file:
        data = file.read(most + 1)
        if len(data) <= most:
            return encodings.decode(data)
    return None

"""Typed events: how one part learns what another did without importing it."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from toolrig.base.model import JsonObject
from toolrig.catalog.hooks import EventHook, Hooks, Lazy

if TYPE_CHECKING:
    from toolrig.base.results import Result
    from toolrig.core.call import Call
    from toolrig.jail.workspace import Location

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Event:
    call: "Call"


@dataclass(frozen=True, slots=True)
class CallEnded(Event):
    """`entry` is the call's audit entry, bounded and redacted. Not sent for tools with `audit: false`."""

    result: "Result"
    entry: JsonObject


@dataclass(frozen=True, slots=True)
class FilesChanging(Event):
    """A tool has locked these paths, and has not yet changed them. `FilesChanged` follows only if it does."""

    change_id: str
    locations: Sequence["Location"]


@dataclass(frozen=True, slots=True)
class FilesChanged(Event):
    """A tool changed files. A listener may answer with keys for that tool's result, such as `diagnostics`."""

    change_id: str
    locations: Sequence["Location"]


@dataclass(frozen=True, slots=True)
class ChangesRecorded(FilesChanged):
    """A command or another call changed files behind the file tools' back. `FilesChanged` listeners do not get it."""


@dataclass(frozen=True, slots=True)
class ChangedOutside(Event):
    """`call` found changes that no call made. A listener answers with the `jobs` or `terminals` that ran `since`."""

    since: float


AnEvent = TypeVar("AnEvent", bound=Event)


class Events:
    def __init__(self, hooks: Iterable[Hooks]) -> None:
        self._listeners: defaultdict[str, list[EventHook]] = defaultdict(list)
        self._unloaded: defaultdict[str, list[Lazy[EventHook]]] = defaultdict(list)
        for group in hooks:
            for name, load in group.events.items():
                self._unloaded[name].append(load)

    def listen(self, kind: type[AnEvent], listener: Callable[[AnEvent], Awaitable[JsonObject | None]]) -> None:
        self._listeners[kind.__name__].append(listener)

    async def emit(self, event: Event) -> JsonObject:
        """Tell each listener in turn, and merge their answers. A listener's failure never fails the call."""
        name = type(event).__name__
        listeners = self._listeners[name]
        for load in self._unloaded.pop(name, ()):
            try:
                listeners.append(load())
            except Exception:
                logger.exception("A hook for %s cannot be loaded, and stays off until the server restarts", name)
        answers: JsonObject = {}
        for listener in listeners:
            try:
                answers.update(await listener(event) or {})
            except Exception:
                logger.exception("A listener for %s failed", name)
        return answers

"""The events that a file watcher would have sent a server between two surveys. Everything here blocks."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from wcmatch import glob

from toolrig import JsonObject
from toolrig_handlers.lsp.registry import Registration
from toolrig_handlers.lsp.survey import FileEvent, Survey

# Beyond this a fresh start is quicker, and writing the events would hold up every other call.
MOST_EVENTS = 2_000


def file_events(
    earlier: Survey, now: Survey, registration: Registration, watchers: Sequence[JsonObject]
) -> dict[str, FileEvent] | None:
    """Those for the files that the server covers or has asked to hear of. None if they are too many."""
    patterns = [each["globPattern"] for each in watchers]
    # Telling too much does no harm, so only the last part of each pattern counts.
    names = {(each if isinstance(each, str) else each["pattern"]).rpartition("/")[2] for each in patterns}
    matcher = glob.compile(sorted(names), flags=glob.BRACE | glob.DOTGLOB | glob.IGNORECASE, limit=0)
    watched = (
        (path, event)
        for path, event in now.changes_since(earlier).items()
        if registration.covers(path) or matcher.match(os.path.basename(path))
    )
    events = dict(islice(watched, MOST_EVENTS + 1))
    return events if len(events) <= MOST_EVENTS else None


def folder_events(root: Path, earlier: Survey, events: dict[str, FileEvent]) -> dict[str, FileEvent]:
    """The folders that came or went with these files. A server may not look into a new one until it is told of it."""
    left = _folders_of(path for path, event in events.items() if event == FileEvent.DELETED)
    entered = _folders_of(path for path, event in events.items() if event == FileEvent.CREATED)
    new = entered - _folders_of([str(root / "any"), *earlier.files]) if entered else set()
    gone = {folder for folder in left if not os.path.isdir(folder)}
    return dict.fromkeys(sorted(gone), FileEvent.DELETED) | dict.fromkeys(sorted(new), FileEvent.CREATED)


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders = set()
    for path in paths:
        folder = os.path.dirname(path)
        while folder not in folders:
            folders.add(folder)
            folder = os.path.dirname(folder)
    return folders

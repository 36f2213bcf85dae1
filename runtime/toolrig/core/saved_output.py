"""`.toolrig/output/`, where what is too long for a result is saved."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.jail.workspace import Location

if TYPE_CHECKING:
    from toolrig.core.call import Call

# The older files may take this many times `saved_output_bytes`.
_OLDER_FILES_FACTOR = 3
_MOST_OLDER_FILES = 1_000


def place_for_output(call: "Call", suffix: str) -> Location:
    """Where this call's output goes. The oldest files are removed to make room."""
    location = call.workspace.scratch("output", call.id + suffix)
    _prune(location.absolute.parent, call.settings.saved_output_bytes * _OLDER_FILES_FACTOR)
    return location


def _prune(folder: Path, most_bytes: int) -> None:
    files = []
    for path in folder.glob("c_*"):
        # Another call may be pruning too.
        with suppress(OSError):
            files.append((path.lstat(), path))
    files.sort(key=lambda file: file[0].st_mtime_ns, reverse=True)
    total = 0
    for place, (status, path) in enumerate(files):
        total += status.st_size
        if total > most_bytes or place >= _MOST_OLDER_FILES:
            with suppress(OSError):
                os.unlink(path)

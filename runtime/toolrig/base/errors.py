"""One exception tree: what toolrig raises on purpose, always with a message fit to show."""

import difflib
import errno
from collections.abc import Iterable
from typing import Any

from toolrig.base.platforms import system


class ToolrigError(Exception):
    """A failure that a person can mend. The command line prints it without a traceback."""


class ToolError(ToolrigError):
    """A call failed. `code` is one of the spec's error codes; `data` is whatever partial result there is."""

    def __init__(self, code: str, message: str, /, **data: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.data = data


_OS_ERRORS = {
    errno.ENOENT: ("not_found", "Check the path."),
    errno.EEXIST: ("already_exists", "Choose another path."),
    errno.EISDIR: ("not_a_file", "Name a file."),
    errno.ENOTDIR: ("not_a_directory", "A part of the path is not a folder."),
    errno.EACCES: ("permission_denied", system.access_advice),
    errno.EPERM: ("permission_denied", "Check its owner and mode."),
    errno.EROFS: ("read_only_disk", "Use a writable disk."),
    errno.ENOSPC: ("disk_full", "Free some space and try again."),
    errno.EDQUOT: ("disk_full", "Free some space and try again."),
    errno.ENAMETOOLONG: ("invalid_argument", "Use a shorter name."),
}


def from_os_error(error: OSError, subject: str | None = None) -> ToolError:
    """Give an operating system failure its error code. `subject` is the path as the caller knows it."""
    code, advice = _OS_ERRORS.get(error.errno or 0, ("io_error", ""))
    subject = subject or (error.filename if isinstance(error.filename, str) else None)
    cause = error.strerror or str(error) or type(error).__name__
    return ToolError(code, f"{f'{subject}: ' if subject else ''}{cause}. {advice}".strip())


def did_you_mean(name: str, known: Iterable[str], *, cutoff: float = 0.5) -> str:
    """A sentence, with a leading space, that offers the nearest known name. Empty when none is near."""
    nearest = difflib.get_close_matches(name[:200], list(known), n=1, cutoff=cutoff)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""

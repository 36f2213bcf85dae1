"""The source's end: the listed files, read as one stream. It blocks, so it runs on a thread."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Sequence

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import Location, Workspace
from toolrig.remote.transfer import manifest
from toolrig.remote.transfer.manifest import Entry

BLOCK_BYTES = 1024 * 1024


def locate_source(workspace: Workspace, path: str) -> Location:
    source = workspace.existing(path)
    if not (source.absolute.is_file() or source.absolute.is_dir()):
        raise ToolError("not_a_file", f"{source.relative} is neither a regular file nor a folder.")
    return source


class Stream:
    """The contents of `entries` under `top`, in order, with the digest of all that has been read."""

    def __init__(self, top: Location, entries: Sequence[Entry], *, check_times: bool = True) -> None:
        self.digest = hashlib.sha256()
        self.offset = 0
        self._top = top
        self._check_times = check_times
        self._files = deque(entry for entry in entries if entry.size)
        self._descriptor: int | None = None
        self._left = 0

    def read(self, size: int) -> bytes:
        pieces = []
        while size and self._files:
            entry = self._files[0]
            if self._descriptor is None:
                self._descriptor, self._left = entry.under(self._top).open(os.O_RDONLY), entry.size
            piece = os.read(self._descriptor, min(size, self._left))
            pieces.append(piece)
            size -= len(piece)
            self._left -= len(piece)
            if not (piece and self._left):
                status = os.fstat(self._descriptor)
                if (
                    status.st_size != entry.size
                    or self._left
                    or (self._check_times and status.st_mtime_ns != entry.mtime_ns)
                ):
                    raise ToolError(
                        "source_changed",
                        f"{entry.under(self._top).relative} changed during the transfer. Try again.",
                    )
                self._files.popleft()
                self.close()
        data = b"".join(pieces)
        self.digest.update(data)
        self.offset += len(data)
        return data

    def skip_to(self, offset: int, abandoned: threading.Event) -> None:
        while self.offset < offset and self.read(min(BLOCK_BYTES, offset - self.offset)):
            if abandoned.is_set():
                raise ToolError("cancelled", "The transfer was stopped.")

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def list_source(workspace: Workspace, source: Location) -> tuple[list[Entry], list[Entry]]:
    """The entries to send, and those to leave behind: denied paths, sockets, pipes and devices."""

    def allowed(entry: Entry) -> bool:
        return not entry.path or (entry.kind != "special" and not workspace.is_denied(entry.name_under(source)))

    def is_staging(entry: Entry) -> bool:
        return entry.kind == "dir" and entry.path.rpartition("/")[2].startswith(manifest.STAGING_PREFIX)

    sent: list[Entry] = []
    skipped: list[Entry] = []
    for entry in manifest.scan(source, lambda folder: allowed(folder) and not is_staging(folder)):
        # Another transfer's partial copy is nobody's data yet.
        if not is_staging(entry):
            (sent if allowed(entry) else skipped).append(entry)
    return sent, skipped

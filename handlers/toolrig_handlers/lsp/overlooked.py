"""Source files that a server's search may get wrong unless they are open.

One that is not plain UTF-8 may be skipped, or have its columns counted in another way.
A new one may not be indexed yet. And pyright forgets one that was opened before it had listed the project's files.
"""

import codecs
import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from toolrig import ToolError, Workspace
from toolrig_handlers.lsp.sources import LARGEST_SOURCE_BYTES, Source
from toolrig_handlers.lsp.survey import Stamp

_NEW_FOR_NS = 60 * 10**9


class OverlookedFiles:
    def __init__(self, at_start: Collection[str]) -> None:
        self._at_start = frozenset(at_start)
        self._plain: dict[str, Stamp] = {}
        self.opened_early: set[str] = set()

    def mentioning(self, word: str, workspace: Workspace, files: Mapping[str, Stamp]) -> list[Source]:
        """Blocks. A plain file is read again only once it has changed."""
        found, lately = [], time.time_ns() - _NEW_FOR_NS
        for path, stamp in files.items():
            is_early = path in self.opened_early
            if self._plain.get(path) == stamp and not is_early:
                continue
            with suppress(ToolError, OSError):
                location = workspace.resolve(path)
                with location.reader() as file:
                    data = file.read(LARGEST_SOURCE_BYTES)
                if not is_early and _is_plain_utf8(data) and (path in self._at_start or stamp[0] < lately):
                    self._plain[path] = stamp
                elif word in (source := Source.read(location)).text:
                    found.append(source)
        return found


def _is_plain_utf8(data: bytes) -> bool:
    return data.isascii() or not (data.startswith(codecs.BOM_UTF8) or "\ufffd" in data.decode(errors="replace"))

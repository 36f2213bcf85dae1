"""Reading a job's log, which its writer may be rotating at the same time."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toolrig.engines.processes.keeper import segment_offsets, segment_path
from toolrig.text.excerpts import decode
from toolrig.text.redacting import redact_part
from toolrig.text.secrets import LONGEST_SECRET

_TRIES = 5


@dataclass(frozen=True, slots=True)
class Log:
    """Offsets count from the job's first byte ever. `start` is where its latest attempt began."""

    folder: Path
    start: int
    redacts: bool = False

    def bounds(self) -> tuple[int, int]:
        """The offsets of the oldest byte that is kept, and of the next to come."""
        for _ in range(_TRIES):
            with suppress(FileNotFoundError):
                if offsets := self._offsets():
                    return offsets[0], offsets[-1] + os.path.getsize(segment_path(str(self.folder), offsets[-1]))
        return self.start, self.start

    def read(self, begin: int, most: int) -> tuple[int, bytes]:
        """Unbroken bytes from `begin`, or from the oldest that is kept; and the offset where they do begin."""
        begin = max(begin, self.start)
        for _ in range(_TRIES):
            data = b""
            with suppress(FileNotFoundError):
                offsets = self._offsets()
                begin = max(begin, offsets[0]) if offsets else begin
                for offset, following in zip(offsets, [*offsets[1:], None], strict=False):
                    position = begin + len(data)
                    if offset <= position and (following is None or position < following) and len(data) < most:
                        with open(segment_path(str(self.folder), offset), "rb") as file:
                            file.seek(position - offset)
                            data += file.read(most - len(data))
                return begin, data
            if data:
                return begin, data
        return begin, b""

    def text(self, begin: int, data: bytes) -> str:
        """Bytes that were read from `begin`, as a result may show them."""
        if not self.redacts or not data:
            return decode(data)
        first, before = self.read(begin - LONGEST_SECRET, begin - max(begin - LONGEST_SECRET, self.start))
        before = before[: max(0, begin - first)]
        after = self.read(begin + len(data), LONGEST_SECRET)[1]
        return decode(redact_part(before + data + after, len(before), len(before) + len(data)))

    def _offsets(self) -> list[int]:
        return [offset for offset in segment_offsets(str(self.folder)) if offset >= self.start]

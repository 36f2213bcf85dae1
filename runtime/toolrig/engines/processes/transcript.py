"""A command's output for its caller: streamed as progress, cut to fit the result, and saved when it is long."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, TypeVar

from toolrig.base.errors import ToolError
from toolrig.core.call import Call
from toolrig.core.saved_output import place_for_output
from toolrig.text.advice import sentences
from toolrig.text.capture import Capture
from toolrig.text.excerpts import decode, end_of, excerpt, from_first_character, whole_characters
from toolrig.text.paging import fit
from toolrig.text.redacting import StreamRedactor
from toolrig.text.secrets import redact

Outcome = TypeVar("Outcome")

_MOST_SHOWN_BYTES = 10_000_000
_LEAST_SHOWN_BYTES = 200
_PROGRESS_INTERVAL_S = 0.1
_PROGRESS_BYTES = 4_000
_NOT_UTF8 = "Some output is not UTF-8, and shows as \ufffd. If it is text, convert it, as with `iconv`."


@dataclass(frozen=True, slots=True)
class Shown:
    stdout: str
    stderr: str
    truncated: bool
    output_path: str | None = None
    note: str = ""


class Transcript:
    def __init__(self, call: Call, max_output_bytes: int | None) -> None:
        self._call = call
        self._asked = max_output_bytes is not None
        self._room = min(max_output_bytes or call.result_limit, _MOST_SHOWN_BYTES)
        self._stdout = Capture(self._room, self._room)
        self._stderr = Capture(self._room, self._room)
        self._saved = _Saved(call, self._room)
        streams = (self._stdout, self._stderr) if call.settings.redact_output else ()
        self._redactors = {stream: StreamRedactor() for stream in streams}
        self._unsent = b""
        self._lost = 0

    def on_stdout(self, chunk: bytes) -> None:
        self._take(self._stdout, chunk)

    def on_stderr(self, chunk: bytes) -> None:
        self._take(self._stderr, chunk)

    def note_loss(self, count: int) -> None:
        """Some output went by before it could be read."""
        if count:
            self._lost += count
            self.on_stdout(f"\n[… {count} bytes lost …]\n".encode())

    @asynccontextmanager
    async def recording(self) -> AsyncIterator[None]:
        sending = asyncio.create_task(self._send_progress()) if self._call.caller.on_progress else None
        try:
            yield
        except BaseException:
            self._saved.finish()
            raise
        finally:
            if sending:
                sending.cancel()

    def fitted(self, describe: Callable[[Shown], Outcome]) -> Outcome:
        """The outcome that `describe` makes of as much output as the caller asked for, or else as fits a result."""
        # A stream that a background process holds open has not ended by itself.
        for stream in self._redactors:
            self._take(stream, b"")
        if self._asked:
            outcome = describe(self._shown(self._room))
            self._call.make_room_for(outcome)
            return outcome
        return fit(lambda room: describe(self._shown(room)), self._room, self._call.fits, least=_LEAST_SHOWN_BYTES)

    def _shown(self, room: int) -> Shown:
        # The shorter stream goes first and takes at most half, so that a flood on one cannot hide the other.
        shorter, longer = sorted((self._stdout, self._stderr), key=lambda capture: capture.total)
        first, first_cut = excerpt(shorter, room // 2)
        second, second_cut = excerpt(longer, room - min(shorter.total, room // 2))
        stdout, stderr = (first, second) if shorter is self._stdout else (second, first)
        garbled = ("\ufffd" in first and not _is_utf8(shorter)) or ("\ufffd" in second and not _is_utf8(longer))
        warning = _NOT_UTF8 if garbled else ""
        if not (first_cut or second_cut or self._lost):
            return Shown(stdout, stderr, truncated=False, note=warning)
        note = sentences(self._where_the_rest_is, warning)
        return Shown(stdout, stderr, True, self._saved.path, note)

    @cached_property
    def _where_the_rest_is(self) -> str:
        """The first use saves the output."""
        self._saved.begin()
        return self._saved.finish(self._lost)

    def _take(self, capture: Capture, chunk: bytes) -> None:
        if self._redactors:
            chunk = self._redactors[capture].feed(chunk)
        if chunk:
            capture.feed(chunk)
            self._saved.feed(chunk)
            if self._call.caller.on_progress:
                self._unsent = (self._unsent + chunk)[-2 * _PROGRESS_BYTES :]

    async def _send_progress(self) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_INTERVAL_S)
            ready = whole_characters(self._unsent)
            self._unsent = self._unsent[len(ready) :]
            if ready:
                # A client that has stopped listening is no reason to fail the command.
                with suppress(Exception):
                    await self._call.progress(redact(decode(end_of(ready, _PROGRESS_BYTES))))


class _Saved:
    """Both streams in the order they came. They stay in memory until they are known to be too long to show."""

    def __init__(self, call: Call, room: int) -> None:
        self.path: str | None = None
        self._call = call
        self._room = room
        self._cap = call.settings.saved_output_bytes
        self._beyond = Capture(0, min(self._cap // 4, 1024 * 1024))
        self._space = self._cap - min(self._cap // 4, 1024 * 1024)
        self._held = bytearray()
        self._file: BinaryIO | None = None
        self._failure = ""

    def feed(self, chunk: bytes) -> None:
        if self._file:
            self._write(chunk[: self._space])
            self._beyond.feed(chunk[self._space :])
            self._space = max(0, self._space - len(chunk))
        elif not self._failure:
            self._held += chunk
            if len(self._held) > self._room:
                self.begin()

    def begin(self) -> None:
        if self._file or self._failure:
            return
        try:
            location = place_for_output(self._call, ".log")
            self._file = location.create()
        except (ToolError, OSError) as error:
            self._failure = str(error)
            return
        self.path = location.relative
        held, self._held = bytes(self._held), bytearray()
        self.feed(held)

    def finish(self, lost: int = 0) -> str:
        """Close the file, and say what is in it."""
        dropped = self._beyond.dropped
        if self._file:
            self._write((f"\n[… {dropped} bytes not saved …]\n".encode() if dropped else b"") + self._beyond.tail)
            with suppress(OSError):
                self._file.close()
        if self._failure:
            return f"The output was cut, and could not all be saved ({self._failure})."
        what = f"all but {dropped + lost} bytes" if dropped + lost else "all of it"
        return f"The output was cut; {what} is in {self.path}."

    def _write(self, data: bytes) -> None:
        if self._file and data and not self._failure:
            try:
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                self._failure = error.strerror or str(error)


def _is_utf8(capture: Capture) -> bool:
    head, tail = bytes(capture.head), bytes(capture.tail)
    try:
        (whole_characters(head) + from_first_character(tail) if capture.dropped else head + tail).decode()
    except UnicodeDecodeError:
        return False
    return True

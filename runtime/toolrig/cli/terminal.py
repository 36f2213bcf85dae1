"""Asking the person at the terminal, for commands that run calls themselves."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress

from toolrig.core.asking import Answer, Asker, Question, nobody_to_ask
from toolrig.core.call import Call
from toolrig.core.permissions.approval_text import visible

_STDIN, _STDERR = 0, 2


def terminal_asker() -> Asker | None:
    """None without a terminal. Piped input never answers: with it, the answer is read from stderr's terminal."""
    if os.isatty(_STDIN):
        return _Terminal(_STDIN, _STDERR if os.isatty(_STDERR) else _STDIN).ask
    if os.isatty(_STDERR) and sys.platform != "win32":
        return _Terminal(_STDERR, _STDERR).ask
    return None


class _Terminal:
    def __init__(self, keyboard: int, screen: int) -> None:
        self._keyboard = keyboard
        self._screen = screen
        self._one_question = asyncio.Lock()
        self._line: Future[bytes] | None = None

    async def ask(self, call: Call, question: Question) -> Answer:
        numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
        lines = [*question.text.split("\n"), *(f"  {number}. {choice}" for number, choice in numbered.items())]
        prompt = "Allow? [y/N] " if question.kind == "approval" else "Answer: "
        try:
            async with self._one_question:
                with open(self._screen, "w", encoding="utf-8", closefd=False) as screen:
                    screen.write("\n".join([*map(visible, lines), prompt]))
                typed = (await self._read_line()).decode(errors="replace").strip()
        except OSError as error:
            raise nobody_to_ask(call, f"the terminal cannot be used: {error.strerror}") from error
        if question.kind == "approval":
            return Answer(accepted=typed.lower() in ("y", "yes"))
        return Answer(accepted=bool(typed), text=typed if typed in question.choices else numbered.get(typed, typed))

    async def _read_line(self) -> bytes:
        # A question that timed out leaves its reader waiting, and a second reader would lose the line to it.
        if self._line is None or self._line.done():
            self._line = Future()
            self._line.set_running_or_notify_cancel()
            # A daemon, as a read that nobody answers must not keep the process from ending.
            threading.Thread(target=self._read_into, args=(self._line,), daemon=True).start()
        return await asyncio.wrap_future(self._line)

    def _read_into(self, line: Future[bytes]) -> None:
        typed = b""
        with suppress(OSError):
            typed = os.read(self._keyboard, 4096)
        line.set_result(typed)

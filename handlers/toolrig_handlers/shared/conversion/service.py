"""Conversions run in a child process, as a page or a document can make one take any amount of memory and time."""

import asyncio
import base64
import hashlib
import json
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolrig import Runtime, Service, ToolError
from toolrig.base.threads import in_thread
from toolrig.engines.processes import Child, Processes
from toolrig_handlers.shared.conversion.parts import Converted

logger = logging.getLogger(__name__)

_CONVERTER = Path(__file__).with_name("converter.py")
_AT_ONCE = 2
_KEPT_DOCUMENTS = 4
_OUT_OF_MEMORY = ("MemoryError", "memory allocation")


class Conversions(Service):
    """Each conversion gets a process of its own. One is started ahead, so that none waits for Python to start."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._processes = runtime.services.get(Processes)
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._spare: Child | None = None
        self._documents: dict[tuple[bytes, str | None], Converted] = {}

    async def html(self, source: str, url: str, timeout_s: float) -> tuple[str, str | None, str]:
        """The page's text, its title and a note. The text is plain if Markdown could not be had within the limits."""
        content = source.encode(errors="replace")
        text, title, note = await self._run("The page's HTML", content, timeout_s, job="html", url=url)
        return text, title, note

    async def document(self, name: str, content: bytes, pages: str | None, timeout_s: float) -> Converted:
        """The last few are kept, so that reading on costs no second conversion. Do not change the result."""
        key = ((await in_thread(hashlib.sha256, content)).digest(), pages)
        converted = self._documents.pop(key, None)
        if converted is None:
            converted = Converted(**await self._run(name, content, timeout_s, job="document", name=name, pages=pages))
        self._documents[key] = converted
        if len(self._documents) > _KEPT_DOCUMENTS:
            del self._documents[next(iter(self._documents))]
        return converted

    async def pdf_page(self, name: str, content: bytes, page: int, timeout_s: float) -> tuple[bytes, int]:
        """A page as a PNG, and the number of pages."""
        answer = await self._run(name, content, timeout_s, job="picture", page=page)
        return base64.b64decode(answer["png"]), answer["total_pages"]

    async def _run(self, subject: str, content: bytes, timeout_s: float, **request: object) -> Any:
        async with self._places, self._take() as child:
            child.stdin.write(json.dumps({**request, "timeout_s": timeout_s}).encode() + b"\n" + content)
            child.stdin.close()
            best, timed_out = await _last_line(child, timeout_s)
        # The next conversion reports the failure, if it lasts.
        with suppress(ToolError):
            self._spare = self._spare or self._start()
        if best:
            answer = json.loads(best)
            if isinstance(answer, dict) and "code" in answer:
                raise ToolError(answer["code"], f"{subject} {answer['message']}")
            return answer
        if timed_out:
            raise ToolError("timeout", f"{subject} was not read within {timeout_s:g} s.")
        if any(sign in child.stderr_tail for sign in _OUT_OF_MEMORY):
            raise ToolError("too_large", f"{subject} takes too much memory to read.")
        logger.warning("The converter ended with %s: %s", child.exit_code, child.stderr_tail)
        raise ToolError("unreadable_document", f"{subject} could not be read: the converter crashed on it.")

    def _take(self) -> Child:
        spare, self._spare = self._spare, None
        return spare if spare and spare.exit_code is None else self._start()

    def _start(self) -> Child:
        return self._processes.spawn([sys.executable, "-P", str(_CONVERTER)], cwd=_CONVERTER.parent)


async def _last_line(child: Child, timeout_s: float) -> tuple[bytes, bool]:
    """The last whole line that it writes in time, and whether the time ran out."""
    last = b""
    try:
        async with asyncio.timeout(timeout_s):
            while (line := await child.stdout.readline()).endswith(b"\n"):
                last = line
            await child.wait()
    except TimeoutError:
        return last, True
    return last, False

"""HTML to Markdown in a child process, as a page can make that take any amount of memory and time."""

import asyncio
import json
import logging
import sys
from contextlib import suppress
from pathlib import Path

from toolrig import Runtime, Service, ToolError
from toolrig.engines.processes import Child, Processes
from toolrig_handlers.web.pages import WebPage

logger = logging.getLogger(__name__)

_CONVERTER = Path(__file__).with_name("converter.py")
_AT_ONCE = 2


class Conversions(Service):
    """Each page gets a process of its own. One is started ahead, so that a page does not wait for its imports."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._processes = runtime.services.get(Processes)
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._spare: Child | None = None

    async def markdown(self, source: str, url: str, timeout_s: float) -> WebPage:
        """Or the page's plain text, if only that could be had within the limits."""
        request = json.dumps({"url": url, "timeout_s": timeout_s}) + "\n" + source
        async with self._places, self._take() as child:
            child.stdin.write(request.encode(errors="replace"))
            child.stdin.close()
            best, timed_out = await _last_line(child, timeout_s)
        # The next page reports the failure, if it lasts.
        with suppress(ToolError):
            self._spare = self._spare or self._start()
        if best:
            return WebPage(*json.loads(best))
        if timed_out:
            raise ToolError("timeout", f"The page's HTML was not read within {timeout_s:g} s. Pass raw for the source.")
        if "MemoryError" in child.stderr_tail:
            raise ToolError("too_large", "The page's HTML takes too much memory to read. Pass raw for the source.")
        logger.warning("The HTML converter ended with %s: %s", child.exit_code, child.stderr_tail)
        raise ToolError("request_failed", "The page's HTML could not be read. Pass raw for the source.")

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

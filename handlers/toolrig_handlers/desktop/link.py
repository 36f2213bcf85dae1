"""The server's side of the driver process. A frozen program blocks the driver, which is then replaced."""

import asyncio
import sys
from contextlib import suppress

from toolrig import Runtime, Service, ToolError
from toolrig.engines.processes import Child, Processes
from toolrig_generated.models.desktop import Settings
from toolrig_handlers.desktop.display import NO_DISPLAY, VIRTUAL_DISPLAY, session_type
from toolrig_handlers.desktop.messages import Act, AnAnswer, ListWindows, ReadWindow, Request, Response

DRIVER = (sys.executable, "-P", "-m", "toolrig_handlers.desktop.driver")

_START_PATIENCE_S = 60
# The driver's own waits explain themselves, so they get the first word.
_GRACE_S = 1


class Link(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._processes = runtime.services.get(Processes)
        self._patience_s = runtime.configured(Settings).gui_timeout_s
        self._turn = asyncio.Lock()
        self._driver: Child | None = None

    async def ask(self, body: ListWindows | ReadWindow | Act, kind: type[AnAnswer], *, extra_s: float = 0) -> AnAnswer:
        if session_type() is None:
            raise ToolError("unavailable", f"{NO_DISPLAY} Start it in a desktop session, or run: {VIRTUAL_DISPLAY}")
        await self._turn.acquire()
        # A cancelled call lets its request finish, so that no key or button stays down.
        exchange = self.runtime.spawn(self._exchange(Request(body=body), self._patience_s + extra_s + _GRACE_S))
        exchange.add_done_callback(lambda _: self._turn.release())
        line = await asyncio.shield(exchange)
        if isinstance(line, ToolError):
            raise line
        response = Response[kind].model_validate_json(line)  # type: ignore[valid-type]
        if response.answer is None:
            raise ToolError(response.code, response.message)
        return response.answer

    async def close(self) -> None:
        await self._end_driver()

    async def _exchange(self, request: Request, patience_s: float) -> bytes | ToolError:
        try:
            driver = await self._started()
            async with asyncio.timeout(patience_s):
                driver.stdin.write(request.model_dump_json().encode() + b"\n")
                if line := await driver.stdout.readline():
                    return line
            await driver.wait()
            cause = driver.stderr_tail.strip().rpartition("\n")[2]
            failure = ToolError("gui_failed", f"The desktop driver died ({cause or driver.exit_code}). Try again.")
        except TimeoutError:
            failure = ToolError(
                "timeout",
                f"No answer within {self._patience_s:g} s: a program may be frozen. "
                "gui_state with include_elements=false does not wait for it.",
            )
        except ToolError as error:
            failure = error
        await self._end_driver()
        return failure

    async def _started(self) -> Child:
        if self._driver is None or self._driver.exit_code is not None:
            self._driver = self._processes.spawn([*DRIVER, str(self._patience_s)], cwd=self.runtime.state_dir)
            # It says when it is ready, so that a slow start is not taken for a frozen program.
            await asyncio.wait_for(self._driver.stdout.readline(), _START_PATIENCE_S)
        return self._driver

    async def _end_driver(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            with suppress(OSError):
                await driver.end(grace_s=0.3)

"""One server: started on first use, started again after a crash, and stopped when idle or hung."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from toolrig import Runtime, ToolError
from toolrig.engines.processes import Processes, Sandbox
from toolrig.engines.processes.programs import virtual_environment_python
from toolrig_generated.models.lsp import Settings
from toolrig_handlers.lsp.connection import ServerGoneError
from toolrig_handlers.lsp.projects import project_environment
from toolrig_handlers.lsp.registry import Registration
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.survey import MOST_FILES, Survey

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")
Question = Callable[[LanguageServer], Awaitable[Answer]]


class Slot:
    """The place of one registered server in one project, whether or not it is running."""

    def __init__(
        self,
        runtime: Runtime,
        registration: Registration,
        root: Path,
        working: asyncio.Semaphore,
        before_start: Callable[[], None],
    ) -> None:
        """`working` caps how many servers work at once."""
        self.root = root
        self.last_used = 0.0
        self.registration = registration
        self.caveats: list[str] = []
        self._runtime = runtime
        self._settings = runtime.configured(Settings)
        self._turn = asyncio.Lock()
        self._working = working
        self._before_start = before_start
        self._server: LanguageServer | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._sandbox_note = ""

    @property
    def is_running(self) -> bool:
        return self._server is not None

    async def ask(
        self, question: Question[Answer], *, survey: Survey | None = None, queue_s: float | None = None
    ) -> Answer:
        """Put `question` to a server that knows the disk as it is now, or at least as `survey` saw it.

        TimeoutError means no turn within `queue_s`.
        """
        async with asyncio.timeout(queue_s):
            await self._turn.acquire()
        self.last_used = time.monotonic()
        try:
            async with self._working, asyncio.timeout(self._settings.lsp_timeout_s):
                return await self._with_one_restart(question, survey)
        except TimeoutError:
            raise await self._give_up() from None
        except (KeyError, TypeError, AttributeError) as error:
            name = self.registration.name
            logger.exception("Could not use an answer of the language server %s", name)
            raise ToolError("language_server_failed", f"The language server `{name}` gave a bad answer.") from error
        finally:
            self._turn.release()
            self.stop_after(self._settings.lsp_idle_s)

    def stop_after(self, seconds: float) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(seconds, lambda: self._runtime.spawn(self._stop_if_idle()))

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._stop()

    async def _with_one_restart(self, question: Question[Answer], survey: Survey | None) -> Answer:
        try:
            return await question(await self._ready(survey))
        except ServerGoneError:
            await self._stop(politely=False)
            return await question(await self._ready(None))

    async def _ready(self, survey: Survey | None) -> LanguageServer:
        # The whole workspace, as one project may import another.
        survey = survey or await asyncio.to_thread(Survey.take, self._runtime.workspace.root)
        server = self._server
        current = server and server.is_running and server.is_initialized and server.registration == self.registration
        if not (server and current and await server.catch_up(survey)):
            await self._stop()
            server = await self._start(survey)
        unseen = "" if survey.complete else f"Changes beyond the workspace's first {MOST_FILES} files are not seen."
        self.caveats = [note for note in (self._sandbox_note, unseen) if note]
        return server

    async def _start(self, survey: Survey) -> LanguageServer:
        self._before_start()
        services = self._runtime.services
        confined = await services.get(Sandbox).confine(self.registration.command, self.root)
        self._sandbox_note = confined.note
        processes = services.get(Processes)
        python = virtual_environment_python(self._runtime.workspace.root, self.root)
        environment = project_environment(processes.environment(), python)
        child = processes.spawn(confined.argv, cwd=self.root, env=environment)
        self._server = server = LanguageServer(self.registration, self.root, child, survey, python)
        try:
            await server.initialize()
        except ServerGoneError as error:
            if confined.backend:
                raise ServerGoneError(f"{error} It ran in the sandbox: is it under `sandbox_readable`?") from error
            raise
        return server

    async def _give_up(self) -> ToolError:
        subject = f"The language server `{self.registration.name}` did not answer in {self._settings.lsp_timeout_s:g} s"
        if self._server and await self._server.is_busy():
            return ToolError("timeout", f"{subject}: it is still loading the project. Try again soon.")
        await self._stop(politely=False)
        return ToolError("timeout", f"{subject}, and was stopped. Try again, or raise `lsp_timeout_s`.")

    async def _stop_if_idle(self) -> None:
        if not self._turn.locked():
            async with self._turn:
                await self._stop()

    async def _stop(self, *, politely: bool = True) -> None:
        server, self._server = self._server, None
        if server:
            await server.stop(politely=politely)

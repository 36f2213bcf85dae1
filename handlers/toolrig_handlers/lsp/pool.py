"""The running servers: started on first use, started again after a crash, and stopped when idle or hung."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from toolrig import Runtime, Service, ToolError
from toolrig.engines.processes import Processes, Sandbox
from toolrig_generated.models.lsp import Settings
from toolrig_handlers.lsp.connection import ServerGoneError
from toolrig_handlers.lsp.presets import how_to_register
from toolrig_handlers.lsp.registry import Registration, Registry
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.survey import MOST_FILES, Survey

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")
Question = Callable[[LanguageServer], Awaitable[Answer]]


class Slot:
    """The place of one registered server, whether or not it is running."""

    def __init__(self, runtime: Runtime, registration: Registration) -> None:
        self.registration = registration
        self.caveats: list[str] = []
        self._runtime = runtime
        self._settings = runtime.configured(Settings)
        self._turn = asyncio.Lock()
        self._server: LanguageServer | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._sandbox_note = ""

    async def ask(self, question: Question[Answer], *, queue_s: float | None = None) -> Answer:
        """Put `question` to a server that knows the disk as it is now. TimeoutError means no turn within `queue_s`."""
        async with asyncio.timeout(queue_s):
            await self._turn.acquire()
        try:
            async with asyncio.timeout(self._settings.lsp_timeout_s):
                return await self._with_one_restart(question)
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

    async def _with_one_restart(self, question: Question[Answer]) -> Answer:
        try:
            return await question(await self._ready())
        except ServerGoneError:
            await self._stop(politely=False)
            return await question(await self._ready())

    async def _ready(self) -> LanguageServer:
        survey = await asyncio.to_thread(Survey.take, self._runtime.workspace.root)
        server = self._server
        current = server and server.is_running and server.is_initialized and server.registration == self.registration
        if not (server and current and await server.catch_up(survey)):
            await self._stop()
            server = await self._start(survey)
        unseen = "" if survey.complete else f"Changes beyond the workspace's first {MOST_FILES} files are not seen."
        self.caveats = [note for note in (self._sandbox_note, unseen) if note]
        return server

    async def _start(self, survey: Survey) -> LanguageServer:
        root, services = self._runtime.workspace.root, self._runtime.services
        confined = await services.get(Sandbox).confine(self.registration.command, root)
        self._sandbox_note = confined.note
        child = services.get(Processes).spawn(confined.argv, cwd=root)
        self._server = server = LanguageServer(self.registration, root, child, survey)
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


class Pool(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        # Built first, so that it is closed after the servers have had their chance to exit.
        runtime.services.get(Processes)
        self._slots: dict[str, Slot] = {}

    def registered(self) -> list[Slot]:
        """The registry is read each time, so that `toolrig lsp` takes effect at once."""
        registrations = {registration.name: registration for registration in Registry.of(self.runtime).all()}
        for name in self._slots.keys() - registrations.keys():
            self._slots[name].stop_after(0)
        for name, registration in registrations.items():
            self._slots.setdefault(name, Slot(self.runtime, registration)).registration = registration
        return [self._slots[name] for name in registrations]

    def covering(self, path: str) -> Sequence[Slot]:
        slots = [slot for slot in self.registered() if slot.registration.covers(path)]
        if not slots:
            raise ToolError("no_language_server", f"No language server covers {path}. {how_to_register(path)}")
        return slots

    async def with_files(self) -> Sequence[Slot]:
        """The servers whose language the workspace has. The others are not worth starting."""
        slots, root = self.registered(), self.runtime.workspace.root

        def useful() -> list[Slot]:
            files = Survey.take(root).files if slots else {}
            return [slot for slot in slots if any(map(slot.registration.covers, files))]

        if found := await asyncio.to_thread(useful):
            return found
        raise ToolError("no_language_server", f"No language server covers any file here. {how_to_register()}")

    async def close(self) -> None:
        await asyncio.gather(*(slot.close() for slot in self._slots.values()))

"""The servers that may run: one for each registration and project."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from toolrig import Location, Runtime, Service, ToolError
from toolrig.engines.processes import Processes
from toolrig_handlers.lsp.presets import how_to_register
from toolrig_handlers.lsp.projects import project_root
from toolrig_handlers.lsp.registry import Registration, Registry
from toolrig_handlers.lsp.slot import Slot
from toolrig_handlers.lsp.survey import Survey

MOST_RUNNING = 8


class Pool(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        # Built first, so that it is closed after the servers have had their chance to exit.
        runtime.services.get(Processes)
        self._slots: dict[tuple[str, Path], Slot] = {}
        self._working = asyncio.Semaphore(MOST_RUNNING)

    def registrations(self) -> list[Registration]:
        """The registry is read each time, so that `toolrig lsp` takes effect at once."""
        registrations = {registration.name: registration for registration in Registry.of(self.runtime).all()}
        for (name, _), slot in self._slots.items():
            if name in registrations:
                slot.registration = registrations[name]
            else:
                slot.stop_after(0)
        return list(registrations.values())

    def covering(self, location: Location) -> Sequence[Slot]:
        path, folder = location.relative, location.absolute.parent
        registrations = [each for each in self.registrations() if each.covers(path)]
        if not registrations:
            raise ToolError("no_language_server", f"No language server covers {path}. {how_to_register(path)}")
        return [self._slot(each, project_root(each, location.root, folder)) for each in registrations]

    async def assign(self, files: Sequence[Location]) -> list[tuple[Slot, Location]]:
        """Each file with each server that covers it, in the files' order."""
        paths = (str(location.absolute) for location in files)
        found = await asyncio.to_thread(self._projects, self.registrations(), paths)
        return [(self._slot(registration, root), files[index]) for index, registration, root in found]

    async def with_files(self) -> Sequence[Slot]:
        """The servers whose language the workspace has, outermost projects first. Others are not worth starting."""
        registrations = self.registrations()

        def useful() -> list[tuple[Registration, Path]]:
            files = Survey.take(self.runtime.workspace.root).files if registrations else {}
            found = {(each.name, root): (each, root) for _, each, root in self._projects(registrations, files)}
            return sorted(found.values(), key=lambda project: (len(project[1].parts), project[0].name, project[1]))

        if projects := await asyncio.to_thread(useful):
            return [self._slot(registration, root) for registration, root in projects]
        raise ToolError("no_language_server", f"No language server covers any file here. {how_to_register()}")

    async def close(self) -> None:
        await asyncio.gather(*(slot.close() for slot in self._slots.values()))

    def _projects(
        self, registrations: Sequence[Registration], paths: Iterable[str]
    ) -> list[tuple[int, Registration, Path]]:
        """Blocks. The number is that of the path."""
        roots: dict[tuple[str, str], Path] = {}
        found = []
        for index, path in enumerate(paths):
            folder = os.path.dirname(path)
            for each in registrations:
                if not each.covers(path):
                    continue
                if (each.name, folder) not in roots:
                    roots[each.name, folder] = project_root(each, self.runtime.workspace.root, Path(folder))
                found.append((index, each, roots[each.name, folder]))
        return found

    def _slot(self, registration: Registration, root: Path) -> Slot:
        key = registration.name, root
        if key not in self._slots:
            self._slots[key] = Slot(self.runtime, registration, root, self._working, self._make_room)
        return self._slots[key]

    def _make_room(self) -> None:
        """Before a server starts, those unused for longest give way."""
        running = sorted((slot for slot in self._slots.values() if slot.is_running), key=lambda slot: slot.last_used)
        for slot in running[: 1 - MOST_RUNNING]:
            slot.stop_after(0)

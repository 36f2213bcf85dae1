"""Confining a program: no network, only the workspace writable, and no sight of the user's other files."""

import asyncio
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.engines.processes.launching import try_program
from toolrig.engines.processes.sandbox.backend import Backend, View
from toolrig.engines.processes.sandbox.bubblewrap import Bubblewrap
from toolrig.engines.processes.sandbox.docker import Docker
from toolrig.engines.processes.sandbox.seatbelt import Seatbelt
from toolrig.settings.sources import config_folder, user_state_folder

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

_PROBE_TIMEOUT_S = 30


@dataclass(frozen=True, slots=True)
class Confined:
    """What to run. `backend` is None on the host. `note` must reach the caller: it says that confinement failed."""

    argv: Sequence[str]
    backend: str | None = None
    note: str = ""


class Sandbox(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        settings = runtime.settings
        self.backend: Backend
        if settings.sandbox_backend == "docker":
            self.backend = Docker(settings.sandbox_image)
        else:
            self.backend = Seatbelt() if sys.platform == "darwin" else Bubblewrap()
        self._works = False
        self._probing = asyncio.Lock()

    async def confine(
        self,
        argv: Sequence[str],
        cwd: Path,
        *,
        requested: bool = False,
        required: bool = False,
        terminal: bool = False,
    ) -> Confined:
        """Wrap `argv` if that is `requested`, `required` or the setting for all commands; else leave it as it is.

        With no working backend this fails with `unavailable`, unless the settings allow the host and the sandbox is
        not `required`. `terminal` keeps the program on the terminal that it is started on.
        """
        settings = self.runtime.settings
        if not (requested or required or settings.sandbox_commands):
            return Confined(argv)
        if problem := await self._problem():
            if settings.sandbox_fallback and not required:
                return Confined(argv, note=f"Not sandboxed: it ran on the host, because {problem}.")
            raise ToolError("unavailable", f"Nothing was run: there is no sandbox, as {problem}. {self.backend.advice}")
        return Confined(self.backend.wrap(argv, self._view(cwd, terminal)), self.backend.name)

    def problem_blocking(self) -> str | None:
        """Why the backend cannot be used. Being installed is not enough: the system may forbid it, so it is tried."""
        program, root = self.backend.program, self.runtime.workspace.root
        if not shutil.which(program):
            return f"`{program}` is not installed"
        probe = self.backend.probe(self._view(root, terminal=False))
        failure = try_program(probe, _PROBE_TIMEOUT_S)
        return failure and f"`{program}` fails here ({failure})"

    async def _problem(self) -> str | None:
        async with self._probing:
            problem = None if self._works else await asyncio.to_thread(self.problem_blocking)
            self._works = problem is None
            return problem

    def _view(self, cwd: Path, terminal: bool) -> View:
        private = (self.runtime.state_dir, user_state_folder(), config_folder())
        return View(
            workspace=self.runtime.workspace.root,
            cwd=cwd,
            readable=[folder.expanduser().resolve() for folder in self.runtime.settings.sandbox_readable],
            private=sorted({Path(os.path.realpath(folder)) for folder in private}),
            terminal=terminal,
        )

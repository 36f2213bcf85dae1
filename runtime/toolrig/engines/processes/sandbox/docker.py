"""The sandbox in a container."""

import csv
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath, PurePosixPath

from toolrig.base.errors import ToolError
from toolrig.base.platforms import system
from toolrig.engines.processes.launching import run_blocking
from toolrig.engines.processes.sandbox.backend import View
from toolrig.engines.processes.tree import CONTAINER_PREFIX

_WORKSPACE = PurePosixPath("/workspace")
_INFO_TIMEOUT_S = 30


class Docker:
    name = "docker"
    program = "docker"

    def __init__(self, image: str) -> None:
        self._image = image
        self._is_rootless = False
        self.remedy = f"docker pull {image}"
        self.advice = f"Start Docker, and run `{self.remedy}`."

    def wrap(self, argv: Sequence[str], view: View) -> list[str]:
        def inside(path: Path) -> str:
            return str(_WORKSPACE.joinpath(*path.relative_to(view.workspace).parts))

        options = [
            *("--rm", "--init", "--interactive", "--pull=never", f"--name={CONTAINER_PREFIX}{os.urandom(8).hex()}"),
            *("--network=none", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=1024"),
            *("--read-only", "--tmpfs=/tmp:exec", "--env=HOME=/tmp", "--env=PYTHONUNBUFFERED=1"),
            f"--env=PYTHONPATH={inside(view.cwd)}",
            f"--workdir={inside(view.cwd)}",
            _mount("type=bind", f"source={view.workspace}", f"target={_WORKSPACE}"),
        ]
        if view.terminal:
            options.append("--tty")
        if self._is_rootless:
            # There the container's root is the user, and any other id could not write to the workspace.
            options.append("--user=0:0")
        elif ids := system.user_and_group():
            options.append(f"--user={ids[0]}:{ids[1]}")
        options += [_mount("type=bind", f"source={path}", f"target={path}", "readonly") for path in view.readable]
        hidden = view.to_hide()
        options += [_mount("type=bind", f"source={path}", f"target={inside(path)}") for path in view.to_pin(hidden)]
        for path in hidden:
            target = inside(path) if path.is_relative_to(view.workspace) else str(path)
            options.append(_mount("type=tmpfs", f"target={target}", "readonly"))
        # The image keeps its programs in places of its own.
        return [self.program, "run", *options, f"--entrypoint={PurePath(argv[0]).name}", self._image, *argv[1:]]

    def probe(self, view: View) -> list[str]:
        """Blocks, as it first asks what kind of engine this is."""
        if system.user_and_group() and not system.is_root:
            self._is_rootless = self._engine_is_rootless()
        return [self.program, "image", "inspect", "--format={{.Id}}", self._image]

    def _engine_is_rootless(self) -> bool:
        try:
            info = run_blocking([self.program, "info", "--format={{json .}}"], _INFO_TIMEOUT_S)
        except ToolError:
            # The probe itself reports an engine that does not answer.
            return False
        # Docker's words, and Podman's.
        return re.search(rb'"name=rootless"|"rootless":\s*true', info.stdout) is not None

    def interpreter(self, name: str, own: Path | None) -> str | None:
        return name


def _mount(*fields: str) -> str:
    # Docker reads this option as one line of CSV.
    line = io.StringIO()
    csv.writer(line).writerow(fields)
    return "--mount=" + line.getvalue().removesuffix("\r\n")

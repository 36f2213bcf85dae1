"""Which shell and which Python run a caller's text."""

import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path, PurePath

from toolrig.base.errors import ToolError
from toolrig.base.platforms import system
from toolrig.settings import Settings


def shell_program(settings: Settings) -> str:
    return settings.shell or _default_shell(os.environ.get("PATH"))


def shell_argv(settings: Settings, command: str) -> list[str]:
    """The command is one argument, as it was given. No profile is read, so PATH stays the server's."""
    shell = shell_program(settings)
    name = PurePath(shell).stem.lower()
    match name:
        case "pwsh" | "powershell":
            return [shell, "-NoProfile", "-NonInteractive", "-Command", system.preamble(name) + command]
        case "cmd":
            if "\n" in command.strip():
                raise ToolError("invalid_argument", "cmd would run only the first line. Join the lines with `&&`.")
            return [shell, "/d", "/s", "/c", system.preamble(name) + command.strip()]
        case _:
            return [shell, "-c", "--", command] if command.startswith(("-", "+")) else [shell, "-c", command]


def virtual_environment_python(root: Path, cwd: Path) -> Path | None:
    """The Python of the nearest `.venv` or `venv`, from `cwd` up to the workspace's root."""
    for folder in (cwd, *cwd.parents):
        if folder.is_relative_to(root):
            for name in (".venv", "venv"):
                if os.path.isfile(python := folder / name / system.python_in_venv):
                    return python
    return None


def python_for(root: Path, cwd: Path) -> str:
    """The workspace's own Python, else the one on PATH, else the server's."""
    return str(virtual_environment_python(root, cwd) or shutil.which(system.python_name) or sys.executable)


@lru_cache(maxsize=8)
def _default_shell(path: str | None) -> str:
    return system.default_shell(path)

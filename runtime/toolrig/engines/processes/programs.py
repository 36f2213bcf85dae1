"""Which shell and which Python run a caller's text."""

import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path, PurePath

from toolrig.settings import Settings

_SHELLS = ("pwsh", "powershell", "cmd") if sys.platform == "win32" else ("bash", "sh")
_PYTHON_IN_VENV = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"


def shell_program(settings: Settings) -> str:
    return settings.shell or _default_shell(os.environ.get("PATH"))


def shell_argv(settings: Settings, command: str) -> list[str]:
    """The command is one argument, as it was given. No profile is read, so PATH stays the server's."""
    shell = shell_program(settings)
    match PurePath(shell).stem.lower():
        case "pwsh" | "powershell":
            return [shell, "-NoProfile", "-NonInteractive", "-Command", command]
        case "cmd":
            return [shell, "/d", "/c", command]
        case _:
            return [shell, "-c", "--", command] if command.startswith(("-", "+")) else [shell, "-c", command]


def virtual_environment_python(root: Path, cwd: Path) -> Path | None:
    """The Python of the nearest `.venv` or `venv`, from `cwd` up to the workspace's root."""
    for folder in (cwd, *cwd.parents):
        if folder.is_relative_to(root):
            for name in (".venv", "venv"):
                if os.path.isfile(python := folder / name / _PYTHON_IN_VENV):
                    return python
    return None


def python_for(root: Path, cwd: Path) -> str:
    """The workspace's own Python, else the one on PATH, else the server's."""
    # On Windows, `python3` is often only a link to the store.
    on_path = "python" if sys.platform == "win32" else "python3"
    return str(virtual_environment_python(root, cwd) or shutil.which(on_path) or sys.executable)


@lru_cache(maxsize=8)
def _default_shell(path: str | None) -> str:
    found = (shutil.which(name, path=folders) for name in _SHELLS for folders in (path, os.defpath))
    return next(filter(None, found), _SHELLS[-1])

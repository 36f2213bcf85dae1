"""The environment that run_python's code runs in, and how long saved code is kept."""

import os
from contextlib import suppress
from pathlib import Path

from toolrig import Location, Runtime
from toolrig.jail.workspace import SCRATCH_FOLDER
from toolrig_handlers.shared.scripts import SCRIPTS_FOLDER


def python_variables(cwd: Location, own_python: Path | None) -> dict[str, str]:
    """Imports work as for a script in `cwd`, and programs are found as in an activated environment."""
    variables = {"PYTHONPATH": _prepend(cwd.absolute, "PYTHONPATH"), "PYTHONIOENCODING": "utf-8"}
    if own_python:
        variables |= {"VIRTUAL_ENV": str(own_python.parent.parent), "PATH": _prepend(own_python.parent, "PATH")}
    return variables


def prune_scripts(runtime: Runtime) -> None:
    """They last as long as the jobs that might run them again."""
    folder = runtime.workspace.root / SCRATCH_FOLDER / SCRIPTS_FOLDER
    before = runtime.clock() - runtime.settings.job_retention_days * 86_400
    if os.path.realpath(folder) == str(folder):
        for script in folder.glob("c_*.py"):
            with suppress(OSError):
                if script.lstat().st_mtime < before:
                    script.unlink()


def _prepend(folder: Path, variable: str) -> str:
    return os.pathsep.join(filter(None, (str(folder), os.environ.get(variable))))

"""Which project a file belongs to, and whether its server can know what else does."""

import os
from pathlib import Path
from typing import NamedTuple

from toolrig_handlers.lsp.presets import language_of
from toolrig_handlers.lsp.registry import Registration


class _Layout(NamedTuple):
    # Files that make a folder a project, with a server of its own.
    projects: tuple[str, ...]
    # Files that join all the projects below them into one.
    workspaces: tuple[str, ...] = ()


# The servers for TypeScript and C look for the nearest project of each file themselves, so one serves them all.
_LAYOUTS = {
    ".py": _Layout(("pyproject.toml", "setup.py", "setup.cfg", "ty.toml", "pyrightconfig.json", ".venv")),
    ".go": _Layout(("go.mod",), ("go.work",)),
    ".rs": _Layout((), ("Cargo.toml",)),
}
_SCRIPT_MODEL = ("tsconfig.json", "jsconfig.json")
_C_MODEL = ("compile_commands.json", "build/compile_commands.json")
# Without one of these, a server knows only the open files and what they import.
_MODELS = {
    **dict.fromkeys(("typescript", "typescriptreact", "javascript", "javascriptreact"), _SCRIPT_MODEL),
    **dict.fromkeys(("c", "cpp"), _C_MODEL),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
}


def project_root(registration: Registration, workspace: Path, folder: Path) -> Path:
    """The root of the server for the files in `folder`."""
    layout = next((_LAYOUTS[ending] for ending in registration.extensions if ending in _LAYOUTS), None)
    if layout is None:
        return workspace
    folders = [each for each in (folder, *folder.parents) if each.is_relative_to(workspace)]
    joined = [each for each in folders if _holds(each, layout.workspaces)]
    if joined:
        return joined[-1]
    # A package may have a module called setup.py.
    projects = (each for each in folders if _holds(each, layout.projects) and not _holds(each, ("__init__.py",)))
    return next(projects, workspace)


def project_environment(inherited: dict[str, str], python: Path | None) -> dict[str, str]:
    """With the project's virtual environment named, in place of the one that toolrig may have been started in.

    PATH stays as it is, or the workspace could replace the programs that start the server and its sandbox.
    """
    if python is None:
        return inherited
    return inherited | {"VIRTUAL_ENV": str(python.parent.parent)}


def missing_model(file: Path) -> str:
    """A warning for answers that span files, or nothing if the server can know the whole project."""
    names = _MODELS.get(language_of(file.name))
    if not names or any(_holds(folder, names) for folder in file.parents):
        return ""
    return f"There is no {names[0]} for this file, so the server may have missed uses in other files."


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(folder / name) for name in names)

"""A project's wheel. That of a standalone server holds a copy of toolrig's runtime, and so installs by itself."""

import re
import tempfile
import tomllib
from importlib.metadata import distribution, packages_distributions
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import toolrig
from toolrig.base.errors import ToolrigError
from toolrig_codegen.project import Project

_RUNTIME = Path(toolrig.__file__).parent
_IMPORTED_MODULE = re.compile(r"^\s*(?:from|import) (\w+)", re.MULTILINE)
# The runtime has other libraries load these.
_USED_INDIRECTLY = {"httptools", "rfc3986-validator"}
# Large, and it only adds speed. A server that wants it lists it among its own dependencies.
_OPTIONAL = {"uvloop"}
# Large, and only `toolrig.files` loads them. Each is required if the handlers' source has its pattern.
_ON_DEMAND = {
    "chardet": re.compile(r"\btoolrig\.files\b|\bfrom toolrig import (?:\([^)]*|.*)\bfiles\b"),
    "pillow": re.compile(r"\bfit_image\b"),
}


def build_wheel(project: Project, folder: Path) -> Path:
    config = tomllib.loads((project.root / "pyproject.toml").read_bytes().decode("utf-8-sig"))
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if project.standalone:
                _add_runtime(project, config, Path(scratch))
            [wheel] = WheelBuilder(str(project.root), config=config).build(directory=str(folder), versions=["standard"])
        except (ValueError, TypeError) as error:
            raise ToolrigError(f"pyproject.toml does not describe a wheel: {error}") from error
    return Path(wheel)


def _add_runtime(project: Project, config: dict[str, Any], scratch: Path) -> None:
    """The copy has a folder of its own, so that several servers and toolrig itself can share an environment."""
    about = config.setdefault("project", {})
    own = about.get("dependencies", [])
    if any(canonicalize_name(Requirement(line).name) == "toolrig" for line in own):
        raise ToolrigError(
            "Remove toolrig from the dependencies in pyproject.toml. The wheel holds all that it needs of it, "
            "and a package of that name on a registry would be a stranger's."
        )
    files = [path for path in _RUNTIME.rglob("*") if path.is_file() and _is_shipped(path.relative_to(_RUNTIME))]
    about["dependencies"] = [*own, *_requirements(files, _unneeded(project))]
    home = project.runtime_folder
    included = {str(path): f"{home}/toolrig/{path.relative_to(_RUNTIME).as_posix()}" for path in files}
    # Python adds the folder that this file names to its import path.
    (scratch / "path").write_text(f"{home}\n", encoding="utf-8")
    included[str(scratch / "path")] = f"{home}.pth"
    (scratch / "license").write_text(distribution("toolrig").read_text("licenses/LICENSE") or "", encoding="utf-8")
    included[str(scratch / "license")] = f"{home}/LICENSE"
    table = config
    for key in ("tool", "hatch", "build", "targets", "wheel", "force-include"):
        table = table.setdefault(key, {})
    table.update(included)


def _is_shipped(path: Path) -> bool:
    # `testing` needs pytest, and a server never imports it.
    return path.parts[0] != "testing" and "__pycache__" not in path.parts


def _unneeded(project: Project) -> set[str]:
    handlers = (project.root / project.handlers).rglob("*.py")
    source = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in handlers)
    return _OPTIONAL | {library for library, use in _ON_DEMAND.items() if not use.search(source)}


def _requirements(files: list[Path], unneeded: set[str]) -> list[str]:
    """Those of toolrig's requirements that the runtime imports. The others serve the core tools."""
    sources = [path.read_text(encoding="utf-8") for path in files if path.suffix == ".py"]
    modules = {name for source in sources for name in _IMPORTED_MODULE.findall(source)}
    providers = packages_distributions()
    # A library for another system is not installed here. Such a one is named like its module.
    used = {canonicalize_name(name) for module in modules for name in providers.get(module, [module])}
    wanted = (used | _USED_INDIRECTLY) - unneeded
    lines = [line for line in distribution("toolrig").requires or () if "extra ==" not in line]
    return [line for line in lines if canonicalize_name(Requirement(line).name) in wanted]

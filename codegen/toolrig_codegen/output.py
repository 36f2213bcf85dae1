"""All generated files: made in memory, then compared with the disk or written to it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from toolrig.base.atomic import DRAFT_SUFFIX, write_atomically
from toolrig.base.errors import ToolrigError
from toolrig_codegen.emitters import EMITTERS
from toolrig_codegen.model import Pack
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import NOTICE, Files


def generate(project: Project, pack: Pack) -> Files:
    files = {path: text for emit in EMITTERS for path, text in emit(project, pack).items()}
    # An example may quote a CRLF file, and `drift` takes every CRLF on the disk for git's doing.
    files = {path: text.replace("\r\n", "\n") for path, text in files.items()}
    return files | formatted(project, {path: text for path, text in files.items() if path.suffix == ".py"})


def drift(project: Project, files: Files) -> dict[Path, str]:
    """Each path that is not as it should be: `missing`, `outdated` or `left over`."""
    found = {}
    for path, text in files.items():
        if not (project.root / path).is_file():
            found[path] = "missing"
        # git may check text out with CRLF.
        elif (project.root / path).read_bytes().replace(b"\r\n", b"\n") != text.encode():
            found[path] = "outdated"
    for folder in (project.generated, project.reference, project.translations):
        for file in (project.root / folder).rglob("*"):
            path = file.relative_to(project.root)
            if file.is_file() and path not in files and not _is_litter(file.relative_to(project.root / folder)):
                found[path] = "left over"
    return dict(sorted(found.items()))


def write(project: Project, files: Files) -> dict[Path, str]:
    """Bring the disk up to date, touching only what differs. Returns what differed."""
    changes = drift(project, files)
    for path in changes.keys() - files.keys():
        if not _was_generated(project, path):
            raise ToolrigError(f"{path.as_posix()} is not generated, yet is in a generated folder. Move or delete it.")
    for path in changes:
        target = project.root / path
        if path in files:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, files[path].encode())
        else:
            target.unlink(missing_ok=True)
    return changes


def _is_litter(path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _was_generated(project: Project, path: Path) -> bool:
    """JSON has no room for the notice, and a `.partial` file is what an interrupted run left."""
    if path.suffix == DRAFT_SUFFIX or (path.suffix == ".json" and path.is_relative_to(project.generated)):
        return True
    return NOTICE.encode() in (project.root / path).read_bytes()


def formatted(project: Project, sources: Files) -> Files:
    """One ruff run for all files, under the project's own rules, so that its `ruff check` passes."""
    first_party = [project.generated.name, project.handlers.name, *(["toolrig"] if project.is_core else [])]
    settings = ["--config", str(project.root / "pyproject.toml")]
    settings += ["--config", f"lint.isort.known-first-party = {first_party!r}", "--no-cache", "--quiet"]
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in sources.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(text.encode())
        for action in (["check", "--fix-only", "--select", "F401,I,UP,RUF036"], ["format"]):
            run = subprocess.run(
                [sys.executable, "-m", "ruff", *action, *settings, "."], cwd=scratch, capture_output=True, text=True
            )
            if run.returncode:
                raise ToolrigError(f"ruff could not format the generated code:\n{run.stderr or run.stdout}")
        return {path: Path(scratch, path).read_text(encoding="utf-8") for path in sources}

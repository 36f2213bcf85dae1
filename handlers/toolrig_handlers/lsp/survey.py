"""What changed on disk between two questions. A watcher would tell too late, so the workspace is walked."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from toolrig.base.platforms import system
from toolrig.jail.workspace import SCRATCH_FOLDER

MOST_FILES = 200_000

_SKIPPED = frozenset({".git", ".hg", ".svn", "__pycache__", SCRATCH_FOLDER})
# A file written this shortly before a walk could be written again within the same tick of the disk's clock.
_TICK_NS = 20_000_000

# Its first number is when the file last changed, in nanoseconds.
Stamp = tuple[int, int, int, int]


class FileEvent(IntEnum):
    CREATED = 1
    CHANGED = 2
    DELETED = 3


@dataclass(slots=True)
class Survey:
    # By absolute path, shallow ones first.
    files: dict[str, Stamp] = field(default_factory=dict)
    # Installed packages are too many to walk. An install shows in their own folders.
    packages: dict[str, Stamp] = field(default_factory=dict)
    complete: bool = True
    began_ns: int = field(default_factory=time.time_ns)

    @classmethod
    def take(cls, root: Path) -> "Survey":
        survey, folders = cls(), deque([str(root)])
        while folders and len(survey.files) < MOST_FILES:
            folder = folders.popleft()
            entries = _entries(folder)
            names = {entry.name for entry in entries} if folder != str(root) else set()
            if "pyvenv.cfg" in names:
                for packages in (Path(folder, "Lib", "site-packages"), *Path(folder).glob("lib/*/site-packages")):
                    survey._note_python_packages(packages)
            elif "CACHEDIR.TAG" not in names:
                folders.extend(survey._note_files(entries))
        survey.complete = not folders
        return survey

    def changes_since(self, earlier: "Survey") -> dict[str, FileEvent]:
        unsure_from = earlier.began_ns - _TICK_NS
        changes = dict.fromkeys(earlier.files.keys() - self.files.keys(), FileEvent.DELETED)
        for path, stamp in self.files.items():
            if path not in earlier.files:
                changes[path] = FileEvent.CREATED
            elif stamp != earlier.files[path] or unsure_from <= stamp[0] <= self.began_ns:
                changes[path] = FileEvent.CHANGED
        return changes

    def _note_files(self, entries: list[os.DirEntry[str]]) -> Iterator[str]:
        """Yields the folders to walk."""
        for entry in entries:
            with suppress(OSError):
                if entry.name == "node_modules":
                    self._note_node_packages(entry.path)
                elif entry.is_file():
                    self.files[entry.path] = _stamp(entry)
                elif system.is_real_folder(entry) and entry.name not in _SKIPPED:
                    yield entry.path

    def _note_node_packages(self, folder: str) -> None:
        for entry in _entries(folder):
            for package in _entries(entry.path) if entry.name.startswith("@") else [entry]:
                if not package.name.startswith("."):
                    with suppress(OSError):
                        self.packages[package.path] = _stamp(package)

    def _note_python_packages(self, folder: Path) -> None:
        # Running Python touches a package's own folder, but never the record of its installation.
        for entry in _entries(str(folder)):
            if entry.name.endswith((".dist-info", ".egg-info", ".pth")):
                with suppress(OSError):
                    self.packages[entry.path] = _stamp(entry)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _stamp(entry: os.DirEntry[str]) -> Stamp:
    status = entry.stat()
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino

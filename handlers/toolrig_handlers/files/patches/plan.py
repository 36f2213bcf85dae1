"""Applying a patch: every file's result is worked out in memory, and only then is the disk touched."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from toolrig.base.errors import ToolError
from toolrig.engines.files import disk
from toolrig.engines.files.document import Document
from toolrig.engines.files.encodings import Encoding
from toolrig.engines.files.limits import MOST_EDITED_BYTES, refuse_beyond
from toolrig.engines.files.transaction import Transaction
from toolrig.jail.denied_paths import controls_git
from toolrig.jail.workspace import Location, Workspace
from toolrig_generated.models.files import PatchAction
from toolrig_handlers.files.patches.binary import apply_binary
from toolrig_handlers.files.patches.hunks import apply_hunks
from toolrig_handlers.files.patches.model import FilePatch


@dataclass(frozen=True, slots=True)
class Target:
    patch: FilePatch
    location: Location
    source: Location


@dataclass(frozen=True, slots=True)
class Outcome:
    action: PatchAction
    location: Location
    origin: Location | None = None


@dataclass(frozen=True, slots=True)
class _File:
    """What a path will hold. `origin` is the file on disk that it continues; without `content`, it keeps that one's."""

    origin: Location | None
    content: bytes | None = None
    is_link: bool = False
    executable: bool | None = None


def locate(workspace: Workspace, cwd: Location, patches: list[FilePatch]) -> list[Target]:
    def resolve(path: str, follow: bool = False) -> Location:
        # A symlink that the patch removes must not be followed to where it points now.
        parts = tuple(path.split("/"))
        if any(parts[:depth] in leaving for depth in range(1, min(len(parts), 256))):
            location = Location(cwd.root, (*cwd.parts, *parts))
            if {"", ".", ".."} & set(parts) or "\0" in path or controls_git(location.relative):
                raise ToolError("invalid_patch", f"{path} is not a path that a patch can create.")
            if workspace.runs_outside(location.relative):
                raise ToolError("denied_path", f"{path} decides what runs outside the sandbox.")
            if workspace.is_denied(location.relative):
                raise ToolError("denied_path", f"{path} may hold secrets: it matches the `denied_paths` setting.")
            return location
        return workspace.resolve(path, base=cwd, follow=follow, write=True)

    gone = [patch.source or patch.path for patch in patches if patch.action in ("delete", "rename")]
    leaving = {tuple(path.split("/")) for path in gone}
    targets = []
    for patch in patches:
        follow = patch.action == "update" and not patch.is_link
        readings = (patch.path, *patch.alternatives) if patch.action != "create" else ()
        path = next((path for path in readings if os.path.lexists(cwd.absolute / path)), patch.path)
        location = resolve(path, follow)
        targets.append(Target(patch, location, resolve(patch.source) if patch.source else location))
    return targets


@dataclass(slots=True)
class Doubts:
    """What a patch's result must own up to."""

    # The encodings that had to be guessed, by path.
    guesses: dict[str, str] = field(default_factory=dict)
    # The paths in which a hunk matched only with white space or punctuation ignored.
    inexact: list[str] = field(default_factory=list)


def apply(
    work: Transaction, cwd: Location, targets: list[Target], stated: Encoding | None, check: Callable[[], None]
) -> tuple[list[Outcome], Doubts]:
    """`check` is called before the disk is touched, again and again, and may raise to stop the work."""
    plan = _Plan(work, stated, check)
    for target in targets:
        check()
        plan.add(target)
    return plan.carry_out(cwd), plan.doubts


class _Plan:
    def __init__(self, work: Transaction, stated: Encoding | None, check: Callable[[], None]) -> None:
        self.doubts = Doubts()
        self._check = check
        self._stated = stated
        self._work = work
        self._before: dict[Location, _File | None] = {}
        self._after: dict[Location, _File | None] = {}
        self._unpacked = 0

    def add(self, target: Target) -> None:
        patch, location = target.patch, target.location
        if patch.action == "create" or (patch.may_create and not self._current(location)):
            file = _File(None, b"", patch.is_link)
        elif patch.action == "copy":
            # Git's copies are of the file as it was before the patch.
            file = self._detached(self._on_disk(target.source) or self._required(target.source))
        else:
            file = self._required(target.source)
        if patch.action in ("rename", "delete"):
            self._after[target.source] = None
        if patch.action in ("create", "rename", "copy") and self._current(location):
            raise ToolError("already_exists", f"The patch adds {location.relative}, which exists. Nothing was written.")
        if patch.binary:
            file = replace(file, content=apply_binary(target.source.relative, self._content(file), patch.binary))
            self._unpacked += len(file.content or b"")
            refuse_beyond(MOST_EDITED_BYTES, self._unpacked, "The patch's binary content", "Split it by file.")
        if patch.hunks:
            if file.is_link and not patch.exact_endings:
                raise ToolError(
                    "not_a_file", f"{target.source.relative} is a symlink. Patch the file that it points to."
                )
            stated = None if file.is_link else self._stated
            document = Document.parse(target.source.relative, self._content(file), stated)
            document = apply_hunks(document, patch, self._check, lambda: self.doubts.inexact.append(location.relative))
            if document.encoding.guessed and patch.action != "delete":
                self.doubts.guesses[location.relative] = document.encoding.name
            if patch.action == "delete" and document.source:
                raise ToolError(
                    "no_match", f"{location.relative} holds more than the patch deletes. Nothing was written."
                )
            file = replace(file, content=document.to_bytes())
        if file.is_link and file.content is not None and patch.action != "delete" and not _is_target(file.content):
            raise ToolError("invalid_patch", f"The symlink {location.relative} needs a path to point to.")
        if patch.action != "delete":
            self._after[location] = file if patch.executable is None else replace(file, executable=patch.executable)

    def carry_out(self, cwd: Location) -> list[Outcome]:
        """Moves and deletions come first, since a folder may be taking a file's name, or a file a folder's."""
        outcomes = self._outcomes()
        files = {location: self._settled(location, file) for location, file in self._after.items() if file}
        continued = {file.origin for file in files.values()}
        for location, file in files.items():
            if file.origin and file.origin != location:
                self._work.move(file.origin, location)
        for location in self._after:
            if self._on_disk(location) and location not in continued:
                self._work.delete(location)
        needed = {folder for location in files for folder in location.ancestors()}
        emptied = {folder for location, file in self._after.items() if not file for folder in location.ancestors()}
        for folder in sorted(emptied - needed, key=lambda folder: folder.parts, reverse=True):
            if not folder.holds(cwd):
                self._work.remove_if_empty(folder)
        for location, file in files.items():
            self._write(location, file)
        return outcomes

    def _outcomes(self) -> list[Outcome]:
        origins = {file.origin for file in self._after.values() if file}
        outcomes = []
        for location, file in self._after.items():
            if file and file.origin and file.origin != location:
                outcomes.append(Outcome("renamed", location, file.origin))
            elif file:
                outcomes.append(Outcome("modified" if self._on_disk(location) else "created", location))
            elif self._on_disk(location) and location not in origins:
                outcomes.append(Outcome("deleted", location))
        return outcomes

    def _settled(self, location: Location, file: _File) -> _File:
        """Decide whether the path continues a file on disk, which keeps its owner and links, or is made anew."""
        if file.origin is None:
            present = self._on_disk(location)
            moves_away = present and any(other and other.origin == location for other in self._after.values())
            rewritable = present and not (present.is_link or file.is_link or moves_away)
            return replace(file, origin=location) if rewritable else file
        if file.is_link and file.content is not None:
            return self._detached(file)
        is_free = not disk.status(location) and not any(map(self._on_disk, location.ancestors()))
        return file if file.origin == location or is_free else self._detached(file)

    def _write(self, location: Location, file: _File) -> None:
        if file.content is not None and file.is_link:
            self._work.link(location, file.content)
        elif file.content is not None:
            self._work.write(location, file.content, overwrite=file.origin is not None)
        if file.executable is not None and not file.is_link:
            mode = stat.S_IMODE(self._work.existing(location).st_mode)
            if bool(mode & 0o100) != file.executable:
                self._work.set_mode(location, mode | (mode & 0o444) >> 2 if file.executable else mode & ~0o111)

    def _on_disk(self, location: Location) -> _File | None:
        if location not in self._before:
            found = disk.status(location)
            is_file = found is not None and not disk.is_folder(found)
            self._before[location] = _File(location, is_link=stat.S_ISLNK(found.st_mode)) if found and is_file else None
        return self._before[location]

    def _current(self, location: Location) -> _File | None:
        on_disk = self._on_disk(location)
        return self._after.get(location, on_disk)

    def _required(self, location: Location) -> _File:
        if file := self._current(location):
            return file
        if location in self._after:
            raise ToolError("invalid_patch", f"The patch uses {location.relative} after removing it.")
        raise location.not_a_file(self._work.existing(location))

    def _content(self, file: _File) -> bytes:
        if file.content is not None or file.origin is None:
            return file.content or b""
        return disk.link_target(file.origin) if file.is_link else self._work.read(file.origin)

    def _detached(self, file: _File) -> _File:
        executable = file.executable
        if executable is None and file.origin:
            executable = bool(self._work.existing(file.origin).st_mode & 0o100)
        return _File(None, self._content(file), file.is_link, executable)


def _is_target(content: bytes) -> bool:
    return bool(content) and b"\0" not in content

"""The work of one change, as blocking calls. Each step goes into the journal before it touches the disk."""

import errno
import hashlib
import io
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.platforms import system
from toolrig.engines.files import diffs, disk, steps
from toolrig.engines.files.advice import PASS_RECURSIVE
from toolrig.engines.files.journal import Journal
from toolrig.engines.files.limits import MOST_EDITED_BYTES, refuse_beyond
from toolrig.engines.files.redaction import refuse_marker_over_secret
from toolrig.engines.files.steps import ChangeContext, Step, key_of
from toolrig.jail.denied_paths import controls_git
from toolrig.jail.workspace import Location
from toolrig.text.advice import sentences

if TYPE_CHECKING:
    from toolrig.core.call import Call

_LONGEST_DIFF = 100_000


@dataclass(frozen=True, slots=True)
class Written:
    created: bool
    sha256: str


@dataclass(frozen=True, slots=True)
class Deleted:
    kind: Literal["file", "directory", "link"]
    # None for something that was in the trash already, and is now gone for good.
    kept: Location | None


class Transaction:
    def __init__(self, call: "Call", ticket: int, locked: Sequence[Location], change_id: str) -> None:
        self.id = change_id
        self.workspace = call.workspace
        self.diff = ""
        # The fingerprint left at each changed path. Those not known yet are taken at the end.
        self.touched: dict[Location, str | None] = {}
        self._call = call
        self._ticket = ticket
        self._locked = {location.parts for location in locked}
        self._journal = call.service(Journal)
        self._context = ChangeContext(self._journal.trash, self.id)
        self._steps: list[Step] = []
        self._seen: dict[Location, tuple[int, int, int]] = {}

    def read(self, location: Location, expected_sha256: str | None = None) -> bytes:
        """A whole file that is about to be changed."""
        found = self.existing(location)
        refuse_beyond(MOST_EDITED_BYTES, found.st_size, location.relative, "Use a command to change it.")
        with location.reader() as file:
            data = file.read(found.st_size)
        self._seen[location] = _version(found)
        if expected_sha256 is not None:
            _refuse_stale(location, expected_sha256, hashlib.sha256(data).hexdigest())
        return data

    def existing(self, location: Location) -> os.stat_result:
        if found := disk.status(location):
            return found
        raise self.workspace.not_found(location)

    def write(
        self, location: Location, data: bytes, *, overwrite: bool = True, expected_sha256: str | None = None
    ) -> Written:
        self._check(location)
        found, digest = disk.status(location), hashlib.sha256(data).hexdigest()
        if found and not stat.S_ISREG(found.st_mode):
            raise location.not_a_file(found)
        if found and not overwrite:
            raise ToolError("already_exists", f"{location.relative} exists. Pass overwrite=true to replace it.")
        if expected_sha256 is not None:
            _refuse_stale(location, expected_sha256, disk.digest(location) if found else None)
        if location in self._seen and self._seen.pop(location) != (found and _version(found)):
            raise ToolError("stale_file", f"Another program changed {location.relative} just now. Read it again.")
        if found:
            self._replace(location, found, data, digest)
        else:
            self._make_folders(location)
            self._record(steps.Created(key_of(location), digest))
            self._put(location, data, like=None)
            self._describe(None, location, b"", data)
        self.touched[location] = digest if len(data) <= MOST_EDITED_BYTES else None
        return Written(created=not found, sha256=digest)

    def link(self, location: Location, target: bytes) -> None:
        self._check(location)
        if disk.status(location):
            raise ToolError("already_exists", f"{location.relative} exists already.")
        self._make_folders(location)
        self._record(steps.Created(key_of(location), f"link {target.hex()}"))
        with location.parent() as (folder, name):
            os.symlink(os.fsdecode(target), name, dir_fd=folder)
        self._describe(None, location, b"", target)
        self.touched[location] = None

    def set_mode(self, location: Location, mode: int) -> None:
        self._check(location)
        before = stat.S_IMODE(self.existing(location).st_mode)
        self._record(steps.ChangedMode(key_of(location), before))
        disk.set_mode(location, mode)
        self._note(f"{location.relative}: mode {before:o} to {mode:o}\n")
        self.touched.setdefault(location, None)

    def delete(self, location: Location, *, recursive: bool = False) -> Deleted:
        self._check(location, leaving=True)
        found = self.existing(location)
        kind: Literal["file", "directory", "link"] = "link" if stat.S_ISLNK(found.st_mode) else "file"
        if disk.is_folder(found):
            kind = "directory"
            if not recursive and os.listdir(location.absolute):
                raise ToolError(
                    "not_empty", sentences(f"{location.relative} is a folder with contents.", PASS_RECURSIVE)
                )
        self.touched[location] = None
        self._seen.pop(location, None)
        if self._context.trash.top.holds(location):
            disk.remove(location)
            return Deleted(kind, None)
        kept = self._context.trash.place_for(self.id, len(self._steps), location)
        self._move(location, kept)
        if stat.S_ISREG(found.st_mode) and os.access(kept.absolute, os.R_OK):
            self._describe(location, None, _content(kept, found), b"")
        else:
            self._note(f"{location.relative}: {kind} deleted\n")
        return Deleted(kind, kept)

    def move(self, source: Location, destination: Location, *, overwrite: bool = False) -> Location | None:
        """Returns the place in the trash of what was overwritten."""
        self._check(source, leaving=True)
        self._check(destination)
        found = self.existing(source)
        if source.holds(destination) or destination.holds(source):
            raise ToolError(
                "invalid_argument",
                f"{source.relative} cannot become {destination.relative}: they are the same, or one holds the other. "
                "Give the whole new path, with its name.",
            )
        if disk.is_folder(found):
            self._refuse_escapes(source, destination)
        displaced = None
        if (occupant := disk.status(destination)) and not disk.is_respelling(source, destination):
            if disk.is_folder(occupant) and not disk.is_folder(found):
                inside = destination.child(source.parts[-1]).relative
                raise ToolError(
                    "already_exists", f"{destination.relative} is a folder. To move into it, name {inside}."
                )
            if not overwrite:
                raise ToolError("already_exists", f"{destination.relative} exists. Pass overwrite=true to replace it.")
            displaced = self.delete(destination, recursive=True).kept
        self._make_folders(destination)
        self._move(source, destination)
        self._note(f"rename from {source.relative}\nrename to {destination.relative}\n")
        self._seen.pop(source, None)
        if disk.is_folder(found):
            self.touched = {path: left for path, left in self.touched.items() if not source.holds(path)}
        self.touched.update({source: None, destination: None})
        return displaced

    def remove_if_empty(self, folder: Location) -> bool:
        found = disk.status(folder)
        if not found or not disk.is_folder(found) or os.listdir(folder.absolute):
            return False
        self._record(steps.RemovedFolder(key_of(folder), stat.S_IMODE(found.st_mode)))
        return disk.remove_if_empty(folder)

    def commit(self) -> bool:
        """Returns whether the change can be undone."""
        if not self._steps:
            return False
        outcome = {key_of(path): known or disk.fingerprint(path) for path, known in self.touched.items()}
        kept = self._journal.commit(self.id, outcome, self.diff)
        self._steps = []
        return kept

    def roll_back(self) -> list[str]:
        """Returns the paths that could not be put back."""
        return self._journal.roll_back(self.id, self._steps) if self._steps else []

    def _replace(self, location: Location, found: os.stat_result, data: bytes, digest: str) -> None:
        # Renaming over a read-only file would work, but its owner meant it to stay.
        if not os.access(location.absolute, os.W_OK):
            if system.disk_fault(location.absolute) == "read_only_disk":
                raise from_os_error(OSError(errno.EROFS, os.strerror(errno.EROFS)), location.relative)
            raise ToolError("permission_denied", f"{location.relative} is read-only. Check its owner and mode.")
        with location.reader() as file:
            before = file.read(min(found.st_size, MOST_EDITED_BYTES))
        refuse_marker_over_secret(location.relative, before, data)
        self._overwrite(location, found, data, digest)
        self._describe(location, location, before if len(before) == found.st_size else None, data)

    def _overwrite(self, location: Location, found: os.stat_result, data: bytes, digest: str) -> None:
        if disk.needs_rewriting_in_place(location, found) or not self._swap(location, data, digest):
            self._keep(location, digest, in_place=True)
            disk.rewrite(location, io.BytesIO(data))

    def _swap(self, location: Location, data: bytes, digest: str) -> bool:
        """False for a file that is itself a mount point, as containers have: nothing can be renamed over it."""
        self._keep(location, digest, in_place=False)
        try:
            self._put(location, data, like=location)
        except ToolError as error:
            if getattr(error.__cause__, "errno", None) != errno.EBUSY:
                raise
            disk.remove(disk.sibling(location, self._context.spare_name))
            return False
        return True

    def _keep(self, location: Location, digest: str, *, in_place: bool) -> None:
        kept = self._context.trash.place_for(self.id, len(self._steps), location)
        self._record(steps.Replaced(key_of(location), digest, key_of(kept), in_place))
        # Until the copy is whole it has another name, so a roll-back never takes half of it for the original.
        partial = disk.sibling(kept, self._context.spare_name)
        disk.copy(location, partial, may_share=not in_place)
        disk.rename(partial, kept)

    def _put(self, location: Location, data: bytes, like: Location | None) -> None:
        spare = disk.sibling(location, self._context.spare_name)
        try:
            disk.create(spare, io.BytesIO(data), like=like)
            disk.rename(spare, location)
        except (ToolError, OSError) as error:
            # The caller has never heard of the spare name.
            cause = error if isinstance(error, OSError) else error.__cause__
            raise (from_os_error(cause, location.relative) if isinstance(cause, OSError) else error) from cause

    def _move(self, source: Location, destination: Location) -> None:
        self._record(steps.Moved(key_of(source), key_of(destination)))
        disk.move(source, destination, self._context.spare_name)

    def _make_folders(self, location: Location) -> None:
        for folder in location.ancestors():
            found = disk.status(folder)
            if found is None:
                self._record(steps.MadeFolder(key_of(folder)))
            elif not disk.is_folder(found):
                raise ToolError("not_a_directory", f"{folder.relative} is not a folder, so it cannot hold other paths.")
        with location.parent(create=True):
            pass

    def _check(self, location: Location, *, leaving: bool = False) -> None:
        if not any(location.parts[:depth] in self._locked for depth in range(len(location.parts) + 1)):
            raise ValueError(f"{location.relative} was not named when this change began")
        top = self._context.trash.top
        if not location.parts and leaving:
            raise ToolError("denied_path", "The workspace root cannot be deleted or moved.")
        if (leaving and location.holds(top) and location != top) or (top.holds(location) and not leaving):
            raise ToolError("denied_path", f"{location.relative} holds the trash or is in it, and undo relies on that.")
        takes_settings = leaving and (self.workspace.holds_private(location) or self.workspace.holds_guarded(location))
        if controls_git(key_of(location)) or takes_settings:
            raise ToolError("denied_path", f"{location.relative} holds settings that file tools cannot change.")

    def _refuse_escapes(self, source: Location, destination: Location) -> None:
        """Moving a folder must not open a denied path under a new name, or plant git's settings."""
        for inner, _ in disk.walk(source):
            old, new = key_of(inner), "/".join((*destination.parts, *inner.parts[len(source.parts) :]))
            opened = self.workspace.is_denied(old) and not self.workspace.is_denied(new)
            planted = self.workspace.runs_outside(new) and not self.workspace.runs_outside(old)
            if opened or planted or controls_git(old) != controls_git(new):
                raise ToolError(
                    "denied_path", f"{inner.relative} cannot be moved there: one of its paths is protected."
                )

    def _record(self, step: Step) -> None:
        self._journal.add_step(self._call, self.id, self._ticket, len(self._steps), step)
        self._steps.append(step)

    def _describe(self, old: Location | None, new: Location | None, before: bytes | None, after: bytes) -> None:
        if (room := _LONGEST_DIFF - len(self.diff)) > 0:
            self.diff += diffs.of_file(
                old.relative if old else None, new.relative if new else None, before, after, room
            )
        else:
            self._note("")

    def _note(self, text: str) -> None:
        if len(self.diff) < _LONGEST_DIFF:
            self.diff += text
        elif not self.diff.endswith(diffs.CUT_NOTICE):
            self.diff += diffs.CUT_NOTICE


def _version(found: os.stat_result) -> tuple[int, int, int]:
    return found.st_ino, found.st_size, found.st_mtime_ns


def _content(location: Location, found: os.stat_result) -> bytes | None:
    if found.st_size > MOST_EDITED_BYTES:
        return None
    with location.reader() as file:
        return file.read(found.st_size)


def _refuse_stale(location: Location, expected: str, actual: str | None) -> None:
    if actual != expected.lower():
        state = "has changed" if actual else "does not exist"
        raise ToolError(
            "stale_file",
            f"{location.relative} {state}, so expected_sha256 does not match. Read it again.",
            sha256=actual,
        )

"""The hidden folder beside a destination, in which a transfer grows until it is moved into place whole."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass

from toolrig.base.errors import ToolError
from toolrig.jail.denied_paths import controls_git
from toolrig.jail.workspace import Location, Workspace
from toolrig.remote.transfer import disk, manifest
from toolrig.remote.transfer.manifest import STAGING_PREFIX, Entry


def locate_destination(workspace: Workspace, path: str, kind: str, overwrite: bool) -> Location:
    """Where a transfer of a `file` or a `dir` may land, or why it may not."""
    destination = workspace.resolve(path, write=True)
    name = destination.relative
    if not destination.parts:
        raise ToolError("invalid_argument", "The workspace root cannot be a destination. Name a path inside it.")
    try:
        is_folder = stat.S_ISDIR(os.lstat(destination.absolute).st_mode)
    except FileNotFoundError:
        return destination
    except NotADirectoryError:
        raise ToolError("not_a_directory", f"A part of {name} is a file, not a folder.") from None
    if is_folder and kind == "file":
        raise ToolError("not_a_file", f"{name} is a folder. Give the file's full destination path.")
    if not overwrite:
        raise ToolError("already_exists", f"{name} exists already. Pass overwrite to replace it.")
    if kind == "dir" and not is_folder:
        raise ToolError("not_a_directory", f"{name} is a file, which a folder cannot replace. Delete it first.")
    if is_folder:
        for entry in manifest.scan(destination):
            if is_protected(workspace, destination, entry):
                raise ToolError(
                    "denied_path",
                    f"Replacing {name} would remove {entry.under(destination).relative}, which tools cannot change.",
                )
    return destination


def is_protected(workspace: Workspace, top: Location, entry: Entry) -> bool:
    # A folder's name ends in a slash, so `.git` passes as a folder, and is refused as a file or a link.
    name = entry.name_under(top)
    return bool(entry.path) and (workspace.is_denied(name) or controls_git(name) or workspace.runs_outside(name))


@dataclass(frozen=True, slots=True)
class Staging:
    folder: Location
    destination: Location

    @classmethod
    def beside(cls, destination: Location, transfer_id: str) -> "Staging":
        """In the nearest folder that exists: on the destination's disk, and with no new folders to take back."""
        parts = destination.parts[:-1]
        while parts and not destination.root.joinpath(*parts).is_dir():
            parts = parts[:-1]
        return cls(Location(destination.root, (*parts, STAGING_PREFIX + transfer_id)), destination)

    @property
    def content(self) -> Location:
        return self.folder.child("content")

    def inode(self) -> str | None:
        """Names the content for as long as it is here, so that after a crash we can tell whether it was moved."""
        try:
            return str(os.lstat(self.content.absolute).st_ino)
        except FileNotFoundError:
            return None

    def prepare(self, listing: bytes) -> bool:
        """Make the folder. True if it was there already, for the same list of entries."""
        kept = self.folder.child("manifest.json")
        with suppress(ToolError), kept.reader() as file:
            if file.read() == listing:
                return True
        self.remove()
        with self.folder.parent() as (folder, name):
            os.mkdir(name, 0o700, dir_fd=folder)
        for location, data in ((self.folder.child(".gitignore"), b"*\n"), (kept, listing)):
            with location.create() as file:
                file.write(data)
        return False

    def move_into_place(self, overwrite: bool) -> None:
        content = self.content.absolute
        with self.destination.parent(create=True) as (folder, name):
            if not (overwrite and os.path.lexists(self.destination.absolute)):
                disk.move_to_free_name(content, folder, name)
            elif not content.is_dir():
                os.replace(content, name, dst_dir_fd=folder)
            elif not disk.swap(content, folder, name):
                os.rename(name, self._replaced.absolute, src_dir_fd=folder)
                os.rename(content, name, dst_dir_fd=folder)

    def remove(self) -> None:
        # Between the two renames above, the old tree is here and nothing is in its place.
        if self._replaced.absolute.is_dir() and self.inode() and not os.path.lexists(self.destination.absolute):
            os.rename(self._replaced.absolute, self.destination.absolute)
        disk.remove(self.folder.absolute)

    @property
    def _replaced(self) -> Location:
        return self.folder.child("replaced")

"""The steps that changes are made of, as the journal stores them.

A step is recorded before it is taken. So `revert` must cope with a step that never happened or stopped halfway, and
with being run twice. It returns False, and leaves things alone, where it would destroy someone else's work.
"""

import json
import os
import stat
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TypeAlias

from toolrig.base.errors import ToolError
from toolrig.engines.files import disk
from toolrig.engines.files.trash import Trash
from toolrig.jail.workspace import Location


def key_of(location: Location) -> str:
    return "/".join(location.parts)


@dataclass(frozen=True, slots=True)
class ChangeContext:
    """What the steps of one change share."""

    trash: Trash
    change_id: str

    @property
    def spare_name(self) -> str:
        return f".toolrig-{self.change_id}.tmp"

    def at(self, key: str) -> Location:
        return Location(self.trash.top.root, tuple(key.split("/")))


@dataclass(frozen=True, slots=True)
class MadeFolder:
    path: str

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        disk.remove_if_empty(context.at(self.path))
        return True


@dataclass(frozen=True, slots=True)
class RemovedFolder:
    path: str
    mode: int

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        with context.at(self.path).parent(create=True) as (folder, name), suppress(FileExistsError):
            os.mkdir(name, self.mode, dir_fd=folder)
            # The umask may have taken some of it.
            disk.set_mode(context.at(self.path), self.mode)
        return True


@dataclass(frozen=True, slots=True)
class Moved:
    """A deletion is a move to the trash."""

    source: str
    path: str

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        source, destination = context.at(self.source), context.at(self.path)
        for end in (source, destination):
            disk.remove(disk.sibling(end, context.spare_name))
        if disk.status(source) and not disk.is_respelling(source, destination):
            return not disk.status(destination)
        if not disk.status(destination):
            return False
        disk.move(destination, source, context.spare_name)
        return True


@dataclass(frozen=True, slots=True)
class Created:
    """A new file or symlink."""

    path: str
    fingerprint: str

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        location = context.at(self.path)
        disk.remove(disk.sibling(location, context.spare_name))
        found = disk.fingerprint(location)
        if found == self.fingerprint:
            disk.remove(location)
        return found in (None, self.fingerprint)


@dataclass(frozen=True, slots=True)
class Replaced:
    path: str
    fingerprint: str
    kept: str
    in_place: bool

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        location, kept = context.at(self.path), context.at(self.kept)
        spare = disk.sibling(location, context.spare_name)
        disk.remove(spare)
        found, current = disk.status(location), disk.fingerprint(location)
        if not found or not disk.status(kept):
            return in_doubt
        if current != self.fingerprint:
            if current == disk.fingerprint(kept):
                return True
            if not (in_doubt and (self.in_place or found.st_nlink > 1)):
                return False
            # Most likely a torn write, but someone may have mended it by hand since.
            with suppress(ToolError, OSError):
                disk.copy(location, context.trash.place_for(f"{context.change_id}-found", 0, location), may_share=False)
        if self.in_place or found.st_nlink > 1:
            with kept.reader() as content:
                disk.rewrite(location, content)
            return True
        disk.set_mode(kept, stat.S_IMODE(found.st_mode))
        if not disk.rename(kept, location):
            disk.copy(kept, spare, may_share=False)
            disk.rename(spare, location)
        # Build tools go by time, and must see this as newer than what they made from the changed file.
        disk.touch(location)
        return True


@dataclass(frozen=True, slots=True)
class ChangedMode:
    path: str
    before: int

    def revert(self, context: ChangeContext, in_doubt: bool) -> bool:
        if found := disk.status(context.at(self.path)):
            disk.set_mode(context.at(self.path), self.before)
        return found is not None


Step: TypeAlias = MadeFolder | RemovedFolder | Moved | Created | Replaced | ChangedMode

_KINDS: dict[str, type[Step]] = {
    "made_folder": MadeFolder,
    "removed_folder": RemovedFolder,
    "moved": Moved,
    "created": Created,
    "replaced": Replaced,
    "changed_mode": ChangedMode,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def to_json(step: Step) -> str:
    return json.dumps({"kind": _NAMES[type(step)], **asdict(step)})


def from_json(text: str) -> Step:
    fields = json.loads(text)
    return _KINDS[fields.pop("kind")](**fields)

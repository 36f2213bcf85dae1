"""What to check for a change: the changed source files, then the files that use them."""

import asyncio
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from toolrig import Location, ToolError, Workspace
from toolrig.jail.workspace import SCRATCH_FOLDER
from toolrig_handlers.lsp import users
from toolrig_handlers.lsp.registry import Registration
from toolrig_handlers.lsp.survey import Survey

MOST_CHANGED_FILES = 25
MOST_USERS = 60


@dataclass(slots=True)
class Reach:
    survey: Survey
    # The first of the changed files that are on the disk, and how many those are in all.
    changed: list[Location] = field(default_factory=list)
    changed_count: int = 0
    # By absolute path. `roots` are the paths whose users count, which may be gone.
    roots: list[str] = field(default_factory=list)
    importers: list[str] = field(default_factory=list)
    same_language: list[str] = field(default_factory=list)

    def state(self) -> int:
        """Equal for two surveys between which nothing changed."""
        return hash((tuple(self.survey.files.items()), tuple(self.survey.packages.items())))


def may_concern(registrations: Sequence[Registration], locations: Iterable[Location]) -> bool:
    """A quick look, which spares most other changes the walk. A path that is gone may have been a folder."""
    return any(
        any(each.covers(location.relative) for each in registrations) or not location.absolute.is_file()
        for location in locations
        if location.parts[:1] != (SCRATCH_FOLDER,) and not _is_other_file(location, registrations)
    )


async def reach_of(
    workspace: Workspace, registrations: Sequence[Registration], imports: users.Imports, locations: Sequence[Location]
) -> Reach:
    return await asyncio.to_thread(_reach_of, workspace, registrations, imports, locations)


def locations_of(workspace: Workspace, paths: Iterable[str], most: int) -> list[Location]:
    def allowed() -> Iterator[Location]:
        for path in paths:
            with suppress(ToolError):
                if not os.path.islink(path):
                    yield workspace.resolve(path)

    return list(islice(allowed(), most))


def _is_other_file(location: Location, registrations: Sequence[Registration]) -> bool:
    """One that is not on the disk, and that is by its ending no folder and no source."""
    covered = any(each.covers(location.relative) for each in registrations)
    return not covered and bool(location.absolute.suffix) and not location.absolute.is_dir()


def _reach_of(
    workspace: Workspace, registrations: Sequence[Registration], imports: users.Imports, locations: Sequence[Location]
) -> Reach:
    reach = Reach(Survey.take(workspace.root))
    present, gone = [], []
    for location in locations:
        path = location.absolute
        if location.parts[:1] == (SCRATCH_FOLDER,) or path.is_symlink():
            continue
        if path.is_dir():
            inside = os.path.join(path, "")
            present += _covered(registrations, [file for file in reach.survey.files if file.startswith(inside)])
        elif path.is_file():
            present += _covered(registrations, [str(path)])
        else:
            gone.append(str(path))
    reach.changed = locations_of(workspace, present, MOST_CHANGED_FILES)
    reach.changed_count = len(present) if len(reach.changed) == MOST_CHANGED_FILES else len(reach.changed)
    reach.roots = present[:MOST_CHANGED_FILES] + _covered(registrations, gone)[:MOST_CHANGED_FILES]
    folders = [str(each.absolute) for each in locations if each.parts and not each.absolute.suffix]
    for registration in registrations:
        roots = _covered([registration], reach.roots)
        files = {path: stamp for path, stamp in reach.survey.files.items() if registration.covers(path)}
        # A folder is imported by its own name.
        if roots or any(folder in gone for folder in folders):
            reach.importers += imports.importers({*roots, *folders[:MOST_CHANGED_FILES]}, files)
            reach.same_language += files
    changed = set(present)
    reach.importers = [path for path in dict.fromkeys(reach.importers) if path not in changed]
    reach.same_language = [path for path in dict.fromkeys(reach.same_language) if path not in changed]
    return reach


def _covered(registrations: Sequence[Registration], paths: Collection[str]) -> list[str]:
    endings = tuple(ending.lower() for each in registrations for ending in each.extensions)
    return [path for path in paths if path.lower().endswith(endings)]

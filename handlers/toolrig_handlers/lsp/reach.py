"""What to check for a change: the changed source files, then the files that use them. Everything here blocks."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from toolrig import Location, ToolError, Workspace
from toolrig.engines.checkpoints.repositories import IgnoreRules
from toolrig.jail.workspace import SCRATCH_FOLDER
from toolrig_handlers.lsp import users
from toolrig_handlers.lsp.projects import project_root
from toolrig_handlers.lsp.registry import Registration
from toolrig_handlers.lsp.survey import Stamp, Survey

MOST_CHANGED_FILES = 25
MOST_USERS = 60


class Reach:
    """Files are given by absolute path, but for `changed`. Reading the others ends after `seconds`."""

    def __init__(
        self,
        workspace: Workspace,
        registrations: Sequence[Registration],
        imports: users.Imports,
        locations: Sequence[Location],
        seconds: float,
    ) -> None:
        self.survey = Survey.take(workspace.root)
        self.ran_out_of_time = False
        self._deadline = time.monotonic() + seconds
        self._workspace = workspace
        self._imports = imports
        self._rules = IgnoreRules(workspace.root)

        paths = {str(each.absolute) for each in locations if each.parts[:1] != (SCRATCH_FOLDER,)}
        present = _covered(registrations, self._files_at(paths))
        # The first of the changed files that are on the disk, and how many those are in all.
        self.changed = locations_of(workspace, present, MOST_CHANGED_FILES)
        self.changed_count = len(present) if len(self.changed) == MOST_CHANGED_FILES else len(self.changed)

        gone = sorted(path for path in paths if not os.path.lexists(path))
        sources = present[:MOST_CHANGED_FILES] + _covered(registrations, gone)[:MOST_CHANGED_FILES]
        # A folder is imported by its own name.
        folders = [path for path in gone if not os.path.splitext(path)[1]][:MOST_CHANGED_FILES]
        self._origins = sources + folders
        self._languages = [each for each in registrations if folders or _covered([each], sources)]
        self._others = set(_covered(self._languages, self.survey.files)) - set(present)
        words = {path: imports.words_of(path, stamp) for path, stamp in self._in_time(self.survey.files.items())}
        self.importers = self._relevant(users.importers(self._origins, words))

    def mentioning(self, names: Collection[str]) -> list[str]:
        """The other files in which one of these names stands."""
        paths = (path for path, _ in self._in_time(self.survey.files.items()))
        return self._relevant(users.mentioning(names, paths))

    def state(self) -> int:
        """Equal for two surveys between which nothing changed."""
        return hash((tuple(self.survey.files.items()), tuple(self.survey.packages.items())))

    def _files_at(self, paths: set[str]) -> list[str]:
        files = sorted(path for path in paths if os.path.isfile(path) and not os.path.islink(path))
        folders = {path for path in paths if os.path.isdir(path)}
        if not folders:
            return files
        holders = {os.path.dirname(file) for file in self.survey.files}
        inside = {each for each in holders if each in folders or not folders.isdisjoint(map(str, Path(each).parents))}
        return list(dict.fromkeys(files + [file for file in self.survey.files if os.path.dirname(file) in inside]))

    def _in_time(self, files: Iterable[tuple[str, Stamp]]) -> Iterator[tuple[str, Stamp]]:
        for path, stamp in files:
            if path not in self._others:
                continue
            if time.monotonic() > self._deadline:
                self.ran_out_of_time = True
                return
            yield path, stamp

    def _relevant(self, paths: list[str]) -> list[str]:
        """Without built files, and without other projects' files that only have a module of the same name."""
        own_projects = {root for origin in self._origins for root in self._projects_of(os.path.dirname(origin))}
        packages = {part for origin in self._origins for part in self._parts(origin)[:-1]} - {"src", "lib"}
        is_own: dict[str, bool] = {}
        kept = []
        for path in paths:
            folder = os.path.dirname(path)
            if folder not in is_own:
                is_own[folder] = not own_projects.isdisjoint(self._projects_of(folder))
            if not is_own[folder] and packages.isdisjoint(self._imports.words_of(path, self.survey.files[path])):
                continue
            *outer, name = self._parts(path)
            if not self._rules.ignores("/".join(outer), name, is_folder=False):
                kept.append(path)
        return kept

    def _projects_of(self, folder: str) -> list[tuple[str, Path]]:
        return [(each.name, project_root(each, self._workspace.root, Path(folder))) for each in self._languages]

    def _parts(self, path: str) -> list[str]:
        return path[len(os.path.join(self._workspace.root, "")) :].split(os.sep)


def may_concern(registrations: Sequence[Registration], locations: Iterable[Location]) -> bool:
    """A quick look, which spares most other changes the walk."""
    for location in locations:
        path = location.absolute
        if location.parts[:1] == (SCRATCH_FOLDER,):
            continue
        may_have_been_a_folder = not path.suffix and not path.exists()
        if any(each.covers(path.name) for each in registrations) or path.is_dir() or may_have_been_a_folder:
            return True
    return False


def locations_of(workspace: Workspace, paths: Iterable[str], most: int) -> list[Location]:
    """The first of these files that tools may read."""

    def allowed() -> Iterator[Location]:
        for path in paths:
            with suppress(ToolError):
                if not os.path.islink(path):
                    yield workspace.resolve(path)

    return list(islice(allowed(), most))


def _covered(registrations: Sequence[Registration], paths: Iterable[str]) -> list[str]:
    endings = tuple(ending.lower() for each in registrations for ending in each.extensions)
    return [path for path in paths if path.lower().endswith(endings)]

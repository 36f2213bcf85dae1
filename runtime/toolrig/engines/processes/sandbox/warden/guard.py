"""Keeping denied files hidden, and what would later run outside read-only.

The covers are mounts. One falls off when a program outside replaces its file, as git and editors do when they save,
so they are checked again and again. A path that does not exist cannot be covered: it is watched instead.
"""

import errno
import itertools
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.engines.processes.sandbox.backend import Covers
from toolrig.engines.processes.sandbox.warden.namespaces import Namespaces
from toolrig.engines.processes.sandbox.warden.orders import SHOWN_AT, SHOWN_FOLDER, Orders
from toolrig.engines.processes.sandbox.warden.survey import Survey
from toolrig.jail.denied_paths import CLIENT_CONFIGURATION

# It has gone, or it lies in a folder of another user's, which the sandbox cannot enter either.
_OUT_OF_REACH = (errno.ENOENT, errno.ENOTDIR, errno.EACCES)
_MOST_HIDDEN = 2_000
_STAND_IN = "toolrig-stand-in-"
_GIT_CONTROLS = ("config", "config.worktree", "commondir", "hooks")


class Guard:
    def __init__(self, orders: Orders, namespaces: Namespaces) -> None:
        self.covers = Covers()
        self._root = orders.workspace
        self._writable = tuple(os.path.join(folder, "") for folder in (orders.workspace, orders.git_folder) if folder)
        self._namespaces = namespaces
        self._shown = os.path.join(orders.folder, SHOWN_FOLDER)
        self._survey = Survey(orders.workspace, orders.denied_paths, orders.private)
        self._absent: set[str] = set()
        self._folders_above: set[str] = set()
        # In subfolders, only what the user had: the agent must be able to delete a project that it has cloned.
        found = self._survey.run()
        self._repositories = {os.path.join(self._root, ".git"), *found.repositories, *filter(None, [orders.git_folder])}
        self._configuration = {*(os.path.join(self._root, name) for name in CLIENT_CONFIGURATION), *found.configuration}
        self._git_folders = {
            folder for repository in self._repositories for folder, _ in _git_folders(os.path.realpath(repository))
        }

    def renew(self, also_read_only: Iterable[str]) -> None:
        """Work out anew what must be covered, and cover it."""
        hidden = self._survey.run().denied
        if len(hidden) > _MOST_HIDDEN:
            raise ToolrigError(f"{len(hidden)} files match `denied_paths`, and at most {_MOST_HIDDEN} can be hidden")
        for path in map(Path, also_read_only):
            # If the folders above it are missing, the first of them is watched.
            missing = [folder for folder in path.parents if not os.path.lexists(folder)]
            self._configuration.add(str(missing[-1] if missing else path))
            self._folders_above.update(str(folder) for folder in path.parents if folder not in missing)
        pinned, guarded = list(self._folders_above), set(self._configuration)
        for repository in self._repositories:
            if os.path.islink(repository) or os.path.isfile(repository):
                guarded.add(repository)
            if os.path.isdir(repository):
                for folder, is_git_folder in _git_folders(os.path.realpath(repository)):
                    if folder not in self._git_folders and self._is_agents_worktree(folder):
                        continue
                    self._git_folders.add(folder)
                    pinned.append(folder)
                    if is_git_folder:
                        guarded.update(os.path.join(folder, name) for name in _GIT_CONTROLS)
        guarded.update([os.path.realpath(path) for path in guarded if os.path.islink(path)])
        guarded = {path for path in guarded if path.startswith(self._writable)}
        self._absent = {path for path in guarded if path in self._absent or not os.path.lexists(path)}
        pinned = [folder for folder in pinned if folder.startswith(self._writable)]
        self.covers = Covers(sorted(set(pinned)), sorted(guarded - self._absent), hidden)
        self.restore()

    def restore(self) -> None:
        """Put on each cover that is not on."""
        mounts = self._namespaces.mounts()
        for path in self.covers.pinned:
            if path not in mounts:
                self._bind(path, path, read_only=False)
        for path in self.covers.read_only:
            if path not in mounts or not mounts[path].read_only:
                self._bind(path, path, read_only=True)
        for path in self.covers.hidden:
            if path not in mounts or _STAND_IN not in mounts[path].source:
                self._hide(path)

    def appeared(self) -> list[str]:
        """The guarded paths that were missing, and no longer are. Each must be accepted or set aside."""
        return [path for path in self._absent if os.path.lexists(path)]

    def accept(self, path: str) -> None:
        self._absent.discard(path)
        self.covers = replace(self.covers, read_only=[*self.covers.read_only, path])

    def set_aside(self, path: str) -> str | None:
        """Rename it, and return the new name.

        It is covered there, so the sandbox cannot rename it back. A person can: the cover goes along, by which it is
        known and accepted.
        """
        if path in self._namespaces.mounts():
            self.accept(path)
            return None
        names = (f"{path}.set-aside-{number}" for number in itertools.count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        try:
            os.rename(path, aside)
        except FileNotFoundError:
            return None
        except PermissionError:
            folder = Path(path).parent
            folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
            os.rename(path, aside)
        self._bind(aside, aside, read_only=True)
        return aside

    def _is_agents_worktree(self, git_folder: str) -> bool:
        """Whether its working tree is in the workspace or in the sandbox's own /tmp. The agent may remove those."""
        record = Path(git_folder, "gitdir")
        if not record.is_file():
            return False
        worktree = os.path.join(git_folder, os.fsdecode(record.read_bytes().strip()))
        return os.path.normpath(worktree).startswith(self._writable) or not os.path.lexists(worktree)

    def _bind(self, source: str, target: str, *, read_only: bool) -> None:
        try:
            self._namespaces.bind(source, target, read_only=read_only)
        except OSError as error:
            if error.errno not in _OUT_OF_REACH:
                raise ToolrigError(f"{target} could not be guarded ({error.strerror or error})") from error

    def _hide(self, path: str) -> None:
        """The stand-in cannot be opened. It has the file's size and time, so that git takes it for unchanged."""
        try:
            real = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        name = f"{_STAND_IN}{real.st_mode}-{real.st_size}-{real.st_mtime_ns}"
        stand_in = Path(self._shown, name)
        if stat.S_ISDIR(real.st_mode):
            stand_in.mkdir(mode=0, exist_ok=True)
        elif not stand_in.exists():
            stand_in.touch()
            os.truncate(stand_in, real.st_size)
            os.utime(stand_in, ns=(real.st_atime_ns, real.st_mtime_ns))
            stand_in.chmod(real.st_mode & stat.S_IXUSR)
        self._bind(f"{SHOWN_AT}/{name}", path, read_only=True)

    def clear_stand_ins(self) -> None:
        for stand_in in Path(self._shown).glob(f"{_STAND_IN}*"):
            with suppress(OSError):
                if stand_in.is_dir():
                    stand_in.rmdir()
                else:
                    stand_in.unlink()


def _git_folders(top: str) -> Iterator[tuple[str, bool]]:
    """A git folder and the folders down to those of its submodules and worktrees, and whether each is a git folder."""
    pending = [top]
    while pending:
        folder = pending.pop()
        is_git_folder = folder == top or os.path.lexists(os.path.join(folder, "HEAD"))
        yield folder, is_git_folder
        with suppress(OSError):
            for name in ("modules", "worktrees") if is_git_folder else os.listdir(folder):
                path = os.path.join(folder, name)
                if os.path.isdir(path) and not os.path.islink(path):
                    pending.append(path)

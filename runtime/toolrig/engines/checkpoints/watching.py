"""Change notifications, which only say where to look. Where they are missing or lost, the whole tree is walked.

They are read on demand and not by a thread, so all that a finished command caused is there when its result is made.
"""

import errno
import logging
import os
from pathlib import Path

from toolrig.base.platforms import system
from toolrig.engines.checkpoints.paths import joined

logger = logging.getLogger(__name__)

# On any other, such as a network's or a virtual machine's share, a file can change with no notification.
_LOCAL_FILE_SYSTEMS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}


class Watcher:
    """Use it from one thread, but for `is_quiet`."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify, flags

        self._root = root
        self._flags = flags
        self._mask = (
            flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
            | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW
        )  # fmt: skip
        self._inotify = INotify()
        self._has_events = system.readiness_check(self._inotify.fileno())
        self._folders: dict[int, str] = {}
        # Anything that happens in a git folder stands for its `.git`.
        self._git_folders: dict[int, str] = {}
        self.is_whole = True

    @classmethod
    def if_possible(cls, root: Path) -> "Watcher | None":
        try:
            if system.name == "linux" and _is_local(root):
                return cls(root)
        except (ImportError, OSError) as error:
            logger.info("No change notifications (%s), so checkpoints walk the workspace.", error)
        return None

    def is_quiet(self) -> bool:
        return not self._has_events()

    def watch(self, folder: str) -> None:
        """Call this before listing the folder, or a file made in between is missed."""
        self._add(os.path.join(self._root, folder), self._folders, folder)

    def watch_git(self, git_folder: Path, repository: str) -> None:
        self._add(str(git_folder), self._git_folders, joined(repository, ".git"))

    def changed(self) -> set[str] | None:
        """The paths to look at since the last call. None if some notifications were lost."""
        paths: set[str] = set()
        lost = False
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            folder = self._folders.get(descriptor)
            if mask & (self._flags.Q_OVERFLOW | self._flags.UNMOUNT):
                lost = True
            elif descriptor in self._git_folders:
                paths.add(self._git_folders[descriptor])
            elif folder is not None:
                # New rules may let in anything under their folder.
                paths.add(folder if name in ("", ".gitignore") else joined(folder, name))
            if mask & self._flags.IGNORED:
                self._folders.pop(descriptor, None)
                self._git_folders.pop(descriptor, None)
        return None if lost else paths

    def close(self) -> None:
        self._inotify.close()

    def _add(self, absolute: str, known: dict[int, str], path: str) -> None:
        try:
            descriptor = self._inotify.add_watch(absolute, self._mask)
        except OSError as error:
            # A folder that is gone or unreadable shows in its parent when that changes. The root has no parent.
            if error.errno in (errno.ENOSPC, errno.ENOMEM) or not path:
                self.is_whole = False
            return
        self._folders.pop(descriptor, None)
        self._git_folders.pop(descriptor, None)
        known[descriptor] = path


def _is_local(root: Path) -> bool:
    """Whether the root, and all that is mounted under it, is on this machine's own disks."""
    import psutil

    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    own = next((kinds[folder] for folder in (root, *root.parents) if folder in kinds), "")
    inner = {kind for folder, kind in kinds.items() if folder.is_relative_to(root)}
    return {own, *inner} <= _LOCAL_FILE_SYSTEMS

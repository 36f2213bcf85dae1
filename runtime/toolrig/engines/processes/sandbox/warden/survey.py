"""Finding the workspace's denied files, repositories and clients' configuration, quickly enough for every command."""

import os
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from toolrig.jail.denied_paths import CLIENT_CONFIGURATION, DeniedPaths

# Installed packages bring certificates and test keys that they need, and that are nobody's secrets.
_NOT_SEARCHED = frozenset((".git", "node_modules", "site-packages", "__pycache__"))
# A folder that changed this recently may change again without getting a new time.
_SETTLING_NS = 2_000_000_000


@dataclass(slots=True)
class Found:
    """Absolute paths. `repositories` are the `.git` entries themselves."""

    denied: list[str] = field(default_factory=list)
    repositories: list[str] = field(default_factory=list)
    configuration: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Listing:
    # None if the folder must be read again.
    changed_ns: int | None
    subfolders: list[str]
    found: Found | None


class Survey:
    """Reads a folder again only if it has changed."""

    def __init__(self, root: str, denied: Sequence[str], private: Collection[str]) -> None:
        self._root = root
        self._denied = DeniedPaths(denied)
        self._private = private
        self._listings: dict[str, _Listing] = {}

    def run(self) -> Found:
        found, listings, pending = Found(), {}, [self._root]
        while pending:
            folder = pending.pop()
            try:
                listings[folder] = listing = self._listing(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except PermissionError:
                # What it holds is unknown, and its owner could open it up from inside.
                found.denied.append(folder)
                continue
            pending += listing.subfolders
            if listing.found:
                found.denied += listing.found.denied
                found.repositories += listing.found.repositories
                found.configuration += listing.found.configuration
        self._listings = listings
        return found

    def _listing(self, folder: str) -> _Listing:
        changed_ns = os.lstat(folder).st_ctime_ns
        known = self._listings.get(folder)
        if known and known.changed_ns == changed_ns:
            return known
        settled = time.time_ns() - changed_ns > _SETTLING_NS
        found, subfolders = Found(), []
        prefix = len(os.path.join(self._root, ""))
        with os.scandir(folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.path in self._private:
                    continue
                if self._denied.match(entry.path[prefix:] + ("/" if is_folder else "")):
                    found.denied.append(entry.path)
                    continue
                if entry.name == ".git":
                    found.repositories.append(entry.path)
                elif entry.name in CLIENT_CONFIGURATION:
                    found.configuration.append(entry.path)
                if is_folder and entry.name not in _NOT_SEARCHED:
                    subfolders.append(entry.path)
        return _Listing(changed_ns if settled else None, subfolders, None if found == Found() else found)

"""Uncommitted work inside submodules.

Git would look for it under each submodule's own configuration, which may name programs. So each submodule is opened
as a repository of its own, and disarmed like any other.
"""

import os
import re
from collections.abc import Sequence

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import Location
from toolrig_handlers.git.queries import read_status
from toolrig_handlers.git.repository import Repository

_SUBMODULE_ENTRY = re.compile(rb"\x00160000 [0-9a-f]+ \d\t([^\0]+)")
_MOST_INDEX_BYTES = 256_000_000


async def changed_submodules(repository: Repository, places: Sequence[Location] = ()) -> list[str]:
    """The names of those with changed or untracked files. With `places`, only those in or around one of them."""
    index = await repository.git("ls-files", "--stage", "-z", *repository.pathspecs(), max_bytes=_MOST_INDEX_BYTES)
    names = dict.fromkeys(map(os.fsdecode, _SUBMODULE_ENTRY.findall(b"\0" + index)))
    wanted = [repository.name_of(place) for place in places] or [""]
    changed = []
    for name in names:
        if any(_overlap(name, other) for other in wanted) and await _has_changes(repository, name):
            changed.append(name)
    return changed


def submodule_note(repository: Repository, names: Sequence[str]) -> str:
    if not names:
        return ""
    return (
        f"Uncommitted changes inside these submodules are not included: {repository.listed(names)}. "
        "Pass a submodule as `cwd` to see or commit them."
    )


def _overlap(name: str, other: str) -> bool:
    return not other or f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/")


async def _has_changes(repository: Repository, name: str) -> bool:
    folder = repository.top / name
    if folder.is_symlink() or not (folder / ".git").exists():
        return False
    try:
        inner = await Repository.open(repository.call, repository.path_of(name))
        if inner.top != folder:
            return False
        status = await read_status(inner, "--untracked-files=normal")
        return bool(status.changes or await changed_submodules(inner))
    except ToolError:
        # One that cannot be examined is not known to be clean.
        return True

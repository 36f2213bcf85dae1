"""Files that git passes through a filter, as under Git LFS or git-crypt.

With the filter off, such a file looks changed as soon as it is touched. This sorts them out without running it.
"""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolrig_handlers.git.queries import Change
from toolrig_handlers.git.repository import Repository, fields

_RECORDED_SIZE = re.compile(rb"\n  size: (\d+)\t")
_LFS_HASH = re.compile(rb"^oid sha256:([0-9a-f]{64})$", re.MULTILINE)


@dataclass(slots=True)
class Filtered:
    # Each name with its filter.
    changed: dict[str, str] = field(default_factory=dict)
    # Of the same size as when they were staged. Only the filter could tell more.
    unsure: dict[str, str] = field(default_factory=dict)
    unchanged: set[str] = field(default_factory=set)


async def sort_filtered(repository: Repository, changes: Sequence[Change]) -> Filtered:
    present = {change.name: change for change in changes if change.code[1] != " " and not change.is_deleted}
    found = Filtered()
    if not present:
        return found
    names = "".join(f"{name}\0" for name in present)
    answers = fields(await repository.git("check-attr", "-z", "--stdin", "filter", stdin=names))
    for name, driver in zip(answers[::3], answers[2::3], strict=True):
        if driver in ("unspecified", "unset", "set"):
            continue
        if not await _may_be_only_touched(repository, present[name]):
            found.changed[name] = driver
        elif driver != "lfs":
            found.unsure[name] = driver
        elif await _matches_lfs_pointer(repository, name):
            found.unchanged.add(name)
        else:
            found.changed[name] = driver
    return found


async def _may_be_only_touched(repository: Repository, change: Change) -> bool:
    file = repository.top / change.name
    if change.code[1] != "M" or change.has_new_mode or file.is_symlink() or not file.is_file():
        return False
    entry = await repository.git("ls-files", "--debug", "-z", "--", f":(literal){change.name}")
    recorded = _RECORDED_SIZE.search(entry)
    # The index keeps 32 bits of the size, and 0 for an entry that git means to look at again.
    return recorded is not None and int(recorded[1]) in (0, file.stat().st_size % 2**32)


async def _matches_lfs_pointer(repository: Repository, name: str) -> bool:
    pointer = _LFS_HASH.search(await repository.git("cat-file", "blob", f":0:{name}"))
    return pointer is not None and pointer[1].decode() == await asyncio.to_thread(_sha256, repository.top / name)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

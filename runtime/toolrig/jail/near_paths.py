"""What a caller may have meant by a path that is not there."""

import difflib
import os
import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from toolrig.base.platforms import system

# A failed call must stay quick in a huge tree.
_MOST_ENTRIES = 3_000
_NOT_SEARCHED = frozenset({"node_modules", "__pycache__"})


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted(islice(found, _MOST_ENTRIES), key=lambda entry: entry.name)
    except OSError:
        return []


def as_spelled_on_disk(path: str) -> str:
    """Swap each missing name for the one beside it that differs only in Unicode form, as names from macOS do."""
    if path.isascii() or os.path.lexists(path) or os.path.dirname(path) == path:
        return path
    folder, name = os.path.split(path)
    folder = as_spelled_on_disk(folder)
    if not name.isascii() and not os.path.lexists(os.path.join(folder, name)):
        wanted = unicodedata.normalize("NFC", name)
        forms = [wanted, unicodedata.normalize("NFD", name)]
        forms += [entry.name for entry in entries(folder) if unicodedata.normalize("NFC", entry.name) == wanted]
        name = next((form for form in forms if os.path.lexists(os.path.join(folder, form))), name)
    return os.path.join(folder, name)


def suggestions(root: Path, parts: Sequence[str], present: int) -> Iterator[str]:
    """Existing paths, best first. The first `present` of `parts` exist."""
    folder, (missing, *rest) = parts[:present], parts[present:]
    names = {entry.name.casefold(): entry.name for entry in entries(root.joinpath(*folder))}
    for near in difflib.get_close_matches(missing.casefold()[:255], names, cutoff=0.7):
        if os.path.lexists(root.joinpath(*folder, names[near], *rest)):
            yield "/".join((*folder, names[near], *rest))
    yield from _namesakes(root, parts[-1].rpartition("\\")[2].casefold())


def _namesakes(root: Path, name: str) -> Iterator[str]:
    waiting, seen = deque([""]), 0
    while waiting and seen < _MOST_ENTRIES:
        prefix = waiting.popleft()
        for entry in entries(root / prefix):
            seen += 1
            if entry.name.casefold() == name:
                yield prefix + entry.name
            if system.is_real_folder(entry) and entry.name[0] != "." and entry.name not in _NOT_SEARCHED:
                waiting.append(f"{prefix}{entry.name}/")

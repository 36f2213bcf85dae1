"""Paths as the history has them: relative to the root, joined with `/`, and empty for the root itself."""

import hashlib
import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from toolrig.jail.workspace import Location, printable

_MOST_NAMED = 5


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def folders_above(path: str) -> Iterator[str]:
    """Innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, tops: Container[str]) -> bool:
    return path in tops or "" in tops or any(folder in tops for folder in folders_above(path))


def located(root: Path, path: str) -> Location:
    return Location(root, tuple(path.split("/")) if path else ())


def named(paths: Iterable[str]) -> str:
    """The first few, for a message."""
    everything = list(paths)
    shown = ", ".join(printable(path)[:200] for path in everything[:_MOST_NAMED])
    if len(everything) > _MOST_NAMED:
        return f"{shown} and {len(everything) - _MOST_NAMED} more"
    return shown


def workspace_key(root: Path) -> str:
    """Names a workspace's own folders in a state folder that several share."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]

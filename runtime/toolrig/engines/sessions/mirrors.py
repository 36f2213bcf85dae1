"""Copies of a todo list under `.toolrig/`, for people to read. The database holds the original."""

import os
from contextlib import suppress

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import SCRATCH_FOLDER, Location, Workspace


def write(workspace: Workspace, list_name: str, as_json: str, as_markdown: str) -> None:
    for parts, text in zip(_paths(list_name), (as_json, as_markdown), strict=True):
        replace_file(workspace.scratch(*parts), text.encode())


def remove(workspace: Workspace, list_name: str) -> None:
    for parts in _paths(list_name):
        with suppress(ToolError), Location(workspace.root, (SCRATCH_FOLDER, *parts)).parent() as (folder, name):
            os.unlink(name, dir_fd=folder)


def replace_file(location: Location, content: bytes, mode: int = 0o666, *, sync: bool = False) -> None:
    """Whole or not at all, and never through a symlink. The caller holds a lock, so one spare name is enough."""
    with location.parent(create=True) as (folder, name):
        spare = f"{name}.new"
        with suppress(FileNotFoundError):
            os.unlink(spare, dir_fd=folder)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(spare, flags, mode, dir_fd=folder), "wb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(spare, name, src_dir_fd=folder, dst_dir_fd=folder)


def _paths(list_name: str) -> tuple[tuple[str, str], ...]:
    return ("todos", f"{list_name}.json"), ("plans", f"{list_name}.md")

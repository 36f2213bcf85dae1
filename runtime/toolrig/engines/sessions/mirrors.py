"""Copies of a todo list under `.toolrig/`, for people to read. The database holds the original."""

import os
from contextlib import suppress

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import SCRATCH_FOLDER, Location, Workspace


def write(workspace: Workspace, list_name: str, as_json: str, as_markdown: str) -> None:
    for parts, text in zip(_paths(list_name), (as_json, as_markdown), strict=True):
        workspace.scratch(*parts).replace(text.encode())


def remove(workspace: Workspace, list_name: str) -> None:
    for parts in _paths(list_name):
        with suppress(ToolError), Location(workspace.root, (SCRATCH_FOLDER, *parts)).parent() as (folder, name):
            os.unlink(name, dir_fd=folder)


def _paths(list_name: str) -> tuple[tuple[str, str], ...]:
    return ("todos", f"{list_name}.json"), ("plans", f"{list_name}.md")

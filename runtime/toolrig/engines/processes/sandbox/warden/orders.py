"""What a warden is told when it starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# A folder of the warden's, which the sandbox sees read-only.
SHOWN_FOLDER = "shown"
SHOWN_AT = "/run/toolrig"


@dataclass(frozen=True, slots=True)
class Orders:
    folder: str
    # bubblewrap with its options, and the program that is to be the sandbox's first process.
    bubblewrap: list[str]
    first_process: list[str]
    workspace: str
    # A linked worktree's repository, which lies outside the workspace.
    git_folder: str | None
    private: list[str]
    denied_paths: list[str]
    allow_hosts: list[str]
    state_dir: str
    audit_max_bytes: int


@contextmanager
def socket_address(folder: Path) -> Iterator[str]:
    """A name for the warden's socket that is short enough, however long the folder's path is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/socket"
    finally:
        os.close(descriptor)

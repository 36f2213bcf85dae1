"""What a path holds, as one line of text. Two paths hold the same if their states are equal. None is nothing there."""

import os
from typing import Literal, NamedTuple, TypeAlias

State: TypeAlias = str | None
Action: TypeAlias = Literal["created", "modified", "deleted"]

# Something is there that is not covered. The index knows its name, so that it never passes for new.
IGNORED = "ignored"
# A new folder with more in it than the limits allow. Unlike an ignored one, it is not looked at again.
TOO_MANY = "too many"


class Details(NamedTuple):
    kind: str
    mode: int = 0
    size: int = 0
    # A file's SHA-256, a symlink's target in hex, or the stat signature of a file that has no copy.
    content: str = ""


def of_file(mode: int, size: int, digest: str) -> str:
    return f"file:{mode:o}:{size}:{digest}"


def of_file_without_copy(mode: int, size: int, signature: str) -> str:
    return f"unkept:{mode:o}:{size}:{signature}"


def of_folder(mode: int) -> str:
    return f"folder:{mode:o}:0:"


def of_link(target: str) -> str:
    return f"link:0:0:{os.fsencode(target).hex()}"


def details(state: State) -> Details:
    if state is None or is_uncovered(state):
        return Details(state or "nothing")
    kind, mode, size, content = state.split(":")
    return Details(kind, int(mode, 8), int(size), content)


def is_folder(state: State) -> bool:
    return state is not None and state.startswith("folder:")


def is_uncovered(state: State) -> bool:
    return state in (IGNORED, TOO_MANY)


def can_be_restored(state: State) -> bool:
    return state is None or state.startswith(("file:", "folder:", "link:"))


def kept_bytes(state: State) -> int:
    if state is None or not state.startswith("file:"):
        return 0
    return int(state.split(":")[2])


def action(before: State, after: State) -> Action:
    if before is None:
        return "created"
    if after is None:
        return "deleted"
    return "modified"

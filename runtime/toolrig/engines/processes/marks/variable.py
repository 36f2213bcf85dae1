"""The marks in a process's environment."""

import os

import psutil

VARIABLE = "TOOLRIG_PROCESS_MARKS"
# The mark of no tree.
NONE = 1 << 61


def variables(mark: int) -> dict[str, str]:
    """The marks that this server was given stay, so that a toolrig which started it still finds everything."""
    return {VARIABLE: f"{os.environ.get(VARIABLE, '')} {mark}".lstrip()}


def parse(value: str) -> list[int]:
    return [int(word) for word in value.split() if word.isdecimal() and len(word) < 20]


def in_environment(pid: int) -> list[int]:
    try:
        return parse(psutil.Process(pid).environ().get(VARIABLE, ""))
    except (psutil.Error, OSError):
        return []

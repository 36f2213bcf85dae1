"""On Linux a mark is the soft limit on file locks too.

The kernel has not enforced that limit since 2.4, but still passes it through fork, setsid and exec, so it outlasts a
cleared environment.
"""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import psutil

from toolrig.engines.processes.marks.variable import VARIABLE, parse

assert sys.platform == "linux"

import resource

CREATION_FLAGS = 0

_MOST_PROBES = 256
_PF_EXITING = 0x4
_LIMIT = psutil.RLIMIT_LOCKS
# Limits belong to the whole process, so its threads take turns.
_lending = threading.Lock()


@contextmanager
def handing_down(mark: int) -> Iterator[None]:
    """A process started in this block has the mark from its first instruction. Do not await in it."""
    with _lending:
        before = resource.getrlimit(_LIMIT)
        with suppress(ValueError):
            resource.setrlimit(_LIMIT, (mark, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(_LIMIT, before)


def started(pid: int, mark: int) -> None:
    """It has had the mark from its first instruction."""


def holders(marks: range) -> set[int]:
    """Every mark shows."""
    return set()


def keep_track(pids: Iterable[int], mark: int) -> None:
    """The limit needs no help."""


def put_on(pid: int, mark: int) -> None:
    with suppress(OSError, ValueError):
        resource.prlimit(pid, _LIMIT, (mark, resource.prlimit(pid, _LIMIT)[1]))


def read(pid: int) -> list[int]:
    found = []
    with suppress(OSError):
        # What shares our session was not started by this layer, and at most caught the limit while it was lent.
        if os.getsid(pid) != os.getsid(0):
            found.append(_limit_of(pid))
        with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
            value = (b"\0" + file.read()).partition(f"\0{VARIABLE}=".encode())[2].partition(b"\0")[0]
        found += parse(value.decode("latin-1"))
    return found


def none_since(pid: int, mark: int) -> bool:
    """Whether surely nothing with the mark runs that has started since `pid` did, a moment ago.

    Pids are given out in order, so this looks at a handful of them and not at the whole process table.
    """
    checked = pid
    while (newest := _newest_pid()) != checked:
        if not checked < newest < pid + _MOST_PROBES:
            return False
        for candidate in range(checked + 1, newest + 1):
            if mark in read(candidate) and not _is_exiting(candidate):
                return False
        checked = newest
    return True


def _is_exiting(pid: int) -> bool:
    """Such a thread never runs its program again. Other threads of its process have pids of their own."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            flags = file.read().rpartition(b")")[2].split()[6]
    except (FileNotFoundError, ProcessLookupError):
        return True
    except (OSError, IndexError):
        return False
    return bool(int(flags) & _PF_EXITING)


def _limit_of(pid: int) -> int:
    try:
        return resource.prlimit(pid, _LIMIT)[0]
    except PermissionError:
        # Another user's process, such as one under sudo. It cannot be ended, but it can be reported.
        with open(f"/proc/{pid}/limits", "rb") as file:
            soft = file.read().partition(b"Max file locks")[2].split()[:1]
        return int(soft[0]) if soft and soft[0].isdigit() else 0


def _newest_pid() -> int:
    try:
        with open("/proc/loadavg", "rb", buffering=0) as file:
            return int(file.read(128).split()[-1])
    except (OSError, ValueError, IndexError):
        return 0

"""macOS hides the environment of its own programs, such as /bin/bash. So a tree's sessions are remembered too.

The system does not give out a session's number again while the session has a member, and an empty one is forgotten.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

import psutil

from toolrig.engines.processes.marks.variable import NONE, in_environment

assert sys.platform != "win32"

CREATION_FLAGS = 0


@dataclass(frozen=True, slots=True)
class _Session:
    mark: int
    # When its leader started. None if that had exited by the time it was asked.
    created: float | None


_sessions: dict[int, _Session] = {}


def handing_down(mark: int) -> AbstractContextManager[None]:
    return nullcontext()


def started(pid: int, mark: int) -> None:
    """It was started as the leader of a new session."""
    if mark != NONE:
        _sessions[pid] = _Session(mark, _creation_of(pid))


def put_on(pid: int, mark: int) -> None:
    if _session_of(pid) == pid:
        started(pid, mark)


def read(pid: int) -> list[int]:
    return in_environment(pid)


def holders(marks: range) -> set[int]:
    known = dict(_sessions)
    sessions = {pid: _session_of(pid) for pid in psutil.pids()}
    inhabited = set(sessions.values())
    wanted = set()
    for leader, session in known.items():
        is_reused = _creation_of(leader) not in (None, session.created)
        if leader not in inhabited or is_reused:
            _sessions.pop(leader, None)
        elif session.mark in marks:
            wanted.add(leader)
    return {pid for pid, leader in sessions.items() if leader in wanted}


def keep_track(pids: Iterable[int], mark: int) -> None:
    for pid in pids:
        if pid not in _sessions:
            put_on(pid, mark)


def none_since(pid: int, mark: int) -> bool:
    return False


def _session_of(pid: int) -> int | None:
    with suppress(OSError):
        # To the system, 0 means the caller.
        return os.getsid(pid) if pid else None
    return None


def _creation_of(pid: int) -> float | None:
    with suppress(psutil.Error):
        return psutil.Process(pid).create_time()
    return None

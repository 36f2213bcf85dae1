"""Finding and ending every descendant of a process, however it detached."""

import asyncio
import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from toolrig.base.platforms import system
from toolrig.engines.processes import marks
from toolrig.engines.processes.launching import try_program
from toolrig.text.excerpts import clip

GRACE_S = 1.5
# A container is no descendant of the client that runs it, so it is found by this name on the client's command line.
CONTAINER_PREFIX = "toolrig-sandbox-"

_CONTAINER = re.compile(rf"--name=({CONTAINER_PREFIX}[0-9a-f]+)")
_KILL_PATIENCE_S = 3
_HELPER_TIMEOUT_S = 10
_MOST_LISTINGS = 50
_FAMILY_SIZE = 1 << 26


@dataclass(frozen=True, slots=True)
class Running:
    pid: int
    command: str


@dataclass(frozen=True, slots=True)
class Tree:
    """The processes that carry a mark, and their descendants. Store `mark` to find them from another server.

    A pid that the system has since given to another process is never signalled.
    """

    mark: int
    # How many marks in a row belong to it.
    span: int = 1

    @classmethod
    def fresh(cls) -> "Tree":
        """A tree that belongs to no server: it runs until it is ended by name."""
        return cls(cls.family(os.urandom(8).hex()).mark)

    @classmethod
    def family(cls, instance_id: str) -> "Tree":
        """All the trees of one server."""
        return cls((1 << 62) + int(instance_id[-9:], 16) * _FAMILY_SIZE, _FAMILY_SIZE)

    @property
    def variables(self) -> dict[str, str]:
        """Put these in the environment of a process that something else starts, such as tmux."""
        return marks.variables(self.mark)

    def claim(self, pid: int) -> None:
        """Mark a process that has just been started with `variables`, so that clearing them hides nothing."""
        marks.native.put_on(pid, self.mark)

    def holds(self, pid: int) -> bool:
        """Whether this pid is a live process that carries the mark."""
        try:
            return (self._marked(pid) or pid in self._holders()) and _is_alive(psutil.Process(pid))
        except psutil.Error:
            return False

    async def running(self, *, spare: Collection[int] = ()) -> list[Running]:
        return await asyncio.to_thread(lambda: _describe(self._members(spare)))

    async def end(self, *, grace_s: float = GRACE_S, spare: Collection[int] = ()) -> list[Running]:
        """SIGTERM, then SIGKILL, until none is left. Returns those that could not be ended."""
        members = await asyncio.to_thread(self._members, spare)
        containers = _containers(members)
        for force, patience in ((False, grace_s), (True, _KILL_PATIENCE_S)):
            deadline = time.monotonic() + patience
            while members:
                marks.native.keep_track((member.pid for member in members), self.mark)
                _signal(members, force=force)
                await _wait_until_gone(members, min(deadline, time.monotonic() + 0.2) if force else deadline)
                # They may have forked since the last look.
                members = await asyncio.to_thread(self._members, spare)
                if time.monotonic() >= deadline:
                    break
        for removal in containers:
            await asyncio.to_thread(try_program, removal, _HELPER_TIMEOUT_S)
        return _describe(members)

    def _marked(self, pid: int) -> bool:
        return any(0 <= mark - self.mark < self.span for mark in marks.native.read(pid))

    def _holders(self) -> set[int]:
        return marks.native.holders(range(self.mark, self.mark + self.span))

    def _members(self, spare: Collection[int]) -> list[psutil.Process]:
        """One may fork and exit while the list is read, so none is left only once a new list has nothing new."""
        seen = {0, os.getpid()}
        for _ in range(_MOST_LISTINGS):
            unseen = set(psutil.pids()) - seen
            if not unseen:
                break
            seen |= unseen
            marked = {pid for pid in unseen if self._marked(pid)} | (unseen & self._holders())
            if marked and (members := _with_descendants(marked, seen - {0, os.getpid()}, spare)):
                return members
        return []


def _with_descendants(roots: set[int], pids: set[int], spare: Collection[int]) -> list[psutil.Process]:
    """Oldest first: a shell must get its signal before it sees a child die and starts its next command."""
    processes, followers = _relations(pids)
    found, pending = set(roots), list(roots)
    while pending:
        fresh = followers[pending.pop()] - found
        found |= fresh
        pending += fresh
    alive = [processes[pid] for pid in found if pid in processes and pid not in spare and _is_alive(processes[pid])]
    return sorted(alive, key=lambda process: (process.create_time(), process.pid))


def _relations(pids: Iterable[int]) -> tuple[dict[int, psutil.Process], defaultdict[int, set[int]]]:
    """Each process, and for each pid its children and the members of the session that it leads."""
    processes = {}
    followers: defaultdict[int, set[int]] = defaultdict(set)
    for pid in pids:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            with process.oneshot():
                process.create_time()
                processes[pid] = process
                for leader in system.session_and_parent(pid, process.ppid()):
                    followers[leader].add(pid)
    return processes, followers


def _is_alive(process: psutil.Process) -> bool:
    try:
        # A process whose first thread has ended looks like a zombie while the others still run.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def _signal(members: Iterable[psutil.Process], *, force: bool) -> None:
    for process in members:
        with suppress(psutil.Error):
            for number in system.end_signals(force=force):
                process.send_signal(number)


async def _wait_until_gone(members: list[psutil.Process], deadline: float) -> None:
    pause = 0.001
    while any(map(_is_alive, members)) and time.monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(pause * 2, 0.05)


def _command_line(process: psutil.Process) -> list[str]:
    try:
        return process.cmdline() or [process.name()]
    except (psutil.Error, OSError):
        return []


def _describe(members: Iterable[psutil.Process]) -> list[Running]:
    return [Running(process.pid, clip(" ".join(_command_line(process)), 200)) for process in members]


def _containers(members: Iterable[psutil.Process]) -> list[list[str]]:
    names = {name[1] for process in members for word in _command_line(process) if (name := _CONTAINER.fullmatch(word))}
    return [["docker", "rm", "--force", name] for name in names]

"""Path locks for every server on a workspace and state folder. Tickets are served in the order drawn."""

import asyncio
import json
import os
import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from toolrig.base.errors import ToolError
from toolrig.base.threads import in_thread
from toolrig.core.instances import Instance
from toolrig.core.services import Service
from toolrig.engines.files.journal import Journal
from toolrig.engines.files.tables import LOCKS
from toolrig.jail.workspace import Location

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


_HELD = "SELECT * FROM file_locks WHERE workspace = ? ORDER BY ticket"
_POLL_S = 0.01
# Only a stopped or stuck server holds a lock this long.
_PATIENCE_S = 120


class PathLocks(Service):
    """A lock on a folder covers all under it, and one on a file covers its hard links."""

    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._released: dict[int, asyncio.Event] = {}
        self._root = os.fsencode(runtime.workspace.root)

    @asynccontextmanager
    async def hold(self, locations: Sequence[Location]) -> AsyncIterator[int]:
        keys = {key for location in locations for key in _keys(location)}
        earlier, ticket = await self.runtime.store.run(self._draw_ticket, keys)
        async with self._owning(ticket):
            for other in earlier:
                await self._wait_for(other)
            yield ticket

    async def recover(self) -> None:
        """Roll back what dead servers left unfinished, and free their locks."""
        for row in await self._run(_HELD, self._root):
            if not self._instance.is_alive(row["instance"]):
                await self._take_over(row)

    @property
    def _instance(self) -> Instance:
        return self.runtime.services.get(Instance)

    def _draw_ticket(self, keys: set[str]) -> tuple[list[int], int]:
        """The earlier tickets whose paths overlap these, and the new ticket."""
        store = self.runtime.store
        with store.transaction(LOCKS) as database:
            held = database.execute(_HELD, (self._root,)).fetchall()
            insert = "INSERT INTO file_locks (instance, keys, workspace) VALUES (?, ?, ?) RETURNING ticket"
            [drawn] = database.execute(insert, (self._instance.id, json.dumps(list(keys)), self._root)).fetchall()
        # Known as ours before a later ticket's owner can look, or it would be taken for one that was left behind.
        self._released[drawn["ticket"]] = asyncio.Event()
        earlier = [row["ticket"] for row in held if _overlap(keys, set(json.loads(row["keys"])))]
        return earlier, drawn["ticket"]

    @asynccontextmanager
    async def _owning(self, ticket: int) -> AsyncIterator[None]:
        self._released.setdefault(ticket, asyncio.Event())
        try:
            yield
        finally:
            self._released.pop(ticket).set()
            # If this fails, the lock stays on record until it is next wanted.
            store = self.runtime.store
            store.run_later(store.rows, LOCKS, "DELETE FROM file_locks WHERE ticket = ?", (ticket,))

    async def _wait_for(self, ticket: int) -> None:
        deadline = asyncio.get_running_loop().time() + _PATIENCE_S
        while rows := await self._run("SELECT * FROM file_locks WHERE ticket = ?", ticket):
            if ticket in self._released:
                await self._released[ticket].wait()
            elif rows[0]["instance"] == self._instance.id or not self._instance.is_alive(rows[0]["instance"]):
                await self._take_over(rows[0])
            elif asyncio.get_running_loop().time() < deadline:
                await asyncio.sleep(_POLL_S)
            else:
                raise ToolError(
                    "state_unavailable",
                    f"Another server on this state folder has held the path for {_PATIENCE_S} s. Resume or end it.",
                )

    async def _take_over(self, row: sqlite3.Row) -> None:
        # The ticket keeps its place, so nobody touches those paths before the roll-back is through.
        sql = "UPDATE file_locks SET instance = ? WHERE ticket = ? AND instance = ? RETURNING ticket"
        is_ours = await self._run(sql, self._instance.id, row["ticket"], row["instance"])
        # A ticket that this server left behind is ours for each of its waiters. Only the first may roll back.
        if is_ours and row["ticket"] not in self._released:
            async with self._owning(row["ticket"]):
                await in_thread(self.runtime.services.get(Journal).recover, row["ticket"])

    async def _run(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        store = self.runtime.store
        return await store.run(store.rows, LOCKS, sql, values)


def _keys(location: Location) -> Iterator[str]:
    # Folded, because some disks ignore case. On the others this costs only a needless wait.
    yield "/".join(("", *location.parts)).casefold()
    with suppress(OSError):
        found = os.lstat(location.absolute)
        if found.st_nlink > 1:
            yield f"/\0{found.st_dev}:{found.st_ino}"


def _overlap(mine: set[str], theirs: set[str]) -> bool:
    return not (mine.isdisjoint(_with_folders(theirs)) and theirs.isdisjoint(_with_folders(mine)))


def _with_folders(keys: set[str]) -> Iterator[str]:
    for key in keys:
        yield key
        while key:
            key = key.rpartition("/")[0]
            yield key

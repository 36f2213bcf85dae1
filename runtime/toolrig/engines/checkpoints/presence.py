"""Who is changing the workspace right now, in this server and in the others on its state folder.

Each server keeps its list in a file of its own. Writing that takes microseconds, where the database would double the
time of a short command.
"""

import json
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.core.instances import Instance
from toolrig.core.services import Service
from toolrig.engines.checkpoints.paths import workspace_key

if TYPE_CHECKING:
    from toolrig.core.call import Call
    from toolrig.core.runtime import Runtime


def new_change_id() -> str:
    return "ch_" + os.urandom(6).hex()


def session_of(call: "Call") -> str | None:
    """On a worker, the Logical Session is the controller's."""
    return call.logical_session_id or call.caller.relayed_session_id


@dataclass(eq=False)
class Actor:
    """A call that may change files, and the change under which that is recorded."""

    tool: str
    call_id: str = ""
    logical_session_id: str | None = None
    change_id: str = field(default_factory=new_change_id)
    # All that it may touch, with what is under them. None for a command, which may touch anything.
    paths: list[str] | None = None
    # The calls that are waiting for this one.
    within: list[str] = field(default_factory=list)
    reverts: str | None = None

    @classmethod
    def of(cls, call: "Call", paths: list[str] | None = None) -> "Actor":
        actor = cls(call.name, call.id, session_of(call), paths=paths)
        outer = call.parent
        while outer:
            actor.within.append(outer.id)
            outer = outer.parent
        return actor


class Presence(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._key = workspace_key(runtime.workspace.root)
        self._folder = os.path.join(runtime.state_dir, "at-work", self._key)
        self._own: list[Actor] = []
        self._own_name = ""
        self._file: int | None = None
        self._lock = threading.Lock()

    def enter(self, actor: Actor) -> None:
        with self._lock:
            self._own.append(actor)
            self._publish()

    def leave(self, actor: Actor) -> None:
        with self._lock:
            if actor in self._own:
                self._own.remove(actor)
                self._publish()

    def everyone(self) -> list[Actor]:
        """Those at work in live servers."""
        others = self.in_other_servers()
        return [*self._own, *(actor for server in others if self.is_alive(server) for actor in others[server])]

    def in_other_servers(self) -> dict[str, list[Actor]]:
        """By server, dead ones too. Idle servers are left out."""
        found = {}
        for server in self._other_servers():
            if actors := self._read(server):
                found[server] = actors
        return found

    def is_alive(self, server: str) -> bool:
        return self.runtime.services.get(Instance).is_alive(server)

    def forget(self, server: str) -> None:
        with suppress(OSError):
            os.unlink(os.path.join(self._folder, server))

    def dead_servers(self) -> list[str]:
        return [server for server in self._other_servers() if not self.is_alive(server)]

    async def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None
            self.forget(self._own_name)

    def _other_servers(self) -> list[str]:
        try:
            return [name for name in os.listdir(self._folder) if name != self._own_name]
        except OSError:
            return []

    def _read(self, server: str) -> list[Actor]:
        # A read that meets a write may get a part of each list.
        for _ in range(3):
            try:
                with open(os.path.join(self._folder, server), "rb") as file:
                    return [Actor(**fields) for fields in json.loads(file.readline() or b"[]")]
            except (ValueError, TypeError):
                continue
            except OSError:
                break
        return []

    def _publish(self) -> None:
        """The list is the file's first line. On a full disk the others go without it: no call is stopped for that."""
        line = json.dumps([vars(actor) for actor in self._own]).encode() + b"\n"
        with suppress(OSError, ToolError):
            if self._file is None:
                self._own_name = self.runtime.services.get(Instance).id
                path = self.runtime.state_folder("at-work", self._key) / self._own_name
                self._file = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
            os.lseek(self._file, 0, os.SEEK_SET)
            os.write(self._file, line)

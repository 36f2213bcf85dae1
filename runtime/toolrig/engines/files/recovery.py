"""Rolling back what a killed server left half done: at start-up, and before a surviving server acts on the tree."""

import asyncio
from typing import TYPE_CHECKING

from toolrig.base.threads import in_thread
from toolrig.core.call import Call
from toolrig.engines.checkpoints.presence import Presence
from toolrig.engines.files.journal import Journal
from toolrig.engines.files.locks import PathLocks
from toolrig.engines.files.tables import adopt_rows

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

_POLL_S = 0.01
# How long a command waits for another server's file change. That server may be suspended.
_MOST_POLLS = 1_000


async def recover(runtime: "Runtime") -> None:
    """The start-up hook."""
    presence = runtime.services.get(Presence)
    dead = presence.dead_servers()
    if runtime.store.path.exists():
        await runtime.store.run(adopt_rows, runtime)
        await runtime.services.get(PathLocks).recover()
        runtime.spawn(in_thread(runtime.services.get(Journal).sweep))
    for server in dead:
        presence.forget(server)


async def roll_back_for_the_dead(call: Call) -> None:
    """Runs before each handler. A command also waits for a live server's file change, so as not to act on half."""
    presence = call.service(Presence)
    for _ in range(_MOST_POLLS):
        is_changing = False
        for server, actors in presence.in_other_servers().items():
            if any(actor.paths is not None for actor in actors):
                if presence.is_alive(server):
                    is_changing = True
                else:
                    await call.service(PathLocks).recover()
                    presence.forget(server)
        if not (is_changing and call.spec.checkpoint and call.policy.effect in ("write", "execute")):
            break
        await asyncio.sleep(_POLL_S)

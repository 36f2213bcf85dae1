"""Caps on how much runs at once. A handler's own time-out starts only when its turn comes."""

import asyncio
from typing import TYPE_CHECKING

from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next
from toolrig.core.services import Service

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


class Queues(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self.slots = {
            "commands": asyncio.Semaphore(runtime.settings.max_commands),
            "writes": asyncio.Semaphore(runtime.settings.max_writes),
        }


async def schedule(call: Call, proceed: Next) -> Result:
    if call.spec.queue == "none" or _holds_slot(call.parent, call.spec.queue):
        return await proceed(call)
    async with call.service(Queues).slots[call.spec.queue]:
        return await proceed(call)


def _holds_slot(call: Call | None, queue: str) -> bool:
    # Waiting for a second slot while holding one could deadlock a full queue.
    return call is not None and (call.spec.queue == queue or _holds_slot(call.parent, queue))

"""A machine's part in transfers. The controller calls its own service directly, and a worker's over the link."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.remote.link.messages import AgreeReply, Message, TransferTerms
from toolrig.remote.transfer.ends import End
from toolrig.remote.transfer.pump import keep_freed_memory
from toolrig.remote.transfer.records import TransferRecords
from toolrig.remote.transfer.sender import locate_source
from toolrig.remote.transfer.staging import locate_destination
from toolrig.remote.transfer.steps import DeliverReply, StepAddress

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


# After this long, a transfer's controller is taken to be gone, and its partial copy is removed.
_KEPT_S = 7 * 86_400
_ID = re.compile(r"[a-z0-9-]{1,64}")


@dataclass(slots=True)
class _Open:
    end: End
    used_at: float = 0
    # One thread keeps the steps in order, and a slow disk from holding up other calls.
    thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "transfer"))


class TransferService(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._records = runtime.services.get(TransferRecords)
        self._open: dict[str, _Open] = {}

    async def agree(self, terms: TransferTerms) -> AgreeReply:
        """Check the path of one end, and take it on."""
        if not _ID.fullmatch(terms.id):
            raise ToolError("bad_transfer", "The transfer's id is malformed.")
        found = await asyncio.to_thread(self._inspect, terms)
        await self.runtime.store.run(
            self._records.agree, terms.id, found.path, terms.overwrite, terms.logical_session_id
        )
        self.runtime.spawn(self.sweep())
        return found

    async def step(self, request: Message) -> Message:
        address = StepAddress.of(request)
        checkpoints = self.runtime.services.running(Checkpoints)
        if address.step != "deliver" or checkpoints is None:
            return await self._step(address.id, address.step, request)
        record = await self.runtime.store.read(self._records.get, address.id)
        destination = "/".join(self.runtime.workspace.resolve(record.path).parts)
        actor = Actor("remote_transfer", logical_session_id=record.logical_session_id, paths=[destination])
        async with checkpoints.recording(actor, None) as recording:
            await self._step(address.id, address.step, request)
        return DeliverReply(change_id=actor.change_id if recording.has_changed else None).message()

    async def _step(self, id: str, name: str, request: Message) -> Message:
        if id not in self._open:
            keep_freed_memory()
            self._open[id] = _Open(End(self.runtime, id))
        opened, abandoned = self._open[id], threading.Event()
        opened.used_at = self.runtime.clock()
        work = opened.thread.submit(opened.end.step, name, request, abandoned)
        if name == "clear":
            del self._open[id]
            opened.thread.shutdown(wait=False)
            return await asyncio.shield(asyncio.wrap_future(work))
        try:
            return await asyncio.wrap_future(work)
        finally:
            abandoned.set()

    async def sweep(self) -> None:
        long_ago = self.runtime.clock() - _KEPT_S
        for stale in await self.runtime.store.read(self._records.untouched_since, long_ago):
            if stale.id not in self._open or self._open[stale.id].used_at < long_ago:
                with suppress(ToolError):
                    await self.step(StepAddress(id=stale.id, step="clear").message())
                    await self.runtime.store.run(self._records.forget, stale.id)

    async def close(self) -> None:
        """Partial copies stay, to be resumed."""
        for opened in self._open.values():
            await asyncio.wrap_future(opened.thread.submit(opened.end.close))
            opened.thread.shutdown(wait=False)

    def _inspect(self, terms: TransferTerms) -> AgreeReply:
        workspace = self.runtime.workspace
        if terms.type is not None:
            return AgreeReply(path=locate_destination(workspace, terms.path, terms.type, terms.overwrite).relative)
        source = locate_source(workspace, terms.path)
        return AgreeReply(path=source.relative, type="dir" if source.absolute.is_dir() else "file")

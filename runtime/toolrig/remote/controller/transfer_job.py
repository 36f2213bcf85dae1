"""A transfer as a managed job: it waits for its machines, and takes up again wherever the destination has got to."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject, Model
from toolrig.core.call import Call, Caller
from toolrig.engines.jobs import JobRecord, Jobs, ManagedJob
from toolrig.remote.controller.transfer_machines import TransferMachine
from toolrig.remote.link.messages import Message
from toolrig.remote.link.peer import PeerLost
from toolrig.remote.transfer.pump import CHUNK_BYTES, Pace, pump
from toolrig.remote.transfer.steps import DeliverReply, Digest, ListReply, OpenReply, OpenRequest, Receipt, SeekRequest

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

RUNNER = "transfer"

_REPORT_EVERY_S = 0.25
# A machine that takes longer to clear up does so in the background.
_CLEARING_S = 20
_MOST_SKIPPED_SHOWN = 20


class Place(Model):
    # A worker's id, which outlasts a rename. None for the controller.
    worker: str | None = None
    path: str


class Order(Model):
    """What to copy where. It is stored with the job."""

    source: Place
    destination: Place
    overwrite: bool
    chunk_size: int | None = None


class _Machines:
    def __init__(self, runtime: "Runtime", order: Order, id: str | None = None) -> None:
        self.id = id or secrets.token_hex(8)
        self.source = TransferMachine(runtime, order.source.worker, f"{self.id}-from")
        self.destination = TransferMachine(runtime, order.destination.worker, self.id)
        self._runtime = runtime
        self._order = order

    async def agree(self, call: Call, patience_s: float | None = None) -> Order:
        """The order with its paths as each machine spells them."""
        order = self._order.model_copy(deep=True)
        try:
            await self.source.reach(patience_s)
            await self.destination.reach(patience_s)
            source = await self.source.agree(call, order.source.path)
            destination = await self.destination.agree(call, order.destination.path, source.type, order.overwrite)
            order.source.path, order.destination.path = source.path, destination.path
        except PeerLost:
            raise ToolError("machine_offline", "A worker went away before the transfer began. Try again.") from None
        return order

    async def clear(self) -> JsonObject | None:
        """Remove what is left on both machines. Gives the receipt, if the destination has one."""
        clearing = {machine: self._runtime.spawn(self._clear(machine)) for machine in (self.source, self.destination)}
        if near := [task for machine, task in clearing.items() if machine.online]:
            await asyncio.wait(near, timeout=_CLEARING_S)
        task = clearing[self.destination]
        return task.result() if task.done() else None

    async def _clear(self, machine: TransferMachine) -> JsonObject | None:
        while True:
            try:
                await machine.reach(self._runtime.settings.transfer_wait_s)
                receipt = Receipt.of(await machine.step("clear")).receipt
            except PeerLost:
                continue
            except ToolError:
                return None
            return receipt


async def start(call: Call, order: Order) -> JobRecord:
    """Both machines check their paths first, so that a bad one fails the call and not the job."""
    machines = _Machines(call.runtime, order)
    # While a worker may still refuse, nothing has begun, and an idempotency key stays good.
    call.begun = False
    order = await machines.agree(call)
    call.begun = True
    source, destination = await machines.source.name(), await machines.destination.name()
    command = f"transfer {source}:{order.source.path} -> {destination}:{order.destination.path}"
    # A retry makes this call's case to the machines again.
    parameters = {"id": machines.id, "order": order.model_dump(), "tool": call.name, "arguments": call.arguments}
    return await call.service(Jobs).start_managed(call, RUNNER, parameters, command=command, awaits_runner=True)


async def run(job: ManagedJob) -> JsonObject:
    order = Order.model_validate(job.parameters["order"])
    machines = _Machines(job.runtime, order, job.checkpoint.get("id", job.parameters["id"]))
    if job.checkpoint.get("closed_by_attempt", job.attempt) < job.attempt:
        machines = _Machines(job.runtime, order)
        tool = job.runtime.catalog.tools[job.parameters["tool"]]
        await machines.agree(Call(job.runtime, tool, Caller(client=job.id), job.parameters["arguments"]))
        await job.save({"id": machines.id})

    async def close() -> JsonObject | None:
        with suppress(ToolError):  # On a full disk, clearing up is what makes room.
            await job.save({"id": machines.id, "closed_by_attempt": job.attempt})
        return await machines.clear()

    transfer = _Transfer(job, order, machines)
    try:
        with machines.source.busy(), machines.destination.busy():
            receipt = await transfer.complete()
    except (Exception, asyncio.CancelledError) as error:
        # After a shutdown, or a worker that stayed away too long, the partial copy is still of use.
        if isinstance(error, asyncio.CancelledError) and not job.stop_requested:
            raise
        if isinstance(error, ToolError) and error.code == "machine_offline":
            raise ToolError(error.code, f"{error.message} job_retry then resumes the transfer.") from None
        # The copy may have been moved into place at the last moment, and then that is the truth.
        if (delivered := await close()) is None:
            raise
        return await transfer.result(delivered)
    await close()
    return await transfer.result(receipt)


class _Transfer:
    def __init__(self, job: ManagedJob, order: Order, machines: _Machines) -> None:
        self._job = job
        self._order = order
        self._source, self._destination = machines.source, machines.destination
        self._moved = self._total = self._chunks = 0
        self._reported_at = 0.0

    async def complete(self) -> JsonObject:
        while True:
            for machine in (self._source, self._destination):
                if not machine.online:
                    self._report("waiting")
                    self._job.log(f"Waiting for worker {await machine.name()}.")
                await machine.reach(self._job.runtime.settings.transfer_wait_s)
            with suppress(PeerLost):
                receipt = Receipt.of(await self._destination.step("receipt")).receipt
                return receipt or await self._copy()

    async def result(self, receipt: JsonObject) -> JsonObject:
        self._moved = self._total = receipt["bytes"]
        self._chunks = receipt["chunks"]
        self._report("completed")
        self._job.log(f"Delivered {receipt['bytes']} bytes with SHA-256 {receipt['sha256']}.")
        archive = {"archive_bytes": receipt["bytes"], "archive_sha256": receipt["sha256"]}
        return {
            **receipt,
            **(archive if receipt["type"] == "dir" else {}),
            "source": {"machine": await self._source.name(), "path": self._order.source.path},
            "destination": {"machine": await self._destination.name(), "path": self._order.destination.path},
            "chunk_size": self._order.chunk_size or CHUNK_BYTES,
            "transport": "websocket",
        }

    async def _copy(self) -> JsonObject:
        self._report("preparing")
        listing = await self._source.step("list")
        listed = ListReply.of(listing)
        opened = await self._line_up(listing)
        resumed_from = self._moved = opened.offset
        self._total, skipped = opened.total, [*listed.skipped, *opened.skipped]
        for path in skipped:
            self._job.log(f"Skipping {path}: it is closed to tools, or is no file, folder or symlink.")
        doing = f"Resuming at byte {resumed_from} of" if resumed_from else "Sending"
        self._job.log(f"{doing} {self._total} bytes.")
        self._report("transferring")
        pace = Pace(self._order.chunk_size)
        digest = await pump(self._source.step, self._destination.step, resumed_from, self._total, pace, self._advance)
        self._report("verifying")
        receipt = {
            "type": listed.type,
            "bytes": self._total,
            "sha256": digest or opened.sha256,
            "chunks": self._chunks,
            "entries": opened.entries,
            "resumed_from": resumed_from,
            "skipped": skipped[:_MOST_SKIPPED_SHOWN],
            "skipped_count": len(skipped),
        }
        delivered = DeliverReply.of(await self._destination.step("deliver", Receipt(receipt=receipt).message()))
        if delivered.change_id:
            receipt["change_id"] = delivered.change_id
        return receipt

    async def _line_up(self, listing: Message) -> OpenReply:
        """Bring both ends to the same offset, with the same digest of what lies before it."""
        for resume in (True, False):
            opening = OpenRequest(resume=resume).message(listing.blobs)
            opened = OpenReply.of(await self._destination.step("open", opening))
            seeking = SeekRequest(offset=opened.offset, refused=opened.refused).message()
            sought = Digest.of(await self._source.step("seek", seeking))
            if sought.sha256 == opened.sha256:
                return opened
            self._job.log("The partial copy does not match the source, so the transfer starts again.")
        raise ToolError("bad_transfer", "The two ends cannot agree on where to start.")

    def _advance(self, offset: int) -> None:
        self._moved = offset
        self._chunks += 1
        if time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
            self._report("transferring")

    def _report(self, phase: str) -> None:
        self._reported_at = time.monotonic()
        self._job.report(
            {"phase": phase, "bytes_transferred": self._moved, "total_bytes": self._total, "chunks": self._chunks}
        )

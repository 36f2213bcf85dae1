"""The two machines of a transfer, as the controller sees them: itself, or a worker behind a link."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.core.call import Call
from toolrig.remote.controller.fleet import Fleet
from toolrig.remote.controller.registry import CONTROLLER
from toolrig.remote.controller.relay import on_behalf_of
from toolrig.remote.link.messages import AgreeReply, AgreeRequest, Message, TransferTerms
from toolrig.remote.link.peer import Peer, PeerLost
from toolrig.remote.transfer.service import TransferService
from toolrig.remote.transfer.steps import StepAddress, StepName

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


class TransferMachine:
    """`id` names this end of the transfer. Without a `worker_id`, the machine is the controller."""

    def __init__(self, runtime: "Runtime", worker_id: str | None, id: str) -> None:
        self._id = id
        self._transfers = runtime.services.get(TransferService)
        self._worker = runtime.services.get(Fleet).worker(worker_id) if worker_id else None
        self._peer: Peer | None = None

    async def name(self) -> str:
        return await self._worker.name() if self._worker else CONTROLLER

    @property
    def online(self) -> bool:
        return self._worker is None or self._worker.online

    def busy(self) -> AbstractContextManager[None]:
        return self._worker.busy_with("transfers") if self._worker else nullcontext()

    async def reach(self, patience_s: float | None = None) -> None:
        """From here on, steps raise `PeerLost` if the worker forgets what it was doing."""
        if self._worker:
            self._peer = await self._worker.peer(patience_s)

    async def agree(self, call: Call, path: str, arriving: str | None = None, overwrite: bool = False) -> AgreeReply:
        """Have the machine check its path and take on its end. A worker applies its own mode to `call`.

        A destination is told what type of thing is `arriving`.
        """
        terms = TransferTerms(
            id=self._id, path=path, type=arriving, overwrite=overwrite, logical_session_id=call.logical_session_id
        )
        try:
            if not (self._worker and self._peer):
                return await self._transfers.agree(terms)
            own = {name: value for name, value in call.arguments.items() if name != "logical_session_id"}
            request = AgreeRequest(tool=call.name, arguments=own, terms=terms, caller=on_behalf_of(call))
            reply = await self._worker.relay.request(self._peer, call, await self.name(), "agree", request)
            return AgreeReply.of(reply)
        except ToolError as error:
            raise await self._located(error) from None

    async def step(self, name: StepName, message: Message | None = None) -> Message:
        message = message or Message()
        address = StepAddress(id=self._id, step=name)
        request = Message({**message.body, **address.model_dump()}, message.blobs)
        try:
            if self._worker is None:
                return await self._transfers.step(request)
            if self._peer is None:
                raise PeerLost
            # A read is a few bytes, and must not wait behind another transfer's writes.
            return await self._peer.request("transfer", request, bulk=name != "read")
        except ToolError as error:
            raise await self._located(error) from None

    async def _located(self, error: ToolError) -> ToolError:
        where = f"worker `{await self.name()}`" if self._worker else "the controller"
        return ToolError(error.code, f"On {where}: {error.message}", **error.data)

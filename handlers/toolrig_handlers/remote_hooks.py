"""The remote group's hooks. They are apart from it, so that a server on stdio starts without loading it."""

from toolrig import Runtime
from toolrig.http.listener import Listener
from toolrig.remote.hooks import worker_routes

__all__ = ["resume_transfers", "worker_routes"]


async def resume_transfers(runtime: Runtime) -> None:
    # A server that no worker can reach must not take a transfer away from one that they can.
    if runtime.services.get(Listener).base_url:
        from toolrig.engines.jobs import Jobs
        from toolrig.remote.controller import transfer_job as transfers
        from toolrig.remote.transfer.service import TransferService

        await runtime.services.get(Jobs).provide(transfers.RUNNER, transfers.run)
        runtime.spawn(runtime.services.get(TransferService).sweep())

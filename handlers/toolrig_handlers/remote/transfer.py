from toolrig import Call, Reply, ToolError
from toolrig.engines.jobs import Jobs
from toolrig.remote.controller import transfer_job as transfers
from toolrig.remote.controller.registry import NOT_WORKERS, Registry
from toolrig_generated.models.jobs import Job
from toolrig_generated.models.remote import RemoteTransferInput


async def remote_transfer(call: Call, args: RemoteTransferInput) -> Reply[Job]:
    def place(machine: str | None, path: str) -> transfers.Place:
        worker = call.service(Registry).id_of(machine) if machine and machine not in NOT_WORKERS else None
        return transfers.Place(worker=worker, path=path)

    source = place(args.source_machine, args.source_path)
    destination = place(args.destination_machine, args.destination_path)
    if source.worker is None and destination.worker is None:
        raise ToolError("invalid_argument", "Name a worker as `source_machine`, `destination_machine` or both.")
    order = transfers.Order(
        source=source, destination=destination, overwrite=args.overwrite, chunk_size=args.chunk_size
    )
    job = await transfers.start(call, order)
    return Reply(Job(**call.service(Jobs).describe(job)), "Started. job_tail with wait_s waits for its end.")

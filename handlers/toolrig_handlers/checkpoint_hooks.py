"""The checkpoints' hooks, apart from their group so that a server need not load the tool to record."""

from toolrig import JsonObject, Runtime
from toolrig.core.events import ChangedOutside
from toolrig.engines.checkpoints.service import Checkpoints

_MOST_JOBS = 20


async def start_recording(runtime: Runtime) -> None:
    """Nothing is read until a call may change something."""
    runtime.services.get(Checkpoints)


async def name_jobs(event: ChangedOutside) -> JsonObject | None:
    runtime = event.call.runtime
    if not (runtime.state_dir / "jobs").exists():
        return None
    from toolrig.engines.jobs import Jobs

    jobs, _ = await runtime.services.get(Jobs).page(include_ended=True, limit=_MOST_JOBS, offset=0)
    ran = [job.job_id for job in jobs if job.completed_at is None or job.completed_at >= event.since]
    return {"jobs": ran} if ran else None

"""What an approval shows of a call that names a job only by its id."""

from toolrig import Call
from toolrig.core.permissions.previews import Preview
from toolrig.engines.jobs import Jobs
from toolrig.text.secrets import redact
from toolrig_generated.models.jobs import JobRetryInput, JobStopInput
from toolrig_handlers.shared.previews import stopping


async def stop(call: Call, args: JobStopInput) -> Preview:
    return await stopping(call, args.job_id)


async def retry(call: Call, args: JobRetryInput) -> Preview:
    job = await call.service(Jobs).retryable(call, args.job_id)
    where = " on Slurm" if job.is_on_slurm else ""
    return Preview(facts=[f"Runs this job again{where}, in the folder {job.cwd}:"], script=redact(job.command))

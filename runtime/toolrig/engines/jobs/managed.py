"""Jobs that are coroutines in the server."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeAlias

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.model import JsonObject
from toolrig.engines.jobs.records import JobRecord, Records
from toolrig.engines.jobs.shell import folder_of
from toolrig.engines.processes.keeper import LogWriter

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

logger = logging.getLogger(__name__)

# How soon a job hears that another server on the state folder was asked to stop it.
_STOP_CHECK_S = 0.25


class ManagedJob:
    """What a runner is given.

    A runner is cancelled when its job is stopped and when the server shuts down; `stop_requested` tells which. After a
    shutdown or a crash it is called again, with `resumed` set. `checkpoint` outlasts both that and a retry.
    """

    def __init__(self, runtime: "Runtime", records: Records, job: JobRecord, log: LogWriter, *, resumed: bool) -> None:
        self.runtime = runtime
        self.id = job.job_id
        self.parameters: JsonObject = job.request["parameters"]
        self.logical_session_id = job.logical_session_id
        self.attempt = job.attempts
        self.resumed = resumed
        self.checkpoint: JsonObject = job.checkpoint or {}
        self.stop_requested = False
        self._records = records
        self._log = log

    def report(self, progress: JsonObject) -> None:
        """Replace the job's `progress`."""
        self.runtime.store.run_later(self._records.amend, self.id, progress=progress)

    async def save(self, checkpoint: JsonObject) -> None:
        """Keep what it takes to carry on. Callers never see it."""
        self.checkpoint = checkpoint
        await self.runtime.store.run(self._records.amend, self.id, checkpoint=checkpoint)

    def log(self, line: str) -> None:
        self._log.write(line.encode(errors="replace") + b"\n")


# Returns the job's `result`. A `ToolError` fails the job with its message.
Runner: TypeAlias = Callable[[ManagedJob], Coroutine[Any, Any, JsonObject | None]]


class ManagedJobs:
    def __init__(self, runtime: "Runtime", records: Records) -> None:
        self.runners: dict[str, Runner] = {}
        self._runtime = runtime
        self._records = records

    async def launch(self, job: JobRecord, *, resumed: bool = False) -> JobRecord:
        runner = self.runners.get(job.request["runner"])
        if runner is None:
            raise ToolError("unavailable", f"No loaded pack runs `{job.request['runner']}` jobs.")
        log = LogWriter(str(folder_of(self._runtime, job)), self._runtime.settings.job_log_bytes, job.log_start)
        if job.status == "starting":
            job = await self._runtime.store.run(self._records.amend, job.job_id, status="running")
        self._runtime.spawn(self._run(runner, ManagedJob(self._runtime, self._records, job, log, resumed=resumed), log))
        return job

    def can_resume(self, job: JobRecord) -> bool:
        return job.request["runner"] in self.runners and self._runtime.mode not in ("plan", "readonly")

    async def _run(self, runner: Runner, job: ManagedJob, log: LogWriter) -> None:
        with closing(log):
            work = asyncio.create_task(runner(job))
            try:
                while not work.done() and not job.stop_requested:
                    await asyncio.wait([work], timeout=_STOP_CHECK_S)
                    await self._look_for_stop(job)
            except asyncio.CancelledError:
                await self._look_for_stop(job)
                raise
            finally:
                work.cancel()
                await asyncio.wait([work])
                # One that a shutdown interrupted stays `running`, for the next server to take up.
                if not work.cancelled() or job.stop_requested:
                    await self._runtime.store.run(self._finish, job, work)

    async def _look_for_stop(self, job: ManagedJob) -> None:
        record = await self._runtime.store.read(self._records.get, job.id)
        job.stop_requested = record.status == "stopping"

    def _finish(self, job: ManagedJob, work: asyncio.Task[JsonObject | None]) -> None:
        changes: JsonObject = {"status": "stopped"}
        if not work.cancelled():
            try:
                self._records.amend(job.id, result=work.result())
                changes = {"status": "succeeded", "exit_code": 0}
            except Exception as error:
                changes = {"status": "failed", "exit_code": 1, "error": _explain(error, job.id)}
                job.log(changes["error"])
        self._records.amend(job.id, completed_at=self._runtime.clock(), **changes)


def _explain(error: Exception, job_id: str) -> str:
    if isinstance(error, ToolError):
        return error.message
    if isinstance(error, OSError) and error.errno:
        return from_os_error(error).message
    logger.error("%s failed unexpectedly", job_id, exc_info=error)
    return f"The job hit a bug ({type(error).__name__}). The server's log has the details under {job_id}."

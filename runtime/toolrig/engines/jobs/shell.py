"""Jobs that are processes."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.base.model import JsonObject
from toolrig.core.call import Call
from toolrig.engines.jobs.records import JobRecord, Records
from toolrig.engines.processes import Processes, Sandbox
from toolrig.engines.processes.detached import Detached, KeeperLink

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Command:
    """What to run. The environment and the sandbox are worked out anew for each attempt."""

    argv: Sequence[str]
    # Added to the scrubbed environment.
    variables: Mapping[str, str] = field(default_factory=dict)
    stdin: str | None = None
    sandbox: bool = False


def folder_of(runtime: "Runtime", job: JobRecord) -> Path:
    return runtime.state_dir / "jobs" / job.job_id / str(job.attempts)


def blocked_file_of(runtime: "Runtime", job: JobRecord) -> Path:
    return folder_of(runtime, job) / "blocked_hosts.jsonl"


class ShellJobs:
    def __init__(self, runtime: "Runtime", records: Records) -> None:
        self._runtime = runtime
        self._records = records
        self._keepers: dict[str, KeeperLink] = {}
        self._sweeps: set[asyncio.Task[object]] = set()

    async def launch(self, job: JobRecord, call: Call) -> JobRecord:
        """The process is tied to this server until `release`, so a crash at any step leaves nothing unrecorded."""
        runtime, command = self._runtime, Command(**job.request)
        cwd = runtime.workspace.folder(job.cwd).absolute
        confined = await runtime.services.get(Sandbox).confine(
            command.argv, cwd, requested=command.sandbox, call=call, blocked_file=blocked_file_of(runtime, job)
        )
        # Python would otherwise hold its output back from the log until it exits.
        env = {"PYTHONUNBUFFERED": "1", **runtime.services.get(Processes).environment(), **command.variables}
        keeper = KeeperLink(folder_of(runtime, job), env)
        self._keepers = {key: other for key, other in self._keepers.items() if other.is_tied} | {job.job_id: keeper}
        started = await keeper.start(
            confined.argv,
            cwd=cwd,
            env=env,
            stdin=command.stdin,
            log_bytes=runtime.settings.job_log_bytes,
            log_start=job.log_start,
            loses_orphans=confined.visit is not None,
        )
        process = {"mark": started.mark, "keeper_pid": started.keeper_pid, "pid": started.pid}
        try:
            return await runtime.store.run(
                self._records.amend,
                job.job_id,
                status="running",
                process=process,
                sandbox=confined.backend,
                sandbox_note=confined.note,
            )
        except BaseException:
            keeper.cut()
            raise

    async def release(self, job_id: str) -> None:
        if keeper := self._keepers.pop(job_id, None):
            await keeper.release()

    def tied(self) -> list[str]:
        return [job_id for job_id, keeper in self._keepers.items() if keeper.is_tied]

    def process_of(self, job: JobRecord) -> Detached | None:
        return Detached(folder_of(self._runtime, job), **job.process) if job.process else None

    def ending(self, job: JobRecord) -> JsonObject | None:
        """The changes to the record of a job that has started, if it has ended since."""
        process = self.process_of(job)
        assert process
        # In this order: a keeper records the outcome before it goes.
        kept, outcome = process.is_kept(), process.outcome()
        if outcome is None:
            if kept:
                return None
            if job.status == "stopping":
                return {"status": "stopped"}
            # Whatever is left has nobody to read its output.
            sweep = asyncio.create_task(process.end(grace_s=0))
            self._sweeps.add(sweep)
            sweep.add_done_callback(self._sweeps.discard)
            return {"status": "lost", "error": "Its process vanished without an exit code, as in a reboot."}
        error = outcome.log_failure and f"Some output could not be logged: {outcome.log_failure}."
        if outcome.abandoned:
            status, error = "stopped", "It was ended with the server that started it."
        elif job.status == "stopping":
            status = "stopped"
        else:
            status = "failed" if outcome.exit_code else "succeeded"
        return {"status": status, "exit_code": outcome.exit_code, "completed_at": outcome.ended_at, "error": error}

    async def close(self) -> None:
        for keeper in self._keepers.values():
            keeper.cut()
        # A job is found lost only once, so no later server would finish this.
        await asyncio.gather(*self._sweeps)

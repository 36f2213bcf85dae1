from dataclasses import asdict

from pydantic_core import to_json

from toolrig import Call, JsonObject, Reply, ToolError
from toolrig.engines.jobs import Command, JobRecord, Jobs
from toolrig.engines.jobs.records import ACTIVE
from toolrig.engines.processes import shell_argv
from toolrig.engines.processes.commands import describe_exit_code
from toolrig.text.excerpts import clip
from toolrig_generated.models.jobs import (
    Job,
    JobGetInput,
    JobListInput,
    JobListOutput,
    JobRetryInput,
    JobRow,
    JobStartInput,
    JobStopInput,
    JobStopOutput,
    JobTailInput,
    JobTailOutput,
)
from toolrig_handlers.jobs import tailing
from toolrig_handlers.shared.until import describe_miss

_LIST_BYTES = 32 * 1024
_MOST_ROWS = 1_000
_LONGEST_ROW_TEXT = 120
_MOST_PROCESSES = 20
# For the keys and the message around the part that is paged.
_ENVELOPE_BYTES = 1_000


async def job_start(call: Call, args: JobStartInput) -> Reply[Job]:
    jobs = call.service(Jobs)
    what = Command(shell_argv(call.settings, args.command))
    job = await jobs.start(call, what, command=args.command, cwd=call.workspace.folder(args.cwd), name=args.name)
    return Reply(Job(**jobs.describe(job)), job.sandbox_note)


async def job_retry(call: Call, args: JobRetryInput) -> Reply[Job]:
    jobs = call.service(Jobs)
    job = await jobs.retry(call, args.job_id)
    return Reply(Job(**jobs.describe(job)), job.sandbox_note)


async def job_get(call: Call, args: JobGetInput) -> Reply[Job]:
    jobs = call.service(Jobs)
    job = jobs.get(args.job_id)
    processes = [asdict(process) for process in (await jobs.processes(job))[:_MOST_PROCESSES]]
    record: JsonObject = jobs.describe(job, whole=True) | {"processes": processes or None}
    return Reply(Job(**record), _how_it_ended(job))


async def job_list(call: Call, args: JobListInput) -> JobListOutput:
    limit, offset = min(args.limit, _MOST_ROWS), min(args.offset, 1 << 62)
    jobs, counts = call.service(Jobs).page(include_ended=args.include_finished, limit=limit, offset=offset)
    room = min(_LIST_BYTES, call.result_limit) - _ENVELOPE_BYTES
    rows: list[JobRow] = []
    for row in map(_row, jobs):
        room -= len(to_json(row)) + 1
        if room < 0 and rows:
            break
        rows.append(row)
    total = sum(count for status, count in counts.items() if args.include_finished or status in ACTIVE)
    more = offset + len(rows) < total
    return JobListOutput(
        jobs=rows,
        counts=counts,
        total=total,
        returned=len(rows),
        truncated=more,
        next_offset=offset + len(rows) if more else None,
    )


async def job_tail(call: Call, args: JobTailInput) -> Reply[JobTailOutput]:
    jobs = call.service(Jobs)
    job, matched = await tailing.watch(jobs, args.job_id, cursor=args.cursor, wait_s=args.wait_s, until=args.until)
    record = jobs.describe(job)
    room = max(call.result_limit - len(to_json(record)) - _ENVELOPE_BYTES, 500)
    lines = min(args.lines, room)
    if args.cursor is None:
        page = tailing.last_page(jobs.log(job), lines, room, growing=job.is_active)
    else:
        page = tailing.page_after(jobs.log(job), args.cursor, lines, room, growing=job.is_active)
    notes = [
        _how_it_ended(job) or (f"Still {job.status}." if args.wait_s and not matched else ""),
        describe_miss(could_wait=job.is_active and not args.wait_s) if args.until and not matched else "",
        f"{page.dropped_bytes} earlier bytes were dropped to keep the log under its cap." if page.dropped_bytes else "",
        "More follows `cursor`." if page.truncated and args.cursor is not None else "",
    ]
    output = JobTailOutput(
        job=Job(**record),
        output=page.output,
        cursor=page.cursor,
        truncated=page.truncated,
        dropped_bytes=page.dropped_bytes or None,
        matched=matched if args.until else None,
        message=_how_it_ended(job) or None,
    )
    return Reply(output, " ".join(filter(None, notes)))


async def job_stop(call: Call, args: JobStopInput) -> Reply[JobStopOutput]:
    jobs = call.service(Jobs)
    stopped = await jobs.stop(args.job_id)
    job = Job(**jobs.describe(stopped.job))
    if stopped.survivors or job.status == "stopping":
        left = ", ".join(f"pid {process.pid}" for process in stopped.survivors[:_MOST_PROCESSES]) or "its work"
        raise ToolError("timeout", f"{job.job_id} has not stopped: could not end {left}.", job=job, killed=False)
    message = "" if stopped.killed else f"Nothing to stop. {_how_it_ended(stopped.job)}"
    return Reply(JobStopOutput(job=job, killed=stopped.killed, stderr=""), message)


def _row(job: JobRecord) -> JobRow:
    return JobRow(
        job_id=job.job_id,
        kind=job.kind,
        name=clip(job.name, _LONGEST_ROW_TEXT),
        status=job.status,
        command=clip(job.command, _LONGEST_ROW_TEXT),
        cwd=job.cwd,
        created_at=round(job.created_at, 3),
        completed_at=job.completed_at and round(job.completed_at, 3),
        exit_code=job.exit_code,
        attempts=job.attempts,
        logical_session_id=job.logical_session_id,
    )


def _how_it_ended(job: JobRecord) -> str:
    if job.is_active:
        return ""
    verdict = f"The job {'was ' if job.status in ('stopped', 'lost') else ''}{job.status}."
    exit_code = describe_exit_code(job.exit_code) if job.exit_code and job.kind == "shell" else ""
    return " ".join(filter(None, (verdict, exit_code, (job.error or "")[:200])))

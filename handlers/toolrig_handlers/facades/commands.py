import math

from toolrig import Call, Reply, ToolError
from toolrig.engines.processes.commands import describe_exit_code
from toolrig.text.advice import Advice, in_other_words
from toolrig_generated.models.exec import RunShellInput
from toolrig_generated.models.facades import BashInput, BashKillInput, BashOutputInput
from toolrig_generated.models.jobs import Job, JobStopInput, JobTailInput
from toolrig_generated.stubs import jobs
from toolrig_generated.stubs.exec import run_shell
from toolrig_handlers.facades.background import Background
from toolrig_handlers.facades.wording import advising, lines
from toolrig_handlers.shared.advice import RAISE_TIMEOUT

_WORDS = {RAISE_TIMEOUT: "Raise `timeoutMs`, or set `background`."}


async def bash(call: Call, args: BashInput) -> str | Reply[str]:
    if args.background:
        name = await call.service(Background).start(call, args.cmd, args.cwd)
        return f"Started {name}. Read it with bash_output, and end it with bash_kill."
    request = RunShellInput(command=args.cmd, cwd=args.cwd, timeout_s=math.ceil(args.timeoutMs / 1000))
    try:
        reply = await run_shell.reply(call, request)
    except ToolError as error:
        so_far = _streams(error.data.get("stdout", ""), error.data.get("stderr", ""))
        raise ToolError(error.code, lines(in_other_words(error.message, _WORDS), so_far)) from error
    output = _streams(reply.output.stdout, reply.output.stderr) or "(no output)"
    return Reply(lines(output, reply.message), meta=reply.meta)


async def bash_output(call: Call, args: BashOutputInput) -> str:
    command = call.service(Background).get(args.id)
    async with command.reading:
        with advising({Advice(command.job_id): args.id}):
            page = await jobs.job_tail(
                call, JobTailInput(job_id=command.job_id, cursor=command.cursor, lines=call.result_limit)
            )
        command.cursor = page.cursor
    return lines(
        f"({page.dropped_bytes} earlier bytes were dropped)" if page.dropped_bytes else "",
        page.output or "(no new output)",
        _status(args.id, page.job),
        "More output follows: call bash_output again." if page.truncated else "",
    )


async def bash_kill(call: Call, args: BashKillInput) -> str:
    job_id = call.service(Background).get(args.id).job_id
    with advising({Advice(job_id): args.id}):
        stopped = await jobs.job_stop(call, JobStopInput(job_id=job_id))
    return f"Stopped {args.id}." if stopped.killed else f"Nothing to stop. {_status(args.id, stopped.job)}"


def _streams(stdout: str, stderr: str) -> str:
    return lines(stdout, f"[stderr]\n{stderr}" if stderr else "")


def _status(name: str, job: Job) -> str:
    if job.completed_at is None:
        return f"{name} is {job.status}."
    verdict = f"{name} was {job.status}." if job.status in ("stopped", "lost") else f"{name} has ended."
    exit_code = "" if job.exit_code is None else describe_exit_code(job.exit_code)
    return " ".join(filter(None, (verdict, exit_code, job.error)))

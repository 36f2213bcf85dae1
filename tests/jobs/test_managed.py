import asyncio

import pytest

from tests.support.waiting import wait_for
from toolrig import Call, Caller, ToolError
from toolrig.engines.jobs import Jobs
from toolrig.testing.servers import in_process


async def count(job):
    """Takes one step each time that it is called, and then waits for a file that says how to end."""
    step = job.checkpoint.get("step", 0) + 1
    await job.save({"step": step})
    job.report({"step": step})
    job.log(f"step {step}{' resumed' if job.resumed else ''}")
    verdict = job.runtime.workspace.root / job.parameters["file"]
    try:
        while not verdict.exists():
            await asyncio.sleep(0.01)
    except asyncio.CancelledError:
        job.log("stopped" if job.stop_requested else "interrupted")
        raise
    if verdict.is_dir():
        raise ToolError("not_a_file", "The verdict is a folder.")
    return {"steps": step}


def provide(rig, runner=count):
    async def startup():
        await rig.runtime.services.get(Jobs).provide("count", runner)

    rig.run(startup)
    return rig


def start(rig):
    async def handler():
        call = Call(rig.runtime, rig.runtime.catalog.tools["job_start"], Caller("test"), {})
        return await call.service(Jobs).start_managed(call, "count", {"file": "verdict"}, command="count up")

    job_id = rig.run(handler).job_id
    rig.data("job_tail", job_id=job_id, cursor=0, wait_s=60)
    return job_id


def test_progress_log_and_result(rig, workspace):
    job_id = start(provide(rig))
    job = rig.data("job_get", job_id=job_id)
    assert (job["kind"], job["status"], job["progress"], job["result"]) == ("managed", "running", {"step": 1}, None)
    (workspace / "verdict").touch()
    data = rig.data("job_tail", job_id=job_id, wait_s=60)
    assert (data["output"], data["job"]["status"], data["job"]["result"]) == ("step 1\n", "succeeded", {"steps": 1})


def test_a_failure_is_explained_and_a_retry_keeps_the_checkpoint(rig, workspace):
    (workspace / "verdict").mkdir()
    job_id = start(provide(rig))
    job = rig.data("job_tail", job_id=job_id, wait_s=60)["job"]
    assert (job["status"], job["error"]) == ("failed", "The verdict is a folder.")
    (workspace / "verdict").rmdir()
    (workspace / "verdict").touch()
    rig.data("job_retry", job_id=job_id)
    job = rig.data("job_tail", job_id=job_id, wait_s=60)["job"]
    assert (job["status"], job["error"], job["attempts"], job["result"]) == ("succeeded", None, 2, {"steps": 2})


def test_a_bug_fails_the_job_without_its_details(rig):
    async def broken(job):
        raise KeyError("private detail")

    job = rig.data("job_tail", job_id=start(provide(rig, broken)), wait_s=60)["job"]
    assert job["status"] == "failed" and "KeyError" in job["error"] and "private" not in job["error"]


def test_another_server_leaves_it_running_but_can_stop_it(make_rig):
    job_id = start(provide(make_rig()))
    other = provide(make_rig())
    data = other.data("job_stop", job_id=job_id)
    assert (data["killed"], data["job"]["status"]) == (True, "stopped")
    assert other.data("job_tail", job_id=job_id)["output"] == "step 1\nstopped\n"


def test_it_is_resumed_by_one_server_after_a_restart(workspace, make_rig):
    with in_process(workspace) as first:
        job_id = start(provide(first))
    rig, _ = provide(make_rig()), provide(make_rig())
    wait_for(lambda: rig.data("job_get", job_id=job_id)["progress"] == {"step": 2})
    (workspace / "verdict").touch()
    data = rig.data("job_tail", job_id=job_id, wait_s=60)
    assert (data["output"], data["job"]["attempts"]) == ("step 1\ninterrupted\nstep 2 resumed\n", 1)


@pytest.mark.parametrize("why", ["no runner", "readonly"])
def test_it_is_lost_where_it_cannot_be_resumed(workspace, make_rig, why):
    with in_process(workspace) as first:
        job_id = start(provide(first))
    rig = provide(make_rig(mode="readonly")) if why == "readonly" else make_rig()
    assert rig.data("job_get", job_id=job_id)["status"] == "lost"


def test_a_retry_needs_the_scopes_of_the_call_that_started_the_job(make_rig, workspace):
    async def start_with_wider_scopes(runtime):
        call = Call(runtime, runtime.catalog.tools["session_manage"], Caller("test"), {"action": "start"})
        return await call.service(Jobs).start_managed(call, "count", {"file": "verdict"}, command="count up")

    (workspace / "verdict").touch()
    rig = provide(make_rig(caller=Caller("test", scopes=frozenset({"shell:read", "shell:execute"}))))
    job_id = rig.run(start_with_wider_scopes, rig.runtime).job_id
    rig.data("job_tail", job_id=job_id, wait_s=60)
    assert "shell:write" in rig.fails("insufficient_scope", "job_retry", job_id=job_id).message

import subprocess
import time

import psutil

from tests.support.processes import ESCAPES, ESCAPING, bare_server, is_gone, wait_for_sleepers, working_in
from tests.support.waiting import wait_for
from toolrig import Call, Caller
from toolrig.assembly import build_runtime
from toolrig.engines.jobs import Command, Jobs
from toolrig.engines.jobs.records import Records
from toolrig.testing.servers import in_process

UNTIL_GO = "until [ -e go ]; do sleep 0.02; done"


def test_a_job_outlives_a_killed_server_with_its_output_and_exit_code(workspace, make_rig):
    with bare_server(workspace) as server:
        job_id = server.data("job_start", command=f"{UNTIL_GO}; sleep 1; echo late; exit 4")["job_id"]
        # As a client does that kills the server with all its children.
        for child in psutil.Process(server.process.pid).children(recursive=True):
            child.kill()
        server.kill()
    rig = make_rig()
    assert rig.data("job_get", job_id=job_id)["status"] == "running"
    (workspace / "go").touch()
    data = rig.data("job_tail", job_id=job_id, wait_s=60)
    assert (data["output"], data["job"]["status"], data["job"]["exit_code"]) == ("late\n", "failed", 4)


def test_another_server_stops_a_job_and_every_descendant(workspace, make_rig):
    with in_process(workspace) as first:
        job_id = first.data("job_start", command=f"{ESCAPING} wait")["job_id"]
    sleepers = wait_for_sleepers(workspace, len(ESCAPES))
    rig = make_rig()
    listed = {process["pid"] for process in rig.data("job_get", job_id=job_id)["processes"]}
    assert listed > {sleeper.pid for sleeper in sleepers}
    data = rig.data("job_stop", job_id=job_id)
    assert (data["killed"], data["job"]["status"], data["job"]["exit_code"]) == (True, "stopped", -15)
    assert working_in(workspace.parent) == []
    assert rig.data("job_stop", job_id=job_id)["killed"] is False


def test_what_an_ended_job_left_is_logged_shown_and_stopped(rig, workspace, finished):
    job_id = finished(rig, f"({UNTIL_GO}; echo after; exec sleep 600) &")
    (workspace / "go").touch()
    wait_for(lambda: rig.data("job_tail", job_id=job_id)["output"] == "after\n")
    assert rig.data("job_get", job_id=job_id)["processes"]
    data = rig.data("job_stop", job_id=job_id)
    assert (data["killed"], data["job"]["status"]) == (True, "succeeded")
    assert working_in(workspace) == []


def test_a_job_whose_keeper_vanished_is_lost_and_leaves_nothing(rig, workspace):
    job = rig.data("job_start", command="exec sleep 600")
    keeper = psutil.Process(job["pid"]).parent()
    keeper.kill()
    wait_for(lambda: is_gone(keeper.pid))
    assert [(row["status"], row["exit_code"]) for row in rig.data("job_list")["jobs"]] == [("lost", None)]
    wait_for(lambda: not working_in(workspace))


def test_a_server_that_finds_a_job_lost_and_exits_at_once_leaves_nothing(rig, workspace):
    async def look_and_leave():
        async with build_runtime(rig.runtime.sources) as runtime:
            return (await runtime.services.get(Jobs).get(job["job_id"])).status

    job = rig.data("job_start", command="exec sleep 600")
    keeper = psutil.Process(job["pid"]).parent()
    keeper.kill()
    wait_for(lambda: is_gone(keeper.pid))
    assert (rig.run(look_and_leave), working_in(workspace)) == ("lost", [])


def test_a_reused_pid_is_neither_trusted_nor_signalled(rig, workspace):
    job = rig.data("job_start", command="exec sleep 600")
    process = psutil.Process(job["pid"])
    for victim in (process.parent(), process):
        victim.kill()
        wait_for(lambda victim=victim: is_gone(victim.pid))
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as stranger:
        # No test can make the system reuse a pid, so the record is pointed at another process.
        records = Records(rig.runtime.store, time.time)
        stored = records.get(job["job_id"]).process
        records.amend(job["job_id"], process=stored | {"pid": stranger.pid, "keeper_pid": stranger.pid})
        data = rig.data("job_stop", job_id=job["job_id"])
        untouched = stranger.poll() is None
        stranger.kill()
    assert untouched and (data["killed"], data["job"]["status"]) == (False, "lost")


def test_only_an_ended_job_is_retried_and_only_once_in_a_race(make_rig, workspace):
    rig, other = make_rig(), make_rig()
    job_id = rig.data("job_start", command=f"echo run >>runs; wc -l <runs; {UNTIL_GO}")["job_id"]
    cursor = rig.data("job_tail", job_id=job_id, until="1", wait_s=60)["cursor"]
    rig.fails("job_active", "job_retry", job_id=job_id)
    rig.data("job_stop", job_id=job_id)
    retries = [server.start("job_retry", job_id=job_id) for server in (rig, other, rig, other)]
    assert sorted(retry.result().code or "" for retry in retries) == ["", *["job_active"] * 3]
    (workspace / "go").touch()
    data = rig.data("job_tail", job_id=job_id, wait_s=60)
    assert (data["output"], data["job"]["status"], data["job"]["attempts"]) == ("2\n", "succeeded", 2)
    assert rig.data("job_tail", job_id=job_id, cursor=cursor)["output"] == "2\n"


def test_a_retry_that_cannot_start_loses_nothing(rig, workspace, finished):
    (workspace / "build").mkdir()
    job_id = finished(rig, "echo first; exit 2", cwd="build")
    (workspace / "build").rmdir()
    assert "build" in rig.fails("not_found", "job_retry", job_id=job_id).message
    data = rig.data("job_tail", job_id=job_id)
    assert (data["output"], data["job"]["exit_code"], data["job"]["attempts"]) == ("first\n", 2, 1)


def test_an_unknown_job_is_named(rig):
    for tool in ("job_get", "job_tail", "job_stop", "job_retry"):
        assert "../é" in rig.fails("not_found", tool, job_id="../é").message


def test_the_same_process_persists_as_a_job(workspace, make_rig):
    with in_process(workspace) as first:
        command = f"echo run >>once; echo $$ >&2; {UNTIL_GO}; echo $$; exit 5"
        data = first.data("run_shell", command=command, timeout_s=1, persist_on_timeout=True)
    assert (data["persisted"], data["timed_out"], data["ok"], data["exit_code"]) == (True, True, False, None)
    rig = make_rig()
    pid = rig.data("job_get", job_id=data["job_id"])["pid"]
    (workspace / "go").touch()
    tail = rig.data("job_tail", job_id=data["job_id"], wait_s=60)
    assert (data["stdout"], tail["output"], tail["job"]["exit_code"]) == (f"{pid}\n", f"{pid}\n" * 2, 5)
    assert (workspace / "once").read_text() == "run\n"


def test_a_command_that_ends_in_time_does_not_persist(rig):
    data = rig.data("run_shell", command="cat; seq 1 100000; exit 3", stdin="in\n", persist_on_timeout=True)
    assert (data["exit_code"], data["persisted"], data["timed_out"], data["truncated"]) == (3, False, False, True)
    assert data["stdout"].startswith("in\n1\n") and data["stdout"].endswith("\n100000\n")


def test_python_persists_too(rig):
    data = rig.data("run_python", code="import time; time.sleep(600)", timeout_s=1, persist_on_timeout=True)
    assert rig.data("job_stop", job_id=data["job_id"])["killed"]


def test_cancelling_ends_a_command_that_was_yet_to_persist(rig, workspace):
    call = rig.start("run_shell", command="sleep 600", timeout_s=600, persist_on_timeout=True)
    wait_for_sleepers(workspace, 1)
    call.cancel()
    wait_for(lambda: not working_in(workspace))


def test_a_job_can_be_made_to_end_with_the_server(workspace, make_rig):
    async def start(runtime):
        call = Call(runtime, runtime.catalog.tools["job_start"], Caller("test"), {})
        what, cwd = Command(["sleep", "600"]), runtime.workspace.folder(".")
        return await call.service(Jobs).start(call, what, command="sleep", cwd=cwd, ends_with_server=True)

    with in_process(workspace) as first:
        job = first.run(start, first.runtime)
        wait_for_sleepers(workspace, 1)
    assert working_in(workspace) == []
    assert make_rig().data("job_get", job_id=job.job_id)["status"] == "stopped"


def test_a_logical_session_has_its_own_jobs(rig, workspace):
    session_id = rig.data("session_manage", action="start", objective="Build")["session_id"]
    mine = rig.data("job_start", command=UNTIL_GO, logical_session_id=session_id)
    rig.data("job_start", command=UNTIL_GO)

    async def active():
        return [job.job_id for job in await rig.runtime.services.get(Jobs).active(session_id)]

    assert (mine["logical_session_id"], rig.run(active)) == (session_id, [mine["job_id"]])
    (workspace / "go").touch()
    wait_for(lambda: not rig.run(active))


def test_the_allowlist_can_stop_what_it_started(make_rig):
    rig = make_rig(mode="allowlist", allowed_commands=["sleep *"])
    job_id = rig.data("job_start", command="sleep 600")["job_id"]
    make_rig(mode="plan").fails("mode_refused", "job_stop", job_id=job_id)
    assert rig.data("job_stop", job_id=job_id)["killed"]

"""Killing either side and cutting the link in mid-call: nothing is lost, and nothing runs twice."""

from contextlib import suppress

import pytest

from tests.support.waiting import wait_for
from toolrig.settings import Settings
from toolrig.testing import require_program

pytestmark = pytest.mark.usefixtures("field", "patient")


def depth(session):
    return session.data("remote_manage", action="list")["machines"][0]["interactive_queue_depth"]


def test_the_default_limits_keep_the_promised_times():
    settings = Settings()
    assert settings.worker_reconnect_s < 5
    assert settings.worker_silence_s + settings.worker_reconnect_s < 20


def test_a_result_survives_a_cut_link(server, controller, enlist, make_cable):
    cable = make_cable(server)
    worker = enlist(controller, through=cable)
    running = controller.start("field_wait", machine="lab", name="a")
    wait_for(lambda: worker.ledger)
    cable.stall_after(0)
    worker.release()
    wait_for(lambda: "ended a" in worker.ledger)
    cable.cut()
    assert running.result().data["name"] == "a"
    assert worker.ledger == ["began a", "ended a"]
    worker.connected(times=2)


def test_a_call_that_was_lost_on_the_way_runs_once(server, controller, enlist, make_cable):
    cable = make_cable(server)
    worker = enlist(controller, through=cable)
    worker.release()
    cable.stall_after(0)
    running = controller.start("field_wait", machine="lab", name="a")
    wait_for(lambda: depth(controller))
    assert worker.ledger == []
    cable.cut()
    assert running.result().ok
    assert worker.ledger == ["began a", "ended a"]


def test_calls_run_once_each_however_often_the_link_is_cut(server, controller, enlist, make_cable):
    cable = make_cable(server)
    worker = enlist(controller, through=cable)
    worker.release()
    running = []
    for cut in range(6):
        cable.stall_after(cut * 250)
        running.extend([controller.start("field_wait", machine="lab", name=f"{cut}.{number}") for number in range(5)])
        wait_for(lambda: cable.stalled or all(call.done() for call in running))
        cable.cut()
        worker.connected(times=cut + 2)
    names = [call.result().data["name"] for call in running]
    assert sorted(worker.ledger) == sorted(f"{event} {name}" for name in names for event in ("began", "ended"))


def test_calls_to_a_killed_worker_fail_and_are_not_sent_again(make_http, enlist):
    controller = make_http(worker_reconnect_s=0.2).connect()
    worker = enlist(controller)
    change = controller.start("field_wait", machine="lab", name="change")
    look = controller.start("field_wait", machine="lab", name="look", kind="look")
    wait_for(lambda: len(worker.ledger) == 2)
    worker.kill()
    assert (change.result().code, look.result().code) == ("outcome_unknown", "machine_offline")
    controller.fails("machine_offline", "field_wait", machine="lab", name="late")
    assert controller.data("remote_manage", action="list")["counts"] == {"online": 0, "offline": 1, "total": 1}
    worker.release()
    worker.run()
    controller.data("environment_get", machine="lab")
    assert sorted(worker.ledger) == ["began change", "began look"]


def test_a_worker_that_restarts_at_once_is_not_given_the_change_again(controller, lab):
    change = controller.start("field_wait", machine="lab", name="a")
    wait_for(lambda: lab.ledger)
    lab.kill()
    lab.release()
    lab.run()
    assert change.result().code == "outcome_unknown"
    controller.data("field_wait", machine="lab", name="b")
    assert lab.ledger == ["began a", "began b", "ended b"]


def test_a_silent_worker_is_given_up_and_comes_back_by_itself(make_http, enlist):
    controller = make_http(worker_silence_s=2, worker_reconnect_s=0.2).connect()
    worker = enlist(controller)
    change = controller.start("field_wait", machine="lab", name="a")
    wait_for(lambda: worker.ledger)
    worker.process.suspend()
    assert change.result().code == "outcome_unknown"
    worker.release()
    worker.process.resume()
    wait_for(lambda: controller.call("environment_get", machine="lab").ok)
    wait_for(lambda: worker.ledger == ["began a", "ended a"])


def test_a_change_is_finished_when_the_controller_is_killed(serve_http, make_http, enlist, make_cable):
    first = serve_http("--pack", "field")
    cable, controller = make_cable(first), first.connect()
    worker = enlist(controller, through=cable)
    controller.start("field_wait", machine="lab", name="change")
    controller.start("field_wait", machine="lab", name="look", kind="look")
    wait_for(lambda: len(worker.ledger) == 2)
    first.process.kill()
    # The client reports its lost requests as it closes.
    with suppress(ExceptionGroup):
        first.stop()
    second = make_http()
    cable.port = second.port
    second.connect().data("environment_get", machine="lab")
    wait_for(lambda: "cancelled look" in worker.ledger)
    worker.release()
    wait_for(lambda: "ended change" in worker.ledger)
    assert sorted(worker.ledger) == ["began change", "began look", "cancelled look", "ended change"]


def test_jobs_and_terminals_outlive_the_link_the_controller_and_the_worker(make_http, enlist, make_cable):
    require_program("tmux")
    first = make_http()
    cable, controller = make_cable(first), first.connect()
    worker = enlist(controller, through=cable)
    command = "for i in $(seq 2400); do [ -e go ] && break; sleep 0.05; done; echo late; exit 4"
    job_id = controller.data("job_start", machine="lab", command=command)["job_id"]
    terminal = {
        "machine": "lab",
        "session_id": controller.data("shell_start", machine="lab", command=command)["session_id"],
    }
    first.stop()
    worker.stop()
    second = make_http()
    cable.port, controller = second.port, second.connect()
    worker.run()
    assert controller.data("job_get", machine="lab", job_id=job_id)["status"] == "running"
    worker.release()
    tail = controller.data("job_tail", machine="lab", job_id=job_id, wait_s=120)
    assert (tail["output"], tail["job"]["exit_code"]) == ("late\n", 4)
    assert "late" in controller.data("shell_read", **terminal, until="late", wait_s=120)["output"]
    controller.data("shell_stop", **terminal)

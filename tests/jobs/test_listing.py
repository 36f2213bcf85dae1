import time
from dataclasses import replace

from tests.support.processes import working_in
from tests.support.waiting import wait_for
from toolrig.engines.jobs.records import Records


def test_active_jobs_come_first_then_the_newest(rig, finished):
    active = rig.data("job_start", command="sleep 600")["job_id"]
    older, newer = finished(rig, "true"), finished(rig, "false")
    data = rig.data("job_list", limit=2)
    assert [row["job_id"] for row in data["jobs"]] == [active, newer]
    assert (data["total"], data["next_offset"], data["truncated"]) == (3, 2, True)
    assert data["counts"] == {"running": 1, "succeeded": 1, "failed": 1}
    rest = rig.data("job_list", offset=2)
    assert ([row["job_id"] for row in rest["jobs"]], rest["next_offset"]) == ([older], None)
    assert rig.data("job_list", include_finished=False)["total"] == 1
    rig.data("job_stop", job_id=active)


def test_pages_stay_under_32_kib_and_job_get_has_the_whole_command(rig, finished):
    command = "true # " + "長" * 5000
    job_id = finished(rig, command)
    records = Records(rig.runtime.store, time.time)
    for number in range(299):
        records.add(replace(records.get(job_id), job_id=f"job_{number:012x}"))
    seen, offset = set(), 0
    while offset is not None:
        outcome = rig.call("job_list", limit=1000, offset=offset)
        assert len(outcome.raw.content[0].text.encode()) <= 32 * 1024
        seen |= {row["job_id"] for row in outcome.data["jobs"]}
        offset = outcome.data["next_offset"]
    assert len(seen) == 300
    assert rig.data("job_get", job_id=job_id)["command"] == command


def test_old_jobs_are_pruned_with_their_logs_but_never_an_active_one(make_rig, finished, tmp_path):
    ahead = [0]
    rig = make_rig(jobs_kept=2, clock=lambda: time.time() + ahead[0])
    active = rig.data("job_start", command="sleep 600")["job_id"]
    ended = [finished(rig, "true") for _ in range(3)]

    def listed():
        return {row["job_id"] for row in rig.data("job_list")["jobs"]}

    wait_for(lambda: listed() == {active, *ended[1:]})
    ahead[0] = 31 * 86_400
    wait_for(lambda: listed() == {active})
    assert [folder.name for folder in (tmp_path / "state/jobs").iterdir()] == [active]
    rig.data("job_stop", job_id=active)
    assert working_in(tmp_path) == []


def test_a_cut_command_keeps_no_part_of_a_secret(rig, finished):
    token = "ghp_" + "a1B2" * 9
    finished(rig, f"true {'x' * 40} {token} {'x' * 15} {token} more")
    assert "a1B2" not in rig.call("job_list").raw.content[0].text


def test_the_list_of_terminals_points_to_running_jobs(rig):
    job_id = rig.data("job_start", command="sleep 600")["job_id"]
    listed = rig.call("shell_list")
    rig.data("job_stop", job_id=job_id)
    assert listed.data["sessions"] == [] and "job_list shows the active ones: 1" in listed.message
    assert rig.call("shell_list").message == ""

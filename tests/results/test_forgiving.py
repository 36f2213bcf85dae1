"""Aliases, hints, job_start's wait, and progress while a call is silent."""

import pytest

from toolrig.core.pipeline import heartbeat


def test_an_alias_is_taken_for_its_parameter(rig, workspace):
    (workspace / "src").mkdir()
    for name in ("a.py", "src/b.py"):
        (workspace / name).write_text("x = 1\n")
    assert [match["path"] for match in rig.data("file_grep", pattern="x", path="src")["matches"]] == ["src/b.py"]
    rig.data("file_edit", file_path="a.py", edits='[{"old_string": "1", "new_string": "2"}]')
    assert rig.data("file_read", file="a.py", path="a.py")["content"] == "x = 2\n"


def test_two_names_with_two_values_are_refused(rig):
    message = rig.fails("invalid_argument", "file_grep", query="x", path="a", cwd="b").message
    assert message == "`path` is another name for `cwd`. Give only `cwd`."


def test_an_alias_does_not_get_around_the_mode(make_rig, workspace):
    rig = make_rig(mode="allowlist", allowed_commands=["echo *"])
    assert rig.data("run_shell", cmd="echo hi")["stdout"] == "hi\n"
    assert not rig.call("run_shell", cmd="touch made").ok and not (workspace / "made").exists()


@pytest.mark.parametrize(("name", "hint"), [("comand", "`command`?"), ("timeout", "`timeout_s`?"), ("zebra", None)])
def test_a_name_is_suggested_only_when_it_is_near(rig, name, hint):
    message = rig.fails("invalid_argument", "run_shell", command="true", **{name: 1}).message
    assert (f"Did you mean {hint}" in message) if hint else ("Did you mean" not in message and "timeout_s" in message)


def test_job_start_waits_for_a_line_an_end_or_its_time(rig):
    up = rig.data("job_start", command="echo up; sleep 600", until="^up$")
    assert (up["status"], up["matched"], up["output"], up["cursor"]) == ("running", True, "up\n", 3)
    died = rig.call("job_start", command="echo port in use; exit 1", until="listening", wait_s=600)
    assert (died.data["status"], died.data["matched"], died.data["output"]) == ("failed", False, "port in use\n")
    assert "Exit code 1" in died.message
    slow = rig.call("job_start", command="sleep 600", until="listening", wait_s=0.1)
    assert slow.data["status"] == "running" and "did not match" in slow.message
    for job in (up, slow.data):
        rig.data("job_stop", job_id=job["job_id"])


def test_a_bad_pattern_starts_no_job(rig):
    rig.fails("invalid_pattern", "job_start", command="true", until="(")
    assert rig.data("job_list")["total"] == 0


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_silent_call_sends_progress(make_rig, workspace, monkeypatch, mode):
    assert heartbeat.LONGEST_SILENCE_S < 10
    monkeypatch.setattr(heartbeat, "LONGEST_SILENCE_S", 0.05)
    rig, steps = make_rig(client_options={"mode": mode}), []

    async def on_progress(step, total, message):
        steps.append(step)
        if len(steps) == 3:
            (workspace / "go").touch()

    arguments = {"command": "until [ -e go ]; do sleep 0.05; done", "timeout_s": 60}
    assert rig.run(rig.call_async, "run_shell", arguments, progress_callback=on_progress).ok
    assert steps[:3] == [1, 2, 3]

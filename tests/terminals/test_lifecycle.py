import os
import re
import shlex
import shutil
import sys

import pytest

from tests.support.processes import is_gone
from tests.support.waiting import wait_for
from toolrig.testing import require_program
from toolrig.testing.servers import in_process
from toolrig_handlers.terminals import checks

STUBBORN = "(trap '' HUP; setsid env -i sh -c 'echo pid=$$; exec sleep 600' &)"


def stubborn_child(terminal):
    return int(re.search(r"pid=(\d+)", terminal.ask(STUBBORN, r"pid=\d+\s"))[1])


def ids(rig):
    return [row["session_id"] for row in rig.data("shell_list")["sessions"]]


def test_start_list_and_stop(backend, rig, workspace):
    folder = workspace / "a #{b} $c;"
    folder.mkdir()
    name = "%1: wörk.*"
    started = rig.data("shell_start", name=name, cwd=folder.name, command="pwd; cat")
    assert started == {"session_id": name, "cwd": folder.name, "command": "pwd; cat", "backend": backend}
    assert rig.data("shell_read", session_id=name, wait_s=60)["output"] == str(folder)
    (row,) = rig.data("shell_list")["sessions"]
    assert row == {**started, "created": row["created"], "attached": "0", "running": True}
    rig.fails("already_exists", "shell_start", name=name)
    assert rig.data("shell_stop", session_id=name) == {"session_id": name, "killed": True, "stderr": ""}
    assert ids(rig) == []
    rig.fails("not_found", "shell_stop", session_id=name)


def test_what_cannot_start_is_an_error(backend, rig, make_rig):
    assert "gone" in rig.fails("not_found", "shell_start", cwd="gone").message
    rig.fails("outside_workspace", "shell_start", cwd="..")
    rig.fails("invalid_argument", "shell_start", command="a\0b")
    rig.fails("too_large", "shell_start", command="x" * 200_000)
    make_rig(shell="no-such-shell").fails("unavailable", "shell_start")
    assert ids(rig) == []


def test_stop_ends_what_detached_and_spares_other_terminals(shell, start):
    other = start(shell.rig)
    pid = stubborn_child(shell)
    shell.rig.data("shell_stop", session_id=shell.id)
    assert is_gone(pid)
    assert "\nalive\n" in other.ask("echo alive")


def test_stop_ends_what_detached_in_the_first_instant(backend, rig, start):
    terminal = start(rig, command=f"{STUBBORN}; cat")
    pid = int(terminal.expect(r"pid=\d+\n")["output"].removeprefix("pid="))
    rig.data("shell_stop", session_id=terminal.id)
    assert is_gone(pid)


def test_stop_ends_a_wait(shell):
    waiting = shell.rig.start("shell_read", session_id=shell.id, wait_s=600, until="never")
    shell.rig.data("shell_stop", session_id=shell.id)
    outcome = waiting.result()
    assert outcome.code == "not_found" or not outcome.data["running"]


def test_only_running_terminals_count_and_old_ended_ones_go(backend, make_rig, start):
    rig = make_rig(max_terminals=2)
    for name in ("a", "b", "b", "c"):
        start(rig, name=name, command="true").last_words()
    outcomes = [call.result() for call in [rig.start("shell_start", command="cat") for _ in range(3)]]
    assert sorted(str(outcome.code) for outcome in outcomes) == ["None", "None", "limit_reached"]
    assert ids(rig)[:-2] == ["b", "c"]


def test_the_environment_keeps_path_and_loses_credentials(backend, make_rig, start, monkeypatch):
    for name, value in (("SOME_API_KEY", "k"), ("KEPT_TOKEN", "t"), ("PLAIN", "a;\n#{b}"), ("TMUX", "outer")):
        monkeypatch.setenv(name, value)
    report = 'echo "$SOME_API_KEY|$KEPT_TOKEN|$TMUX|$PLAIN|$PATH"'
    trusting = start(make_rig(env_passthrough=["KEPT_*"]), command=report)
    assert trusting.last_words()["output"] == f"|t||a;\n#{{b}}|{os.environ['PATH']}"
    assert start(make_rig(), command=report).last_words()["output"].startswith("|||a;")


def test_a_plain_terminal_ends_with_its_server(workspace, start):
    with in_process(workspace, terminal_backend="pty") as rig:
        pid = stubborn_child(start(rig))
    assert is_gone(pid)


def test_without_tmux_the_result_and_the_doctor_say_so(make_rig, monkeypatch, tmp_path):
    shell = shutil.which("sh")
    monkeypatch.setenv("PATH", str(tmp_path))
    rig = make_rig(shell=shell)
    outcome = rig.call("shell_start")
    assert outcome.data["backend"] == "pty" and "ends with this server" in outcome.message
    described = rig.data("environment_get")
    assert described["persistent_shell"]["durable_across_server_restart"] is False
    assert described["probe"]["stdout"].endswith(f"{rig.workspace}\n")
    (check,) = checks(rig.runtime)
    assert not check.ok and "install tmux" in check.remedy
    make_rig(shell=shell, terminal_backend="tmux").fails("unavailable", "shell_start")


def test_the_allowlist_can_start_and_stop_but_not_type(backend, make_rig):
    rig = make_rig(mode="allowlist", allowed_commands=["cat"])
    rig.fails("mode_refused", "shell_start")
    rig.data("shell_start", name="a", command="cat")
    rig.fails("mode_refused", "shell_send", session_id="a", input_text="cat")
    assert rig.data("shell_stop", session_id="a")["killed"]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap")
def test_the_sandbox_setting_covers_terminals(backend, make_rig, start, workspace):
    require_program("bwrap")
    sentinel = workspace.parent / "sentinel"
    sentinel.touch()
    rig = make_rig(sandbox_commands=True)
    shell = start(rig)
    assert "\nunseen\n" in shell.ask(f"test -e {shlex.quote(str(sentinel))} || echo unseen; touch made")
    assert (workspace / "made").exists()
    patient = start(rig, command="trap 'echo caught' INT; echo ready; while :; do sleep 0.1; done")
    patient.expect("ready")
    for _ in range(2):
        patient.ask("", "caught", keys=["C-c"], enter=False)
    assert [row["sandbox"] for row in rig.data("shell_list")["sessions"]] == ["bubblewrap"] * 2
    shell.send("exit 5")
    assert wait_for(lambda: shell.read().get("exit_code")) == 5


@pytest.mark.parametrize("text", ["#!/bin/sh\nexec sleep 600\n", "not a program"], ids=["hangs", "cannot start"])
def test_a_broken_tmux_is_no_tmux(rig, tmp_path, monkeypatch, text):
    (tmux := tmp_path / "tmux").write_text(text)
    tmux.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr("toolrig_handlers.terminals.installation._PATIENCE_S", 0.1)
    assert rig.data("shell_start", command="true")["backend"] == "pty"


@pytest.mark.skipif(os.geteuid() == 0, reason="root can enter any folder")
@pytest.mark.parametrize("tool", ["shell_start", "run_shell", "job_start"])
def test_a_folder_that_cannot_be_entered_is_named(rig, workspace, tool):
    (workspace / "locked").mkdir(mode=0o600)
    assert "locked cannot be entered" in rig.fails("permission_denied", tool, command="pwd", cwd="locked").message

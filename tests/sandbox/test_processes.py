import os
import subprocess

import psutil
import pytest

from tests.support.processes import ESCAPING, is_gone
from tests.support.waiting import wait_for
from toolrig.testing.servers import TOOLRIG, in_process


def warden_of(rig):
    (process,) = [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if (process.info["cwd"] or "").startswith(str(rig.runtime.state_dir))
        and process.info["cmdline"][-1].endswith(".warden")
    ]
    return process


def toolrig(*arguments):
    return subprocess.run([*TOOLRIG, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def test_commands_behave_as_on_the_host(rig, sh, workspace):
    (workspace / "a=b").mkdir()
    data = rig.data("run_shell", command="cat; pwd >/dev/stderr; exit 3", cwd="a=b", stdin="in\n")
    assert (data["stdout"], data["stderr"], data["exit_code"]) == ("in\n", f"{workspace}/a=b\n", 3)
    (left,) = rig.data("run_shell", command="sleep 600 &")["still_running"]
    sh(f"kill {left['pid']}")
    rig.fails("timeout", "run_shell", command=f"{ESCAPING} wait", timeout_s=1)
    # A shell that died with its `nsenter` is a zombie until the host's init collects it.
    wait_for(lambda: sh("cat /proc/[0-9]*/comm; true").split() == ["cat", "bash"], "only this command to be left")
    job = rig.data("job_start", command="(until [ -e /tmp/go ]; do sleep 0.05; done; echo late) &")["job_id"]
    assert rig.data("job_tail", job_id=job, wait_s=60)["job"]["status"] == "succeeded"
    sh("touch /tmp/go")
    wait_for(lambda: rig.data("job_tail", job_id=job)["output"] == "late\n", "the job's background output")


@pytest.mark.parametrize("backend", ["tmux", "pty"])
def test_a_terminal_is_in_the_same_place(make_rig, workspace, other_host, backend):
    rig = make_rig(sandbox=True, terminal_backend=backend)
    rig.data("run_shell", command="echo shared >/tmp/note")
    terminal = rig.data("shell_start")["session_id"]

    def send(text, until, **more):
        data = rig.data("shell_send", session_id=terminal, input_text=text, until=until, wait_s=60, **more)
        assert data["matched"], data
        return data

    try:
        (workspace / ".env").write_text("secret")
        assert "Permission denied" in send("cat .env /tmp/note", "shared")["output"]
        assert send(f"curl {other_host.url}", "blocked")["blocked_hosts"] == [other_host.authority]
        send("sh -c 'echo $((6 * 7)); exec sleep 600'", "42")
        rig.data("shell_send", session_id=terminal, input_text="", keys=["C-c"], enter=False, wait_s=1)
        send("echo $((7 * 7))", "49")
    finally:
        rig.data("shell_stop", session_id=terminal)


def test_the_sandbox_ends_when_unused_and_is_started_again_when_lost(workspace):
    with in_process(workspace, sandbox=True) as rig:
        rig.data("run_shell", command="touch /tmp/old")
        lost = warden_of(rig)
        lost.kill()
        wait_for(lambda: is_gone(lost.pid), "the warden to end")
        assert rig.data("run_shell", command="[ ! -e /tmp/old ] && sleep 600 &")["still_running"]
        family = [warden_of(rig), *warden_of(rig).children(recursive=True)]
    wait_for(lambda: all(is_gone(process.pid) for process in family), "the sandbox to end")


def test_memory_is_limited_and_the_model_is_told(make_rig):
    rig = make_rig(sandbox=True, sandbox_max_memory_mb=100, sandbox_allow_hosts=["github"])
    assert rig.data("run_python", code="bytearray(10_000_000)")["ok"]
    assert "100 MB (`sandbox_max_memory_mb`)" in rig.call("run_python", code="bytearray(200_000_000)").message
    assert "sandbox" not in rig.call("run_shell", command="echo wrong >&2; false").message
    assert rig.data("environment_get")["sandbox"]["allowed_hosts"] == ["github"]
    assert "/tmp and localhost" in rig.client.instructions[:250]


def test_it_fails_closed(make_rig, workspace, tmp_path, monkeypatch):
    def refusal(**settings):
        rig = make_rig(sandbox=True, sandbox_fallback=True, **settings)
        rig.fails("unavailable", "job_start", command=">ran")
        return rig.fails("unavailable", "run_shell", command=">ran").message

    assert "docker backend has no proxy" in refusal(sandbox_backend="docker")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'no permission to create a namespace' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no permission" in refusal()
    (tmp_path / "bwrap").unlink()
    assert "`bwrap` is not installed" in refusal()
    assert not (workspace / "ran").exists()


def test_the_command_line(workspace, monkeypatch):
    place = ("--sandbox", "--workspace", workspace)
    assert '"--sandbox"' in toolrig("connect", "codex", *place)
    assert "bubblewrap" in toolrig("call", "run_shell", "--json", '{"command": "true"}', *place)
    monkeypatch.setenv("TOOLRIG_SANDBOX_MAX_PROCESSES", "50")
    assert ("cannot be enforced" in toolrig("doctor", *place)) == (os.getuid() == 0)

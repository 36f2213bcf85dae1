"""Real bubblewrap. Everything that the sandbox must not reach is set up here, by the test."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.processes import ESCAPING, working_in
from toolrig.testing import require_program


@pytest.fixture
def bubblewrap():
    require_program("bwrap")


@pytest.fixture
def no_sandbox(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "bash").symlink_to(shutil.which("bash"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def sandboxed(rig, command, **arguments):
    return rig.data("run_shell", command=command, sandbox=True, **arguments)


def test_only_the_workspace_is_writable(bubblewrap, make_rig, workspace, tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "tool").write_text("readable\n")
    rig = make_rig(sandbox_readable=[shared])
    (workspace / "src").mkdir()
    data = sandboxed(rig, f"echo in >here; echo out >{tmp_path}/there; cat {shared}/tool; : >{shared}/new", cwd="src")
    assert (data["sandbox"], data["stdout"]) == ("bubblewrap", "readable\n")
    assert "Read-only file system" in data["stderr"]
    assert (workspace / "src/here").read_text() == "in\n"
    assert not (tmp_path / "there").exists() and not (shared / "new").exists()
    writable = "for path in / /usr /etc /proc/sys/kernel/hostname /tmp; do [ -w $path ] && echo $path; done"
    assert sandboxed(rig, writable)["stdout"] == "/tmp\n"


def test_home_state_and_other_processes_are_out_of_sight(bubblewrap, make_rig, workspace, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / "diary").touch()
    (workspace / "link").symlink_to(home)
    monkeypatch.setenv("HOME", str(home))
    paths = f"~/diary {home}/diary link/diary {tmp_path}/state /proc/{os.getpid()}"
    look = f"for path in {paths}; do [ -e $path ] && echo seen; done"
    rig = make_rig()
    assert rig.data("run_shell", command=look)["stdout"] == "seen\n" * 5
    assert sandboxed(rig, look)["stdout"] == ""


def test_a_state_folder_inside_the_workspace_stays_hidden(bubblewrap, make_rig, workspace):
    rig = make_rig(state_dir=workspace / "var/state")
    (workspace / "var/state/private").touch()
    data = sandboxed(rig, "ls -A var/state; touch var/state/planted; mv var moved; touch var/fine")
    assert data["stdout"] == ""
    assert not (workspace / "var/state/planted").exists() and not (workspace / "moved").exists()
    assert (workspace / "var/fine").exists()


def test_the_network_and_host_sockets_are_out_of_reach(bubblewrap, rig, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("socket") / "s")
    abstract = f"\0toolrig-test-{os.urandom(8).hex()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(path, family=socket.AF_UNIX),
        socket.create_server(abstract, family=socket.AF_UNIX),
    ):
        code = (
            "from socket import *\n"
            f"for family, address in [(AF_INET, {tcp.getsockname()}), (AF_UNIX, {path!r}), (AF_UNIX, {abstract!r})]:\n"
            "    print(socket(family).connect_ex(address) == 0)\n"
        )
        assert rig.data("run_python", code=code)["stdout"] == "True\n" * 3
        assert rig.data("code_run", lang="python", code=code)["stdout"] == "False\n" * 3


def test_a_time_out_empties_the_sandbox(bubblewrap, rig, workspace):
    rig.fails("timeout", "run_shell", command=f"{ESCAPING} wait", sandbox=True, timeout_s=1)
    assert working_in(workspace) == []
    assert "0.2 s" in rig.fails("timeout", "code_run", lang="python", code="while True: pass", timeout=200).message


def test_a_background_child_is_not_said_to_outlive_the_sandbox(bubblewrap, rig, workspace):
    for _ in range(5):
        assert "still_running" not in sandboxed(rig, "sleep 600 & echo ready")
        assert working_in(workspace) == []


def test_code_run_takes_node_and_involves_no_shell(bubblewrap, rig):
    require_program("node")
    code = "console.log('$(echo x) `y` \"é\"', require('fs').existsSync('.')); process.exit(3)"
    data = rig.data("code_run", lang="node", code=code, timeout=120_000)
    assert (data["stdout"], data["exit_code"]) == ('$(echo x) `y` "é" true\n', 3)


def test_the_workspaces_python_works_wherever_it_is_installed(bubblewrap, make_rig, workspace):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", workspace / ".venv"], check=True)
    code = "import sqlite3, sys; print(sys.prefix)"
    rig = make_rig(sandbox_commands=True)
    assert rig.data("code_run", lang="python", code=code, timeout=120_000)["stdout"] == f"{workspace}/.venv\n"
    assert rig.data("run_python", code=code)["stdout"] == f"{workspace}/.venv\n"


@pytest.mark.parametrize("persist", [False, True])
def test_code_that_cannot_be_saved_still_runs(bubblewrap, make_rig, workspace, persist):
    (workspace / ".toolrig").touch()
    (workspace / "prices.py").write_text("TEA = 3\n")
    code = "import prices; print('é', prices.TEA)"
    data = make_rig(sandbox_commands=True).data("run_python", code=code, persist_on_timeout=persist)
    assert (data["stdout"], data["sandbox"]) == ("é 3\n", "bubblewrap")


def test_a_link_in_place_of_the_workspaces_python_lets_nothing_in(bubblewrap, rig, workspace, tmp_path):
    outside = tmp_path / "private/bin/python"
    outside.parent.mkdir(parents=True)
    outside.write_text("private")
    (workspace / ".venv/bin").mkdir(parents=True)
    (workspace / ".venv/bin/python").symlink_to(outside)
    data = sandboxed(rig, f"cat .venv/bin/python {outside}")
    assert (data["stdout"], data["exit_code"]) == ("", 1)


def test_the_setting_covers_every_command_and_job(bubblewrap, make_rig, tmp_path):
    (tmp_path / "outside").touch()
    rig, look = make_rig(sandbox_commands=True), f"[ ! -e {tmp_path}/outside ]"
    for data in (
        rig.data("run_shell", command=look, sandbox=False),
        rig.data("run_shell", command=look, persist_on_timeout=True),
        rig.data("run_python", code=f"import os; assert not os.path.exists('{tmp_path}/outside')"),
        rig.data("job_tail", job_id=rig.data("job_start", command=look)["job_id"], wait_s=60)["job"],
    ):
        assert (data["exit_code"], data["sandbox"]) == (0, "bubblewrap")


def test_without_a_backend_nothing_runs(no_sandbox, make_rig, workspace):
    rig = make_rig(sandbox_commands=True)
    for tool, arguments in (
        ("run_shell", {"command": ">ran"}),
        ("job_start", {"command": ">ran"}),
        ("run_python", {"code": "open('ran', 'w')"}),
        ("code_run", {"lang": "python", "code": "open('ran', 'w')"}),
    ):
        assert "`bwrap` is not installed" in rig.fails("unavailable", tool, **arguments).message
    assert not (workspace / "ran").exists()


def test_a_backend_that_the_system_forbids_is_no_backend(no_sandbox, rig):
    (no_sandbox / "bwrap").write_text("#!/bin/sh\necho 'no permission to create a namespace' >&2; exit 1\n")
    (no_sandbox / "bwrap").chmod(0o755)
    assert "no permission" in rig.fails("unavailable", "run_shell", command="true", sandbox=True).message


def test_falling_back_says_so_and_never_covers_code_run(no_sandbox, make_rig):
    rig = make_rig(sandbox_commands=True, sandbox_fallback=True)
    for tool, options in (("run_shell", {}), ("run_shell", {"persist_on_timeout": True}), ("job_start", {})):
        outcome = rig.call(tool, command="true", **options)
        assert outcome.ok and "ran on the host" in outcome.message and "sandbox" not in outcome.data
    rig.fails("unavailable", "code_run", lang="python", code="")

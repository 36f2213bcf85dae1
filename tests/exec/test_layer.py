"""The process layer as other groups use it."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.processes import is_gone, wait_for_sleepers, working_in
from tests.support.waiting import wait_for
from toolrig import ToolError
from toolrig.engines.processes import Processes, Tree, run_blocking
from toolrig.testing.servers import TOOLRIG, in_process


def with_processes(rig, work):
    async def run():
        return await work(rig.runtime.services.get(Processes))

    return rig.run(run)


def test_run_bounds_what_it_keeps(rig, workspace):
    async def work(processes):
        return await processes.run(["cat"], cwd=workspace, timeout_s=60, stdin=b"\xff" * 500_000, max_bytes=10)

    finished = with_processes(rig, work)
    assert (finished.exit_code, finished.stdout, finished.truncated) == (0, b"\xff" * 10, True)


def test_a_long_lived_child_is_talked_to_and_ended_with_its_tree(rig, workspace):
    async def work(processes):
        async with processes.spawn(["bash", "-c", "setsid sleep 600 & echo hm >&2; cat"], cwd=workspace) as child:
            for line in (b"one\n", b"x" * 1_000_000 + b"\n"):
                child.stdin.write(line)
                await child.stdin.drain()
                assert await child.stdout.readline() == line
        assert (child.exit_code, child.stderr_tail, await child.stdout.read()) == (-15, "hm\n", b"")
        with pytest.raises(BrokenPipeError):
            await child.stdin.drain()

    with_processes(rig, work)
    assert working_in(workspace) == []


def test_a_child_whose_output_is_not_read_is_made_to_wait(rig, workspace):
    async def work(processes):
        async with processes.spawn(["head", "-c", "100000000", "/dev/zero"], cwd=workspace) as child:
            assert not await child.exits_within(1)
            total = 0
            while chunk := await child.stdout.read(1 << 24):
                total += len(chunk)
            return total, await child.wait()

    assert with_processes(rig, work) == (100_000_000, 0)


def test_a_fresh_tree_outlives_the_server_until_it_is_ended(workspace):
    tree = Tree.fresh()
    with in_process(workspace) as rig:
        with_processes(rig, lambda it: it.run(["sh", "-c", "sleep 600 &"], cwd=workspace, timeout_s=60, tree=tree))
    [sleeper] = wait_for_sleepers(workspace, 1)
    assert asyncio.run(Tree(tree.mark).end()) == []
    assert is_gone(sleeper.pid)


def test_commands_leak_no_descriptor_and_no_zombie(rig):
    def burst():
        for persist in (False, True) * 3:
            rig.data("run_shell", command="cat", stdin="x", persist_on_timeout=persist)

    burst()
    me = psutil.Process()
    descriptors, children = me.num_fds(), set(me.children())
    burst()
    wait_for(lambda: me.num_fds() <= descriptors and set(me.children()) <= children)


def test_doctor_reports_the_shell_and_the_sandbox(workspace):
    env = {**os.environ, "TOOLRIG_SHELL": "no-such-shell"}
    said = subprocess.run([*TOOLRIG, "doctor", "--workspace", workspace], env=env, capture_output=True, text=True)
    lines = {line.split()[1]: line for line in said.stdout.splitlines()}
    assert lines["shell"].startswith("missing") and "no-such-shell" in lines["shell"]
    assert "sandbox" in lines


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds a child that cleared its environment")
def test_the_suite_fails_if_a_test_leaves_a_process(tmp_path):
    (tmp_path / "test_leaky.py").write_text(
        "import subprocess\n"
        "def test_leak():\n"
        "    subprocess.run('env -i setsid sleep 600 <&- >&- 2>&- &', shell=True)\n"
    )
    root = Path(__file__).parents[2]
    env = {**os.environ, "PYTHONPATH": str(root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "LEFTOVER_PATIENCE_S": "0.3"}
    with subprocess.Popen(["sleep", "601"]) as bystander:
        argv = [sys.executable, "-m", "pytest", "-p", "tests.fixtures.leftovers", "test_leaky.py"]
        run = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert bystander.poll() is None
        bystander.kill()
    assert run.returncode == 1 and "sleep 600" in run.stdout and "sleep 601" not in run.stdout
    wait_for(lambda: not working_in(tmp_path))


def test_a_blocking_helper_gets_no_credentials_and_does_not_outlast_its_time(workspace, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "hunter2")
    assert run_blocking(["sh", "-c", "cat; echo ${GH_TOKEN-unset}"], 60, stdin=b"is ").stdout == b"is unset\n"
    with pytest.raises(ToolError, match="did not answer"):
        run_blocking(["sh", "-c", 'cd "$0"; sleep 600 & wait', str(workspace)], 0.2)
    wait_for(lambda: not working_in(workspace))

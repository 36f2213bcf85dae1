import asyncio
import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.files.trees import snapshot
from toolrig import Caller, ToolError
from toolrig.assembly import build_runtime
from toolrig.core.instances import Instance
from toolrig.engines.files.locks import PathLocks
from toolrig.engines.files.tables import LOCKS
from toolrig.files import changes
from toolrig.settings.sources import Sources

PATCH = """*** Begin Patch
*** Update File: plain
@@
-a
+A
*** Update File: linked
@@
-a long line
+B
*** Update File: old/moved
*** Move to: new/moved
@@
-c
+C
*** Delete File: gone
*** Add File: added
+D
*** End Patch
"""


@pytest.fixture
def before(workspace, put):
    for name, text in {"plain": "a\n", "linked": "a long line\n", "old/moved": "c\n", "gone": "d\n"}.items():
        put(name, text)
    os.link(workspace / "linked", workspace / "twin")
    return snapshot(workspace)


@pytest.fixture
def was_killed(workspace):
    command = [sys.executable, Path(__file__).with_name("dying_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def call(count, tool, **arguments):
            print(json.dumps([str(workspace), tool, arguments, count]), file=process.stdin, flush=True)
            status = int(process.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            return status != 0

        yield call


def restart(workspace):
    async def start():
        async with build_runtime(Sources({"workspace": workspace})) as runtime:
            return (await runtime.invoke("file_undo", {"action": "list"}, Caller("test"))).data["changes"]

    return asyncio.run(start())


def test_a_patch_killed_at_any_point_is_rolled_back_by_the_next_start(workspace, before, was_killed):
    half_done = 0
    for count in itertools.count(1):
        if not was_killed(count, "file_patch", patch=PATCH):
            break
        half_done += snapshot(workspace) != before
        assert restart(workspace) == []
        assert snapshot(workspace) == before, f"killed at write {count}"
    assert half_done > 10
    assert len(restart(workspace)) == 1
    assert (workspace / "twin").read_text() == "B\n"


@pytest.mark.parametrize("count", [2, 5, 8])
def test_a_killed_undo_is_finished_by_the_next_start(rig, workspace, before, was_killed, count):
    rig.data("file_patch", patch=PATCH)
    assert was_killed(count, "file_undo")
    assert restart(workspace)[0]["undone"]
    assert snapshot(workspace) == before


def test_a_running_server_rolls_back_a_dead_one_before_it_takes_its_lock(rig, workspace, before, was_killed):
    rig.data("file_undo", action="list")
    assert was_killed(20, "file_patch", patch=PATCH)
    assert (workspace / "plain").read_text() == "A\n"
    rig.data("file_edit", path="plain", edits=[{"old": "a", "new": "mine"}])
    assert snapshot(workspace) == before | {"plain": (b"mine\n", False)}


@pytest.mark.parametrize("checkpoints", [True, False])
def test_a_surviving_server_commits_none_of_a_dead_ones_patch(make_rig, workspace, before, was_killed, checkpoints):
    rig = make_rig(checkpoints=checkpoints)
    rig.data("run_shell", command="git init -q; git config user.name a; git config user.email a@example.com")
    rig.data("git_commit", message="First", all=True)
    rig.data("file_write", path="own", content="")
    assert was_killed(20, "file_patch", patch=PATCH)
    assert (workspace / "plain").read_text() == "A\n"
    rig.data("git_commit", message="Second", all=True)
    assert rig.data("run_shell", command="git show --name-only --format=")["stdout"] == "own\n"
    assert snapshot(workspace) == before | {"own": (b"", False)}


def test_a_roll_back_spares_what_someone_wrote_after_the_crash(workspace, before, was_killed):
    assert was_killed(20, "file_patch", patch=PATCH)
    (workspace / "plain").write_text("by hand\n")
    restart(workspace)
    assert snapshot(workspace) == before | {"plain": (b"by hand\n", False)}


def test_another_workspace_on_the_state_folder_leaves_a_half_patch_to_its_own(workspace, before, was_killed, tmp_path):
    assert was_killed(20, "file_patch", patch=PATCH)
    (tmp_path / "other").mkdir()
    assert restart(tmp_path / "other") == []
    assert snapshot(tmp_path / "other") == {}
    assert snapshot(workspace) != before
    restart(workspace)
    assert snapshot(workspace) == before


def test_a_starting_server_leaves_a_live_ones_work_alone(rig, workspace, as_call):
    async def work(call):
        location = call.workspace.resolve("f")
        async with changes.begin(call, location) as change:
            await change.write(location, b"mine")
            await asyncio.to_thread(restart, workspace)

    as_call(rig, work)
    assert (workspace / "f").read_text() == "mine"


@pytest.mark.parametrize("failing", [1, 2, 3, 4])
def test_a_full_disk_halfway_changes_nothing(rig, workspace, before, monkeypatch, failing):
    """The full disk is simulated: one flush fails."""
    calls = itertools.count(1)

    def fsync(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert ".tmp" not in rig.fails("disk_full", "file_patch", patch=PATCH).message
    assert snapshot(workspace) == before


def test_a_cancelled_change_is_taken_back_and_frees_its_lock(rig, workspace, put, as_call):
    path = put("f", "old")

    async def work(call):
        location, written = call.workspace.resolve("f"), asyncio.Event()

        async def stall():
            async with changes.begin(call, location) as change:
                await change.write(location, b"new")
                written.set()
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(stall()) for _ in range(2)]
        await written.wait()
        for task in reversed(tasks):
            task.cancel()
        await asyncio.wait(tasks)

    as_call(rig, work)
    rig.data("file_edit", path="f", edits=[{"old": "old", "new": "next"}])
    assert path.read_text() == "next"


def test_another_programs_write_during_a_change_is_not_overwritten(rig, put, as_call):
    path = put("f", "old")

    async def work(call):
        location = call.workspace.resolve("f")
        async with changes.begin(call, location) as change:
            document = await change.read(location)
            path.write_text("theirs")
            await change.write(location, document.to_bytes())

    with pytest.raises(ToolError, match="Another program"):
        as_call(rig, work)
    assert path.read_text() == "theirs"


def test_50_edits_at_once_from_two_processes_through_two_names(rig, serve, workspace, put):
    path = put("f", "".join(f"<{number}>\n" for number in range(50)))
    os.link(path, workspace / "twin")
    routes = itertools.cycle([(rig, "f"), (serve(), "f"), (rig, "twin")])
    running = [
        server.start("file_edit", path=name, edits=[{"old": f"<{number}>", "new": f"[{number}]"}])
        for number, (server, name) in zip(range(50), routes, strict=False)
    ]
    assert [future.result().message for future in running] == [""] * 50
    assert path.read_text() == "".join(f"[{number}]\n" for number in range(50))


def test_changes_that_depend_on_each_other_run_in_arrival_order(rig, workspace):
    running = [rig.start("file_write", path="d/f", content="0\n")]
    for number in range(0, 40, 2):
        running.append(rig.start("file_edit", path="d/f", edits=[{"old": f"{number}\n", "new": f"{number + 1}\n"}]))
        running.append(rig.start("file_patch", patch=f"--- d/f\n+++ d/f\n@@\n-{number + 1}\n+{number + 2}\n"))
    running += [rig.start("file_undo"), rig.start("file_move", source_path="d", destination_path="e")]
    assert [future.result().code for future in running] == [None] * len(running)
    assert (workspace / "e/f").read_text() == "39\n"


def test_two_calls_get_past_a_lock_that_their_own_server_failed_to_free(make_rig, workspace):
    rig = make_rig()
    runtime, served = rig.runtime, []
    left_behind = (runtime.services.get(Instance).id, '["/a"]', os.fsencode(runtime.workspace.root))
    runtime.store.rows(LOCKS, "INSERT INTO file_locks (instance, keys, workspace) VALUES (?, ?, ?)", left_behind)

    async def change(name):
        async with runtime.services.get(PathLocks).hold([runtime.workspace.resolve("a")]):
            served.append(name)

    async def both():
        await asyncio.gather(change("first"), change("second"))

    rig.run(both)
    assert served == ["first", "second"]

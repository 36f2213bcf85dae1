"""A full or read-only disk gives a clear error and damages nothing. The disks are small tmpfs mounts."""

import errno
import itertools
import os
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.faults.every_tool import TOOLS, profile_of
from tests.support.waiting import wait_for
from toolrig import ToolrigError
from toolrig.testing import examples, in_process
from toolrig.testing.client import contract_of
from toolrig.testing.servers import TOOLRIG

OLD, NEW = "old line\n" * 2_000, "new line\n" * 20_000
PATCH = "*** Begin Patch\n*** Delete File: b.txt\n*** Add File: c.txt\n" + "+c\n" * 20_000 + "*** End Patch\n"


def mount(*arguments):
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


@pytest.fixture
def state(workspace, tmp_path):
    """Puts the workspace and the state folder each on a disk of its own."""
    folder = tmp_path / "state"
    folder.mkdir()
    for disk in (workspace, folder):
        mount("-t", "tmpfs", "-o", "size=4m,nr_inodes=400,mode=700", "tmpfs", disk)
    return folder


@contextmanager
def filled(disk, content):
    ballast = []
    try:
        for number in itertools.count():
            ballast.append(disk / f".ballast-{number}")
            ballast[-1].write_bytes(content)
    except OSError as error:
        assert error.errno == errno.ENOSPC
    try:
        yield
    finally:
        for path in ballast:
            path.unlink(missing_ok=True)


def full(disk):
    return filled(disk, bytes(1 << 20))


def out_of_inodes(disk):
    """As on a full ext4, not even an empty file or a folder can be made."""
    return filled(disk, b"")


@contextmanager
def read_only(disk):
    # It is refused while a file is open for writing, as a job's log may be after its server has gone.
    remount = ["mount", "--no-mtab", "-o", "remount,bind,ro", disk]
    wait_for(lambda: subprocess.run(remount).returncode == 0, "the disk to turn read-only")
    try:
        yield
    finally:
        mount("-o", "remount,bind,rw", disk)


CODES = {full: "disk_full", out_of_inodes: "disk_full", read_only: "read_only_disk"}


def files_in(workspace):
    """The user's files: neither the ballast, nor our scratch folder, nor git's or Python's own."""
    return {
        path.relative_to(workspace): path.is_file() and path.read_bytes()
        for path in workspace.rglob("*")
        if not path.relative_to(workspace).parts[0].startswith((".ballast-", ".toolrig", ".git", "__pycache__"))
    }


def assert_sound(state):
    if (state / "state.db").exists():
        with closing(sqlite3.connect(state / "state.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("fault", CODES)
def test_changes_fail_whole_in_such_a_workspace_and_work_again_after(workspace, state, rig, fault):
    for name in ("a.txt", "b.txt"):
        rig.data("file_write", path=name, content=OLD)
    changes = [
        ("file_write", {"path": "new/deep.txt", "content": NEW}),
        ("file_edit", {"path": "a.txt", "edits": [{"old": OLD, "new": NEW}]}),
        ("file_patch", {"patch": PATCH}),
        ("file_write", {"path": "a.txt", "content": NEW * 2}),
    ]
    before = files_in(workspace)
    with fault(workspace):
        for tool, arguments in changes:
            assert os.strerror(errno.EROFS if fault is read_only else errno.ENOSPC) in (
                rig.fails(CODES[fault], tool, **arguments).message
            )
            assert files_in(workspace) == before
        assert rig.data("file_read", path="a.txt")["content"] == OLD
        assert rig.data("run_shell", command="seq 100000")["stdout"].endswith("\n100000\n")
    for tool, arguments in changes:
        rig.data(tool, **arguments)
    for _ in changes:
        rig.data("file_undo")
    assert files_in(workspace) == before


@pytest.mark.parametrize("fault", CODES)
def test_code_runs_in_such_a_workspace(workspace, state, rig, fault):
    (workspace / "prices.py").write_text("TEA = 3\n")
    code = "import prices\nprint('é', prices.TEA)\nraise KeyError"
    with fault(workspace):
        for persist in (False, True):
            outcome = rig.call("run_python", code=code, persist_on_timeout=persist)
            assert outcome.ok and "standard input" in outcome.message, outcome.message
            assert outcome.data["stdout"].startswith("é 3\n") and "script_path" not in outcome.data
            assert "line 3" in outcome.data["stdout" if persist else "stderr"]


def test_a_full_state_folder_keeps_what_it_had_and_works_again_after(workspace, state, rig):
    (workspace / "a.txt").write_text(OLD)
    task = rig.data("session_manage", action="start", objective="Keep me")["session_id"]
    with full(state):
        refusal = rig.fails("disk_full", "session_manage", action="report", session_id=task, summary="x" * 4_000)
        assert "state" in refusal.message
        rig.fails("disk_full", "job_start", command="touch started")
        rig.fails("disk_full", "file_write", path="a.txt", content=NEW)
        for _ in range(30):
            assert rig.data("file_read", path="a.txt")["content"] == OLD
    assert rig.data("session_manage", action="get", session_id=task)["objective"] == "Keep me"
    rig.data("file_write", path="a.txt", content=NEW)
    assert rig.data("audit_tail", lines=1)["entries"][0]["tool"] == "file_write"
    assert not (workspace / "started").exists()
    assert_sound(state)


@pytest.mark.parametrize("fault", [full, out_of_inodes])
def test_such_a_state_folder_stops_no_command_and_its_result_says_what_is_lost(workspace, state, rig, fault):
    (workspace / "a.txt").write_text(OLD)
    kept = rig.data("run_shell", command="echo two > a.txt")["change_id"]
    with fault(state):
        outcome = rig.call("run_shell", command="seq 100000 > large; echo ran")
    assert outcome.data["stdout"] == "ran\n"
    assert "not recorded" in outcome.message or "No copy is kept of large" in outcome.message
    rig.data("file_undo", change_id=kept)
    assert (workspace / "a.txt").read_text() == OLD


def test_with_a_full_state_folder_memory_says_what_its_file_holds(workspace, state, rig):
    rig.data("write_memory", text="First note.")
    file = workspace / ".toolrig/MEMORY.md"
    with full(state):
        written = rig.call("write_memory", text="Second note.")
        assert written.ok == ("Second note." in file.read_text())
        forgotten = rig.call("forget_memory", query="First")
        assert forgotten.ok == ("First note." not in file.read_text())
    assert len(rig.data("read_memory")["memories"]) == file.read_text().count(" note.")


@pytest.mark.parametrize("fault", [out_of_inodes, read_only])
def test_a_state_folder_that_cannot_be_made_is_named_without_a_traceback(workspace, state, fault):
    command = [*TOOLRIG, "serve", "--workspace", workspace, "--state-dir", state / "new"]
    with fault(state):
        server = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert server.returncode == 1
    assert f"Cannot create the state folder {state / 'new'}" in server.stderr
    assert "Traceback" not in server.stderr


def plain_example(tool):
    """One that succeeds, and needs no browser, desktop or site."""
    known = contract_of(tool)["examples"]
    return next((one for one in known if one["error"] is None and "fixture" not in one["given"]), None)


@pytest.mark.parametrize("tool", list(filter(plain_example, TOOLS)), ids=lambda tool: tool.spec.name)
def test_every_tool_works_or_fails_with_a_code_and_no_damage(tool, workspace, state, tmp_path, request, crashes):
    example = plain_example(tool)
    values = examples.prepare(example, workspace, request)

    # A twin on healthy disks shows what a success must have done to the files.
    healthy = tmp_path / "healthy"
    healthy.mkdir()
    twin_values = examples.prepare(example, healthy, request)
    options = {"profile": profile_of(tool), "mode": "auto"}
    twin_stack = ExitStack()
    request.addfinalizer(twin_stack.close)
    twin = twin_stack.enter_context(in_process(healthy, state_dir=tmp_path / "healthy-state", **options))
    twin_arguments = examples.arguments_of(example, twin_values, lambda name, given: twin.call(name, **given))

    def attempt(session):
        outcome = session.call(tool.spec.name, **arguments)
        if outcome.ok:
            twin.call(tool.spec.name, **twin_arguments)
        assert files_in(workspace) == files_in(healthy), outcome.message

    with in_process(workspace, **options) as session:
        arguments = examples.arguments_of(example, values, lambda name, given: session.call(name, **given))
        for fault, disk in [(out_of_inodes, state), (full, state), *((fault, workspace) for fault in CODES)]:
            with fault(disk):
                attempt(session)
    # A disk with files open for writing cannot turn read-only, so this is a later start.
    with read_only(state):
        if (state / "state.db").exists():
            with pytest.raises(ToolrigError, match="its disk is read-only"), in_process(workspace):
                pass
        else:
            with in_process(workspace, **options) as session:
                attempt(session)
    assert_sound(state)
    if crashes():
        pytest.fail("\n".join(crashes()), pytrace=False)

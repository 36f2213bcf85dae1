"""What the history has no copy of is not destroyed by a restore, an undo or a redo."""

import pytest

from tests.checkpoints.trees import exact
from toolrig.base.errors import ToolError
from toolrig.engines.checkpoints.contents import Contents
from toolrig.engines.checkpoints.history import History
from toolrig_handlers.files import undo

PROJECT = (
    "printf '*.log\\nbuild/\\n' > .gitignore; mkdir -p a/build; echo s > a/s; echo l > a/x.log; echo o > a/build/o"
)


def contents(workspace):
    return sorted(content for _, content in exact(workspace).values() if content)


@pytest.mark.parametrize("command", ["mv big renamed", "rm small; mkdir small; mv big small/big.log"])
def test_force_is_refused_if_the_trash_cannot_hold_the_only_copy(make_rig, workspace, person, command):
    rig = make_rig(checkpoint_max_file_bytes=100, trash_max_bytes=1000)
    person("seq 1000 > big; echo s > small; echo '*.log' > .gitignore")
    change_id = rig.data("run_shell", command=command)["change_id"]
    before = exact(workspace)
    refusal = rig.fails("not_undoable", "checkpoint", action="restore", change_id=change_id, force=True)
    assert "lost for good" in refusal.message and exact(workspace) == before


def test_force_says_what_only_the_trash_has(make_rig, workspace):
    rig = make_rig(checkpoint_max_file_bytes=100)
    change_id = rig.data("run_shell", command="seq 1000 > big")["change_id"]
    before = exact(workspace)
    forced = rig.call("checkpoint", action="restore", change_id=change_id, force=True)
    assert "big has no copy" in forced.message and exact(workspace) == {}
    rig.data("file_undo", change_id=forced.data["change_id"])
    assert exact(workspace) == before


@pytest.mark.parametrize("force", [False, True])
def test_a_restore_keeps_the_ignored_files_of_a_moved_folder(rig, workspace, person, task, force):
    person(f"{PROJECT}; git init -q a/nested")
    before = contents(workspace)
    rig.data("file_move", source_path="a", destination_path="b", logical_session_id=task)
    skipped = rig.data("checkpoint", action="restore", session_id=task, force=force)["skipped"]
    assert {"b/build", "b/x.log", "b/nested/.git"} <= {each["path"] for each in skipped}
    assert contents(workspace) == before and (workspace / "a/s").exists() and (workspace / "b/nested/.git").is_dir()


def test_a_move_is_redone_with_its_ignored_files(rig, workspace, person):
    person(PROJECT)
    first = exact(workspace)
    rig.data("file_move", source_path="a", destination_path="new/b")
    moved = exact(workspace)
    for _ in range(2):
        assert rig.call("file_undo").message == "Undid file_move." and exact(workspace) == first
        rig.data("file_undo", action="redo")
        assert exact(workspace) == moved
    rig.fails("not_undoable", "file_undo", action="redo")


def test_a_redone_deletion_leaves_ignored_files_and_names_them(rig, workspace, person):
    person(PROJECT)
    first = exact(workspace)
    rig.data("file_delete", path="a", recursive=True)
    rig.data("file_undo")
    assert "a/build, a/x.log" in rig.call("file_undo", action="redo").message
    assert sorted(exact(workspace)) == [".gitignore", "a", "a/build", "a/build/o", "a/x.log"]
    rig.data("file_undo")
    assert exact(workspace) == first


def test_an_undo_says_what_no_redo_brings_back(make_rig):
    rig = make_rig(checkpoint_max_file_bytes=100)
    rig.data("file_write", path="big", content="x" * 200)
    assert "would not bring back big" in rig.call("file_undo").message


@pytest.mark.parametrize("meanwhile", ["echo theirs > new/made", "echo theirs > new/other.log"])
def test_what_is_saved_after_an_undo_was_planned_stays(rig, workspace, person, monkeypatch, meanwhile):
    person("echo '*.log' > .gitignore")
    change_id = rig.data("run_shell", command="mkdir new; echo m > new/made")["change_id"]
    restore = undo.restore

    async def late(*arguments, **options):
        person(meanwhile)
        await restore(*arguments, **options)

    monkeypatch.setattr(undo, "restore", late)
    rig.fails("stale_file", "file_undo", change_id=change_id)
    assert b"theirs\n" in contents(workspace) and (workspace / "new/made").exists()


def test_an_undo_that_the_history_cannot_record_stays_in_the_trash(rig, workspace, monkeypatch):
    change_id = rig.data("run_shell", command="echo m > made")["change_id"]

    def full(*_):
        raise ToolError("disk_full", "The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(History, "record", full)
        assert "could not record" in rig.call("file_undo", change_id=change_id).message
    rig.data("file_undo")
    assert (workspace / "made").read_text() == "m\n"


def test_a_moved_folder_is_not_read_again_but_for_what_changed(rig, workspace, person, monkeypatch):
    monkeypatch.setattr("toolrig.engines.checkpoints.walking._TICK_NS", 0)
    person("mkdir a; for n in 1 2 3; do echo $n > a/$n; done")
    rig.data("checkpoint", action="create")
    keep, read = Contents.keep, []
    monkeypatch.setattr(Contents, "keep", lambda *arguments: read.append(1) or keep(*arguments))
    rig.data("run_shell", command="mv a b; touch -r b/1 t; echo 9 > b/1; touch -r t b/1; rm t")
    assert len(read) == 1
    moved = exact(workspace)
    rig.data("file_undo", change_id=rig.data("run_shell", command="rm -r b")["change_id"])
    assert exact(workspace) == moved

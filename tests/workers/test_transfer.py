import json
import os
import threading

import mcp_types as types
import psutil
import pytest

from tests.support.workers import Worker
from tests.workers.trees import begin, copy, digest, ending, plant, snapshot
from toolrig import ToolError
from toolrig.base.platforms import system
from toolrig.remote.transfer import manifest
from toolrig.remote.transfer.ends import End
from toolrig.remote.transfer.pump import CHUNK_BYTES, Pace
from toolrig.testing import require_program
from toolrig.testing.servers import TOOLRIG

OLD = 946_684_800_123_456_789


def test_a_file_goes_to_between_and_from_workers(controller, enlist, workspace):
    lab, gpu = enlist(controller), enlist(controller, "gpu")
    source = plant(workspace, {"a.bin": os.urandom(2_500_000)}) / "a.bin"
    source.chmod(0o750)
    started = begin(controller, "a.bin", "lab:new/folder/b.bin", chunk_size=1_000_000)
    assert (started.data["kind"], started.data["status"]) == ("managed", "running")
    job = ending(controller, started)
    assert job["progress"] == {
        "phase": "completed",
        "bytes_transferred": 2_500_000,
        "total_bytes": 2_500_000,
        "chunks": 3,
    }
    assert (
        job["result"].items()
        >= {
            "type": "file",
            "source": {"machine": "controller", "path": "a.bin"},
            "destination": {"machine": "lab", "path": "new/folder/b.bin"},
            "bytes": 2_500_000,
            "sha256": digest(source),
            "chunks": 3,
            "chunk_size": 1_000_000,
        }.items()
    )
    copy(controller, "lab:new/folder/b.bin", "gpu:c.bin")
    copy(controller, "gpu:c.bin", "gpu:d.bin")
    copy(controller, "gpu:d.bin", "controller:e.bin")
    assert snapshot(workspace / "e.bin") == snapshot(source)
    assert [sorted(os.listdir(top)) for top in (workspace, lab.workspace, gpu.workspace)] == [
        ["a.bin", "e.bin"],
        ["new"],
        ["c.bin", "d.bin"],
    ]


def test_a_tree_arrives_as_the_same_tree(controller, lab, workspace):
    odd = os.fsdecode(b"caf\xe9 \n\\ $x")
    tree = plant(workspace / "tree", {"run.sh": b"#!/bin/sh\n", "empty": b"", "locked/in": b"x", odd: b"odd", "z": b""})
    plant(tree, {f"many/{number}": os.urandom(number * 50) for number in range(200)})
    (tree / "hollow").mkdir()
    for name, target in (("link", "run.sh"), ("dangling", "nowhere"), ("out", workspace.parent), ("loop", ".")):
        (tree / name).symlink_to(target)
    (tree / "run.sh").chmod(0o755)
    for path in (tree / "run.sh", tree / "link", tree / "hollow", tree):
        os.utime(path, ns=(OLD, OLD), follow_symlinks=False)
    for folder in (tree / "locked", tree):
        folder.chmod(0o555)
    result = copy(controller, "tree", "lab:there")
    assert (result["type"], result["entries"], result["skipped"]) == ("dir", len(snapshot(tree)) - 1, [])
    assert copy(controller, "lab:there", "back")["archive_sha256"] == result["archive_sha256"]
    assert snapshot(tree) == snapshot(lab.workspace / "there") == snapshot(workspace / "back")
    for name in ("empty", "hollow"):
        copy(controller, f"tree/{name}", f"lab:{name}")
        assert snapshot(lab.workspace / name) == snapshot(tree / name)


def test_overwrite_replaces_whole_and_only_when_asked(controller, lab, workspace):
    plant(workspace, {"file": b"new", "tree/new": b"new"})
    plant(lab.workspace, {"file": b"old", "tree/old": b"old"})
    before = snapshot(lab.workspace)
    assert begin(controller, "file", "lab:file").code == "already_exists"
    assert begin(controller, "tree", "lab:tree").code == "already_exists"
    assert begin(controller, "file", "lab:tree", overwrite=True).code == "not_a_file"
    assert begin(controller, "tree", "lab:file", overwrite=True).code == "not_a_directory"
    assert snapshot(lab.workspace) == before
    for name in ("file", "tree"):
        copy(controller, name, f"lab:{name}", overwrite=True)
        assert snapshot(lab.workspace / name) == snapshot(workspace / name)
    assert sorted(os.listdir(lab.workspace)) == ["file", "tree"]


def test_a_disk_without_atomic_renames_gives_the_same(controller, lab, workspace, monkeypatch):
    monkeypatch.setattr(system, "careful_rename", None)
    plant(lab.workspace, {"tree/new": b"new"})
    plant(workspace, {"tree/old": b"old"})
    copy(controller, "lab:tree", "tree", overwrite=True)
    copy(controller, "lab:tree", "fresh")
    assert snapshot(workspace / "tree") == snapshot(workspace / "fresh") == snapshot(lab.workspace / "tree")
    assert sorted(os.listdir(workspace)) == ["fresh", "tree"]


def test_a_bad_request_fails_the_call_and_starts_no_job(controller, lab, workspace):
    plant(workspace, {"file": b"x", ".env": b"KEY=1", "tree/a": b"x"})
    plant(lab.workspace, {"plain": b"x", "app/.env": b"KEY=2"})
    (lab.workspace / "out").symlink_to(lab.folder)
    os.mkfifo(workspace / "pipe")
    for source, destination, code in [
        ("missing", "lab:a", "not_found"),
        ("lab:missing", "a", "not_found"),
        ("file", "a", "invalid_argument"),
        ("file", "nobody:a", "unknown_machine"),
        ("pipe", "lab:a", "not_a_file"),
        (".env", "lab:a", "denied_path"),
        ("lab:../log", "a", "outside_workspace"),
        ("file", "lab:../a", "outside_workspace"),
        ("file", "lab:out/a", "outside_workspace"),
        ("file", "lab:plain/a", "not_a_directory"),
        ("file", "lab:.git/hooks/pre-commit", "denied_path"),
        ("tree", "lab:.", "invalid_argument"),
        ("tree", "lab:app", "denied_path"),
    ]:
        assert begin(controller, source, destination, overwrite=True).code == code, (source, destination)
    assert controller.data("job_list")["total"] == 0


def test_what_tools_may_not_touch_is_left_out_and_named(controller, enlist, workspace):
    lab = enlist(controller, env={"TOOLRIG_DENIED_PATHS": "vault/"})
    names = ["a", ".env", ".git/HEAD", ".git/config", ".git/hooks/pre-commit", "vault/key", "z"]
    tree = plant(workspace / "tree", {name: name.encode() for name in names})
    os.mkfifo(tree / "pipe")
    result = copy(controller, "tree", "lab:tree")
    assert sorted(result["skipped"]) == [".env", ".git/config", ".git/hooks", "pipe", "vault"]
    arrived = lab.workspace / "tree"
    assert sorted(snapshot(arrived)) == [".", ".git", ".git/HEAD", "a", "z"]
    assert (arrived / "z").read_text() == "z"


def test_the_workers_mode_governs_its_end(server, controller, enlist, workspace):
    museum, careful = enlist(controller, "museum", "--mode", "readonly"), enlist(controller, "careful", "--mode", "ask")
    plant(museum.workspace, {"exhibit": b"x"})
    copy(controller, "museum:exhibit", "copy")
    assert begin(controller, "copy", "museum:copy").code == "mode_refused"
    assert begin(controller, "copy", "careful:copy").code == "nobody_to_ask"

    async def accept(context, form):
        return types.ElicitResult(action="accept", content={})

    started = begin(server.connect(elicitation_callback=accept), "copy", "careful:copy")
    assert ending(controller, started)["status"] == "succeeded"
    # One approval covers one transfer.
    (careful.workspace / "copy").unlink()
    retried = ending(controller, controller.call("job_retry", job_id=started.data["job_id"]))
    assert "needs a person's answer" in retried["error"]
    assert os.listdir(careful.workspace) == []


def test_a_slow_disk_holds_back_the_source_and_not_other_calls(server, controller, enlist, make_cable, monkeypatch):
    cable, blocked, unblocked, write = make_cable(server), threading.Event(), threading.Event(), End._write

    def slow_write(end, *chunk):
        blocked.set()
        unblocked.wait(120)
        return write(end, *chunk)

    monkeypatch.setattr(End, "_write", slow_write)
    plant(enlist(controller, through=cable).workspace, {"file": bytes(5_000_000)})
    started = begin(controller, "lab:file", "file")
    assert blocked.wait(120)
    assert controller.data("run_shell", machine="lab", command="echo meanwhile")["stdout"] == "meanwhile\n"
    assert controller.data("remote_manage", action="reset", machine="lab")["cancelled_jobs"] == 0
    assert controller.data("remote_manage", action="list")["machines"][0]["transfer_queue_depth"] == 1
    assert cable.carried < 200_000
    unblocked.set()
    assert ending(controller, started)["status"] == "succeeded"
    assert cable.carried < 5_000_000 * 1.05


def test_a_full_disk_is_a_clear_error_that_leaves_nothing(controller, workspace, tmp_path):
    small = tmp_path / "small" / "workspace"
    on_a_small_disk = [require_program("bwrap"), "--dev-bind", "/", "/", "--die-with-parent"]
    on_a_small_disk += ["--size", "400000", "--tmpfs", small]

    def start(arguments, environment, folder, log):
        with log.open("ab") as sink:
            process = psutil.Popen([*on_a_small_disk, *TOOLRIG, *arguments], env=environment, stderr=sink)
        threading.Thread(target=process.wait, daemon=True).start()
        return process

    # The file is seen not to fit. The tree's bytes would, but not the blocks that its files take.
    plant(workspace, {"big": bytes(1_000_000), "fits": bytes(300_000), **{f"tree/{n}": b"x" for n in range(200)}})
    invite, worker = controller.data("remote_manage", action="invite", name="lab"), Worker(start, small.parent)
    try:
        worker.join(invite["join_url"], invite["code"])
        for name, cause in (("big", "needs 1000000 more bytes"), ("tree", "No space left on device")):
            job = ending(controller, begin(controller, name, f"lab:new/{name}"))
            assert job["status"] == "failed"
            assert cause in job["error"]
            assert job["error"].startswith(f"On worker `lab`: new/{name}")
            assert controller.data("run_shell", machine="lab", command="ls -A")["stdout"] == ""
        copy(controller, "fits", "lab:fits")
    finally:
        worker.stop()


@pytest.mark.parametrize(
    "path", ["../x", "/x", "a/../../x", "..", ".", "link/x", "file/x", "absent/x", "file", "a//x", "x\0"]
)
def test_a_list_of_entries_cannot_lead_out_of_the_destination(path):
    rows = [
        ["", "dir", 0o755, 0],
        ["a", "dir", 0o755, 0],
        ["link", "link", 0o777, 0, 0, ".."],
        ["file", "file", 0o644, 0],
    ]
    assert len(manifest.decode(json.dumps(rows).encode())) == 4
    with pytest.raises(ToolError, match="cannot be placed"):
        manifest.decode(json.dumps([*rows, [path, "file", 0o644, 0]]).encode())


@pytest.mark.parametrize(("bytes_per_s", "round_trip_s"), [(200_000, 0.1), (10_000_000, 0.03), (1_000_000_000, 0.001)])
def test_the_pace_fills_a_link_without_building_a_queue_in_it(bytes_per_s, round_trip_s):
    pace = Pace(None)
    for _ in range(2_000):
        pace.answered(pace.chunk_size, max(round_trip_s, pace.window / bytes_per_s))
        assert pace.chunk_size <= CHUNK_BYTES
    assert round_trip_s <= pace.window / bytes_per_s < round_trip_s + 0.5


def test_the_pace_keeps_its_chunks_through_pauses_and_shrinks_them_for_a_queue():
    pace = Pace(None)
    for seconds in [0.001] * 100 + [0.001, *[0.3] * 4] * 50:
        pace.answered(pace.chunk_size, seconds)
    assert (pace.chunk_size, pace.window) == (CHUNK_BYTES, 4 * CHUNK_BYTES)
    for _ in range(50):
        pace.answered(pace.chunk_size, 0.3)
    assert pace.window < CHUNK_BYTES / 10

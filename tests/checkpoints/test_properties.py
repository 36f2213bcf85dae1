"""Random work on random trees is restored exactly, however the changes are found and whenever the server dies."""

import errno
import json
import os
import random
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checkpoints.trees import exact
from toolrig.testing import in_process

SEEDS = range(int(os.environ.get("CHECKPOINT_SEEDS", "3")))
NAMES = ["a", "b", "c d", "é", ".env", "d0", "d.x"]
# Modes that leave the owner all rights, so that the same commands work for any user.
MODES = ["700", "755", "775", "2750", "1777"]


def some_path(chance, root, *, existing):
    tree = exact(root)
    if existing and tree:
        return chance.choice(sorted(tree))
    folders = ["", *sorted(path for path, (mode, _) in tree.items() if mode.startswith("d"))]
    return os.path.join(chance.choice(folders), chance.choice(NAMES))


def some_command(chance, root):
    """Many of these fail, wholly or in part. No link leads out of the tree."""
    old, new = (shlex.quote("./" + some_path(chance, root, existing=flag)) for flag in (True, False))
    text = chance.randrange(1_000)
    return chance.choice(
        [
            f"echo {text} > {new}",
            f"echo {text} > {new}",
            f"echo {text} >> {old}",
            f"sed -i s/[0-9]/x/ {old}",
            f"mkdir -p {new}/a/b && echo {text} > {new}/a/b/c",
            f"mkdir {new}",
            f"rm -rf {old}",
            f"mv -T {old} {new}",
            f"cp -aT {old} {new}",
            f"chmod {chance.choice(MODES)} {old}",
            f"ln -sfT {chance.choice(['a', 'b', 'nowhere'])} {new}",
            f"ln -fT {old} {new}",
            f"rm -rf {old}; echo {text} > {old}",
            f"rm -rf {old}; mkdir {old}",
            f"touch -r {old} stamp; echo {text} > {old}; touch -r stamp {old}; rm stamp",
            f"truncate -s 300000 {new}",
            "rm -rf .toolrig",
        ]
    )


def some_call(chance, root):
    old, new = (some_path(chance, root, existing=flag) for flag in (True, False))
    if chance.random() < 0.6:
        commands = (some_command(chance, root) for _ in range(chance.randint(1, 3)))
        return "run_shell", {"command": "; ".join(commands)}
    return chance.choice(
        [
            ("file_write", {"path": f"{new}/deep/er", "content": "new"}),
            ("file_write", {"path": old, "content": str(chance.random())}),
            ("file_move", {"source_path": old, "destination_path": new, "overwrite": True}),
            ("file_delete", {"path": old, "recursive": True}),
            ("file_undo", {}),
            ("file_undo", {"action": "redo"}),
        ]
    )


def plant(chance, root, size):
    for _ in range(size):
        subprocess.run(some_command(chance, root), shell=True, cwd=root, capture_output=True, check=False)


@pytest.fixture(params=["notified", "unavailable", "lost", "out of watches"])
def options(request, monkeypatch):
    """Lost notifications and the limit on watches are simulated, as the system reports them."""
    if sys.platform == "linux":
        from inotify_simple import Event, INotify, flags

        read, add_watch, chance = INotify.read, INotify.add_watch, random.Random(1)

        def overflowing(self, **arguments):
            events = read(self, **arguments)
            return [Event(-1, flags.Q_OVERFLOW, 0, "")] if events and chance.random() < 0.5 else events

        def refusing(self, path, mask):
            if chance.random() < 0.05:
                raise OSError(errno.ENOSPC, "No space left on device")
            return add_watch(self, path, mask)

        if request.param == "lost":
            monkeypatch.setattr(INotify, "read", overflowing)
        if request.param == "out of watches":
            monkeypatch.setattr(INotify, "add_watch", refusing)
    return {"checkpoint_notifications": request.param != "unavailable"}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_earlier_point_comes_back_exactly(make_rig, workspace, options, seed, request):
    chance = random.Random(f"{seed} {request.node.name}")
    plant(chance, workspace, 12)
    rig, points, log = make_rig(**options), {}, []
    for _ in range(6):
        points[rig.data("checkpoint", action="create")["checkpoint_id"]] = exact(workspace)
        for _ in range(chance.randint(2, 8)):
            tool, arguments = some_call(chance, workspace)
            log.append((tool, arguments, rig.call(tool, **arguments).code))
        point, before = chance.choice(sorted(points, key=list(points).index)), exact(workspace)
        restored = rig.data("checkpoint", action="restore", checkpoint_id=point)
        assert exact(workspace) == points[point], log
        if "change_id" in restored and chance.random() < 0.6:
            rig.data("file_undo", change_id=restored["change_id"])
            assert exact(workspace) == before, log
    assert not any(step.get("outside") for step in rig.data("checkpoint", action="list")["changes"]), log


def test_a_real_overflow_of_notifications_loses_nothing(rig, person):
    person("touch a b; mkdir d; echo one > d/late")
    limit = Path("/proc/sys/fs/inotify/max_queued_events")
    rounds = min(int(limit.read_text()), 100_000) // 2 if limit.exists() else 1
    command = f"for n in $(seq {rounds}); do : >> a; : >> b; done; : >> a; echo two > d/late"
    assert rig.data("run_shell", command=command, timeout_s=120)["changed"] == [
        {"path": "d/late", "action": "modified"}
    ]


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_a_killed_restore_leaves_the_tree_before_or_after_it(workspace, seed):
    chance = random.Random(seed)
    plant(chance, workspace, 25)
    first = exact(workspace)
    with in_process(workspace) as rig:
        point = rig.data("checkpoint", action="create")["checkpoint_id"]
        while len(exact(workspace).items() ^ first.items()) < 12:
            rig.data("run_shell", command=some_command(chance, workspace))
    last, half_done, count = exact(workspace), 0, 0
    command = [sys.executable, Path(__file__).parents[1] / "files/dying_server.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        while exact(workspace) != first:
            count += chance.randint(1, 5)
            call = [str(workspace), "checkpoint", {"action": "restore", "checkpoint_id": point}, count]
            print(json.dumps(call), file=server.stdin, flush=True)
            assert int(server.stdout.readline()) in (0, -signal.SIGKILL)
            half_done += exact(workspace) not in (first, last)
            with in_process(workspace) as rig:
                rig.data("checkpoint", action="list")
            assert exact(workspace) in (first, last), f"killed at write {count}"
    assert half_done > 2

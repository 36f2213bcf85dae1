"""One real server over stdio, on whatever system this is. Commands are Python scripts, so any shell can run them."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from toolrig.base.platforms import system
from toolrig.testing.servers import TOOLRIG, over_stdio

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")

# It leaves an orphan, notes the orphan's pid, and waits.
FAMILY = """
import os, subprocess, sys, time
if len(sys.argv) == 1:
    subprocess.run([sys.executable, __file__, "parent"])
    print("started", flush=True)
    time.sleep(600)
else:
    # Windows' Python does not start without SYSTEMROOT. macOS would miss one that left its session too.
    bare = {"SYSTEMROOT": os.environ.get("SYSTEMROOT", ""), "PATH": os.environ["PATH"]}
    orphan = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], env=bare)
    with open("orphan", "w") as file:
        file.write(str(orphan.pid))
"""


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    chosen = {
        "TOOLRIG_CONFIG_DIR": str(home / "config"),
        "TOOLRIG_STATE_DIR": str(home / "a workspace" / "state"),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }
    if shell := os.environ.get("PORTABLE_TESTS_SHELL"):
        chosen["TOOLRIG_SHELL"] = shell
    return chosen


@pytest.fixture(scope="module")
def root(variables):
    folder = Path(variables["TOOLRIG_STATE_DIR"]).parent
    folder.mkdir()
    (folder / "family.py").write_text(FAMILY)
    return folder


@pytest.fixture(scope="module")
def server(root, variables):
    with over_stdio(root, env=variables) as session:
        yield session


def orphan_has_ended(root):
    pid = int((root / "orphan").read_text())
    (root / "orphan").unlink()
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_edit_keeps_the_other_bytes_and_is_undone(server, root):
    before = "one\r\ncafé 中\r\n".encode()
    (root / "edited.txt").write_bytes(before)
    assert "café 中" in server.data("file_read", path="edited.txt")["content"]
    server.data("file_edit", path="edited.txt", edits=[{"old": "one", "new": "two"}])
    assert (root / "edited.txt").read_bytes() == before.replace(b"one", b"two")
    server.data("file_undo")
    assert (root / "edited.txt").read_bytes() == before


def test_files_are_written_found_and_deleted(server, root):
    server.data("file_write", path="deep/er/found.txt", content="a needle\n")
    assert (root / "deep/er/found.txt").read_bytes() == b"a needle\n"
    assert "deep/er/found.txt" in str(server.data("file_grep", query="a needle"))
    assert "deep/er/found.txt" in str(server.data("file_glob", pattern="**/found.*"))
    server.fails("not_a_file", "file_read", path="deep")
    server.data("file_delete", path="deep", recursive=True)
    assert not (root / "deep").exists()
    server.data("file_undo")
    assert (root / "deep/er/found.txt").read_bytes() == b"a needle\n"


def test_what_a_command_changed_is_restored(server, root):
    (root / "kept.txt").write_bytes(b"before\r\n")
    (root / "spoil.py").write_text("open('kept.txt', 'w').write('AFTER!!!'); open('litter.txt', 'w').close()")
    point = server.data("checkpoint", action="create")["checkpoint_id"]
    server.data("run_shell", command="python spoil.py")
    assert (root / "kept.txt").read_bytes() == b"AFTER!!!"
    server.data("checkpoint", action="restore", checkpoint_id=point)
    assert (root / "kept.txt").read_bytes() == b"before\r\n"
    assert not (root / "litter.txt").exists()


def test_a_command_gets_its_quoted_words_and_gives_utf8(server, root):
    (root / "say.py").write_text("import sys; print(sys.argv[1]); print(sys.stdin.read(), file=sys.stderr)")
    done = server.data("run_shell", command='python say.py "é 中 & b"', stdin="ü")
    assert (done["stdout"].strip(), done["stderr"].strip(), done["exit_code"]) == ("é 中 & b", "ü", 0)
    assert server.data("run_shell", command="echo é中")["stdout"].strip() == "é中"
    assert server.data("run_shell", command="exit 3")["exit_code"] == 3
    assert server.data("run_python", code="print('中')")["stdout"].strip() == "中"
    probe = server.data("environment_get")["probe"]
    assert probe["ok"], probe


def test_a_time_out_ends_an_orphan_with_a_cleared_environment(server, root):
    # A slow machine may need longer to start the family.
    for limit in (3, 20, 60):
        server.fails("timeout", "run_shell", command="python family.py", timeout_s=limit)
        if (root / "orphan").exists() and (root / "orphan").read_text():
            break
    assert orphan_has_ended(root)


def test_a_job_gives_its_output_and_exit_code(server):
    job = server.data("job_start", command="echo done", wait_s=120)
    assert (job["status"], job["exit_code"], job["output"].strip()) == ("succeeded", 0, "done")
    assert server.data("job_start", command="exit 4", wait_s=120)["exit_code"] == 4


def test_a_job_outlives_its_server_and_another_one_stops_its_whole_tree(server, root, variables):
    call = [*TOOLRIG, "call", "job_start", "--json", '{"command": "python family.py"}', "--workspace", str(root)]
    done = subprocess.run(call, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done
    [job] = server.data("job_list", include_finished=False)["jobs"]
    assert server.data("job_tail", job_id=job["job_id"], until="started", wait_s=120)["matched"]
    assert server.data("job_stop", job_id=job["job_id"])["job"]["status"] == "stopped"
    assert orphan_has_ended(root)


def test_no_letter_case_opens_a_closed_path(server, root):
    (root / ".env").write_text("KEY=made-up")
    for path in (".ENV", "id_rſa"):
        server.fails("denied_path", "file_read", path=path)
    server.fails("denied_path", "file_write", path=".GIT/hooKs/pre-commit", content="")
    server.fails("outside_workspace", "file_read", path="../elsewhere")
    server.fails("denied_path", "file_read", path="state/state.db")
    assert server.data("file_glob", pattern="**/*.db")["paths"] == []
    if system.folds_case:
        server.fails("denied_path", "file_read", path="STATE/state.db")
        server.fails("denied_path", "file_write", path=".TOOLRIG/Trash/planted", content="")


@only_on_windows
@pytest.mark.parametrize("path", [".env.", ".env ", ".env::$DATA", "a.txt:hidden", "NUL", "sub/com1.txt", r"\\.\NUL"])
def test_a_name_that_windows_reads_otherwise_is_refused(server, path):
    server.fails("invalid_argument", "file_read", path=path)
    server.fails("invalid_argument", "file_write", path=path, content="")


@only_on_windows
def test_a_short_name_opens_no_closed_file(server, root):
    import win32api

    (root / "production.env").write_text("KEY=made-up")
    short = Path(win32api.GetShortPathName(str(root / "production.env"))).name
    if short == "production.env":
        pytest.skip("this disk makes no short names")
    server.fails("denied_path", "file_read", path=short)
    server.fails("denied_path", "file_delete", path=short)


@only_on_windows
def test_a_junction_leads_nowhere(server, root):
    import _winapi

    (root.parent / "outside").mkdir()
    (root.parent / "outside/far.txt").write_text("out of reach")
    try:
        _winapi.CreateJunction(str(root.parent / "outside"), str(root / "junction"))
    except OSError:
        pytest.skip("Wine 8 makes no junctions")
    server.fails("outside_workspace", "file_read", path="junction/far.txt")
    assert "far.txt" not in str(server.data("file_grep", query="out of reach"))
    assert "far.txt" not in str(server.data("file_glob", pattern="**/far.*"))


@only_on_windows
def test_a_file_that_is_held_open_is_named_and_stays_whole(server, root):
    (root / "held").mkdir()
    file = root / "held/open.txt"
    file.write_bytes(b"before")
    with file.open("rb"):
        for tool, more in {"file_write": {"content": "after", "overwrite": True}, "file_delete": {}}.items():
            message = server.fails("permission_denied", tool, path="held/open.txt", **more).message
            assert "held/open.txt" in message and "Another program may have it open" in message
    assert (file.read_bytes(), os.listdir(file.parent)) == (b"before", ["open.txt"])
    server.data("file_write", path="held/open.txt", content="after", overwrite=True)
    server.data("file_undo")
    assert file.read_bytes() == b"before"


def test_a_printed_command_can_be_pasted(root):
    words = ["a b", "it's", "x&y", "K=v", "C:\\a folder\\", ""]
    (root / "words.py").write_text("import os, sys; print(sys.argv[1:], os.environ['SET'])")
    command = system.quoted([sys.executable, "words.py", *words], {"SET": "c d"})
    done = subprocess.run(command, shell=True, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.stdout.strip() == f"{words} c d"

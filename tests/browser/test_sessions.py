import json
import os
import shutil
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.waiting import wait_for
from toolrig.testing.servers import in_process

LOG_IN = (
    {"action": "fill", "target": "[name=user]", "value": "ada"},
    {"action": "click", "target": "button"},
    {"action": "wait_for_text", "text": "Hello, ada"},
)


def browser_processes(parent=None):
    """Playwright's drivers under a server, and all that they started."""
    drivers = [child for child in psutil.Process(parent).children() if is_running(child)]
    drivers = [child for child in drivers if "run-driver" in child.cmdline()]
    return [process for driver in drivers for process in (driver, *driver.children(recursive=True))]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until_gone(processes):
    assert len(processes) > 2
    wait_for(lambda: not any(map(is_running, processes)), "the browser to end")


def test_a_profile_keeps_a_login_across_a_restart_and_has_one_holder(browse, loopback_site, workspace, tmp_path):
    with in_process(workspace) as first, in_process(workspace) as second:
        holder = browse(first, profile_id="work", url=loopback_site.url + "/login")
        holder.act(*LOG_IN)
        for server in (first, second):
            assert (
                holder.id
                in server.fails("profile_in_use", "browser_session", action="start", profile_id="work").message
            )
        processes = browser_processes()
    wait_until_gone(processes)

    (tmp_path / "state/browser-profiles/work/chromium/SingletonLock").symlink_to("another-host-4194000")
    with in_process(workspace) as restarted:
        again = browse(restarted, profile_id="work", url=loopback_site.url + "/account")
        assert again.snapshot()["text"] == "Hello, ada"


def test_no_browser_outlives_a_killed_server_and_its_profile_is_free(browse, serve, make_rig, loopback_site):
    before = set(psutil.Process().children())
    browse(serve(), profile_id="work", url=loopback_site.url + "/login").act(*LOG_IN)
    (server,) = set(psutil.Process().children()) - before
    processes = browser_processes(server.pid)
    server.kill()
    wait_until_gone(processes)
    assert browse(make_rig(), profile_id="work", url=loopback_site.url + "/account").snapshot()["text"] == "Hello, ada"


def test_a_driver_that_hangs_ends_with_its_session(browse, make_rig):
    browsing = browse(make_rig())
    processes = browser_processes()
    processes[0].suspend()
    try:
        browsing.close()
        wait_until_gone(processes)
    finally:
        with suppress(psutil.NoSuchProcess):
            processes[0].kill()


def test_the_next_server_ends_the_hung_driver_of_a_killed_one(browse, serve, make_rig):
    before = set(psutil.Process().children())
    browse(serve())
    (server,) = set(psutil.Process().children()) - before
    processes = browser_processes(server.pid)
    processes[0].suspend()
    try:
        server.kill()
        wait_for(lambda: not is_running(server))
        make_rig().data("environment_get")
        wait_until_gone(processes)
    finally:
        with suppress(psutil.NoSuchProcess):
            processes[0].kill()


def test_sessions_are_isolated_unless_state_is_saved_and_loaded(browse, make_rig, loopback_site, workspace):
    rig, account = make_rig(browser_max_sessions=2), loopback_site.url + "/account"
    first = browse(rig, url=loopback_site.url + "/login")
    first.act(*LOG_IN)
    assert browse(rig, url=account).snapshot()["text"] == "Hello, stranger"
    rig.fails("limit_reached", "browser_session", action="start")

    (workspace / "notes.txt").write_text("mine")
    for code, path in (("outside_workspace", "../state.json"), ("already_exists", "notes.txt")):
        rig.fails(code, "browser_session", action="close", session_id=first.id, save_storage_state_path=path)
    assert (workspace / "notes.txt").read_text() == "mine"
    assert first.close(save_storage_state_path="auth/state.json")["storage_state_path"] == "auth/state.json"
    saved = workspace / "auth/state.json"
    assert saved.stat().st_mode & 0o777 == 0o600

    saved.write_text(saved.read_text(), encoding="utf-16")
    loaded = browse(rig, url=account, storage_state_path="auth/state.json", save_storage_state_path="auth/state.json")
    assert loaded.snapshot()["text"] == "Hello, ada"
    processes = browser_processes()
    assert rig.data("browser_session", action="cleanup") == {"closed": 2}
    wait_until_gone(processes)
    assert json.loads(saved.read_text())["cookies"][0]["value"] == "ada"
    assert rig.data("browser_session", action="list") == {"sessions": [], "cleanup_pending": []}


def test_no_diff_of_the_history_shows_a_saved_login(browse, make_rig, loopback_site, workspace):
    rig = make_rig()
    mark = rig.data("checkpoint", action="create")["checkpoint_id"]
    session = browse(rig, url=loopback_site.url + "/login")
    session.act(*LOG_IN)
    session.close(save_storage_state_path="state.json")
    assert '"ada"' in (workspace / "state.json").read_text()
    (workspace / "recipes.json").write_text('{"cookies": ["ginger"]}')
    copied = rig.data("run_shell", command="tr -d ' \\n' < state.json > copy.txt")["change_id"]

    files = {file["path"]: file for file in rig.data("checkpoint", action="diff", checkpoint_id=mark)["files"]}
    assert "ginger" in files["recipes.json"]["diff"]
    for path in ("state.json", "copy.txt"):
        assert files[path]["diff"] == "" and "not shown" in files[path]["note"]
    assert '"ada' not in json.dumps(rig.data("file_undo", change_id=copied))


@pytest.mark.parametrize("victim", ["driver", "browser"])
def test_a_crash_is_reported_and_the_next_start_works(victim, browse, make_rig):
    rig = make_rig()
    crashing = browse(rig, profile_id="work")
    processes = browser_processes()
    (processes[0] if victim == "driver" else processes[0].children()[0]).kill()
    wait_for(lambda: rig.data("browser_session", action="list")["sessions"][0].get("crashed"))
    rig.fails("browser_crashed", "browser_snapshot", session_id=crashing.id)
    wait_until_gone(processes)
    assert browse(rig, profile_id="work").snapshot()["url"] == "about:blank"


def test_a_page_that_hangs_or_crashes_can_be_replaced(browse, make_rig, loopback_site):
    browsing = browse(make_rig())
    browsing.go(loopback_site.add("/spin", "<button onclick='for (;;);'>Spin</button>"))
    browsing.fails("timeout", *[{"action": "click", "target": "button"}] * 50, timeout_ms=1000)
    renderers = {}
    for process in browser_processes():
        with suppress(psutil.NoSuchProcess):
            if "--type=renderer" in " ".join(process.cmdline()):
                renderers[process] = process.cpu_times().user
    # Only the one that spins. Chromium keeps a spare for its next page.
    max(renderers, key=renderers.get).kill()
    browsing.rig.fails("browser_crashed", "browser_snapshot", session_id=browsing.id)
    replaced = browsing.act({"action": "close_page"}, {"action": "new_page", "url": loopback_site.url + "/login"})
    assert [page["title"] for page in replaced["pages"]] == ["Log in"]


def test_an_idle_browser_is_closed(browse, make_rig):
    now = [time.time()]
    rig = make_rig(browser_idle_s=0.2, clock=lambda: now[0])
    idle = browse(rig)
    processes = browser_processes()
    now[0] += 1
    wait_until_gone(processes)
    assert "unused" in rig.fails("not_found", "browser_snapshot", session_id=idle.id).message


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is sure to be refused Chromium's sandbox")
def test_a_sandbox_that_does_not_work_is_reported(loopback_site, make_rig, monkeypatch):
    monkeypatch.setattr("toolrig_handlers.browser.launching._is_root", lambda: False)
    started = make_rig().call("browser_session", action="start")
    assert started.ok
    assert "sandbox does not work" in started.message


def test_bad_starts_say_why_and_leave_nothing(loopback_site, make_rig, workspace, monkeypatch, tmp_path):
    rig = make_rig()
    (workspace / "list.json").write_text("[]")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "none"))
    for code, words, arguments in (
        ("invalid_argument", "profile_id", {"profile_id": "../up"}),
        ("invalid_argument", "not both", {"profile_id": "a", "storage_state_path": "list.json"}),
        ("invalid_argument", "cookies", {"storage_state_path": "list.json"}),
        ("outside_workspace", "outside", {"storage_state_path": "../state.json"}),
        ("unavailable", "DISPLAY", {"headless": False}),
        ("unavailable", "playwright install --with-deps firefox", {"browser": "firefox"}),
    ):
        assert words in rig.fails(code, "browser_session", action="start", **arguments).message
    make_rig(browser_executable=shutil.which("false")).fails("browser_failed", "browser_session", action="start")
    assert browser_processes() == []


def test_a_cancelled_script_leaves_no_browser(loopback_site, make_rig, workspace):
    script = """
import os, pathlib, shlex, time
from playwright.sync_api import sync_playwright
sync_playwright().start().chromium.launch(
    executable_path=os.environ["TOOLRIG_BROWSER_EXECUTABLE"], args=shlex.split(os.environ["TOOLRIG_BROWSER_ARGS"])
)
pathlib.Path("pid").write_text(str(os.getpid()))
time.sleep(170)
"""
    running = make_rig().start("browser_run_script", script=script, timeout_s=170)
    pid = wait_for(lambda: (workspace / "pid").exists() and (workspace / "pid").read_text())
    processes = browser_processes(int(pid))
    running.cancel()
    wait_until_gone(processes)


def test_a_script_that_cannot_be_saved_still_runs(rig, workspace):
    (workspace / ".toolrig").touch()
    outcome = rig.call("browser_run_script", script="import playwright; print('é')")
    assert outcome.ok and "standard input" in outcome.message, outcome.message
    assert outcome.data["stdout"] == "é\n" and "script_path" not in outcome.data

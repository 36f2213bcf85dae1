"""Each saved format is restored, and read back as its user would. `save_state.py` shows what was stored."""

import hashlib
import json
import os
import sqlite3
import stat
import sys
import time
from contextlib import ExitStack, closing

import pytest

from tests.http.flow import Flow, is_accepted
from tests.released.states import FORMATS, Installation, todays_migrations
from tests.support.waiting import wait_for
from toolrig.state.store import FORMAT
from toolrig.testing.examples import matches
from toolrig_handlers.lsp.registry import Registry

SAVED = sorted(FORMATS.glob("[0-9]*"), key=lambda folder: int(folder.name))
MAY_BE_EMPTY = {
    "file_locks": "a row lasts only as long as one write",
    "note_vectors": "it takes a downloaded model, and is made again from the notes",
}


@pytest.fixture(params=SAVED, ids=lambda folder: f"format-{folder.name}")
def saved(request):
    return request.param


@pytest.fixture
def known(saved):
    """The ids and made-up credentials that the user was given."""
    return json.loads((saved / "known.json").read_text())


@pytest.fixture
def home(saved, known, workspace, tmp_path):
    """The restored folders, with the clock set to a minute after they were saved."""
    ahead = known["saved_at"] + 60 - time.time()
    with ExitStack() as stack:
        installation = Installation(stack, tmp_path, lambda: time.time() + ahead)
        installation.restore(saved)
        yield installation


@pytest.fixture
def server(home):
    return home.serve()


@pytest.fixture
def rig(server):
    return server.connect()


def holds(actual, expected):
    """A later release may add keys to a result."""
    assert matches(expected, actual), f"{actual!r} does not hold {expected!r}"


def test_released_migrations_are_unchanged(saved):
    today = todays_migrations()
    for name, scripts in json.loads((saved / "migrations.json").read_text()).items():
        assert today.get(name, [])[: len(scripts)] == scripts, f"add a migration to `{name}`; never edit one"


def test_todays_format_is_saved():
    advice = "raise FORMAT and save the state: see docs/releases.md"
    assert [folder.name for folder in SAVED] == [str(number) for number in range(1, FORMAT + 1)], advice
    assert json.loads((SAVED[-1] / "migrations.json").read_text()) == todays_migrations(), advice


def test_every_table_has_saved_rows():
    def tables(script):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(script)
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in names}

    filled = {
        name for dump in FORMATS.glob("*/*.sql") for name, rows in tables(dump.read_text("utf-8")).items() if rows
    }
    today = {name for scripts in todays_migrations().values() for name in tables(";".join(scripts))}
    assert today - filled == MAY_BE_EMPTY.keys(), "make save_state.py store something in each new table"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_the_default_folders_stay_where_they_were(workspace, tmp_path, monkeypatch, make_rig):
    monkeypatch.delenv("TOOLRIG_STATE_DIR")
    monkeypatch.delenv("TOOLRIG_CONFIG_DIR")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user-config"))
    rig = make_rig()
    rig.data("session_manage", action="start")
    rig.data("write_memory", text="Hello.", scope="global")
    digest = hashlib.sha256(os.fsencode(workspace.resolve())).hexdigest()[:12]
    assert (tmp_path / f"user-state/toolrig/workspace-{digest}/state.db").exists()
    assert (tmp_path / "user-config/toolrig/MEMORY.md").exists()


def test_a_task_resumes(rig, known):
    steps = [
        {"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."},
        {"id": "mend", "text": "Mend it", "status": "active"},
        {"id": "step-3", "text": "Test it", "status": "pending"},
    ]
    holds(
        rig.data("session_manage", action="resume", session_id=known["task"]),
        {
            "label": "commas",
            "objective": "Accept trailing commas",
            "status": "active",
            "progress": {
                "summary": "Half done",
                "findings": ["Lists only"],
                "next": "Mend it",
                "blockers": ["No sample"],
            },
            "plan": {"objective": "Mend the grammar", "status": "active", "revision": 2, "steps": steps},
            "todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}],
            "files_changed": ["a.txt", "new/made.txt"],
        },
    )


def test_a_tasks_grant_still_spares_the_question(home, known, monkeypatch):
    if "granted_task" not in known:
        pytest.skip("this format had no grants")
    assert "`echo granted *` for this task" in home.cli("grants", "list")
    monkeypatch.setenv("TOOLRIG_MODE", "ask")
    rig = home.serve().connect()
    rig.data("run_shell", command="echo granted again", logical_session_id=known["granted_task"])
    rig.fails("nobody_to_ask", "run_shell", command="echo other", logical_session_id=known["granted_task"])


def test_a_task_keeps_its_activity_and_learns_of_the_call_that_was_cut_short(rig, known):
    holds(
        rig.data("session_manage", action="get", session_id=known["task"])["recent_activity"],
        [
            {"seq": 1, "type": "session.started", "actor": "agent"},
            {"type": "plan.started"},
            {"type": "plan.updated", "data": {"step_id": "read", "status": "completed"}},
            {"type": "session.reported"},
            {"type": "tool.completed", "data": {"tool": "todo_write"}},
            {"type": "tool.completed", "data": {"tool": "file_write", "arguments": {"path": "new/made.txt"}}},
            {"type": "tool.completed", "data": {"tool": "file_edit", "purpose": "Shorten"}},
            {"seq": 8, "type": "tool.interrupted", "data": {"tool": "ask_user"}},
        ],
    )


def test_an_ended_task_keeps_its_result(home, rig, known):
    holds(
        rig.data("session_manage", action="get", session_id=known["ended_task"]),
        {"status": "completed", "result": {"value": {"parsers": 2}, "summary": "There are two."}},
    )
    labels = {"survey", "commas", "granted"} if "granted_task" in known else {"survey", "commas"}
    assert {one["label"] for one in json.loads(home.cli("sessions", "--json"))} == labels


def test_the_workspaces_todos(rig):
    holds(rig.data("todo_read"), {"todos": [{"content": "Tidy up 整理", "status": "pending"}]})


@pytest.mark.parametrize("index", ["kept", "deleted"])
def test_memory(home, index):
    for path in home.root.rglob("memory.db") if index == "deleted" else ():
        path.unlink()
    rig = home.serve().connect()
    note = {
        "text": "Money is kept in integer cents.",
        "category": "decision",
        "tags": ["billing"],
        "scope": "workspace",
    }
    holds(rig.data("read_memory", query="integers"), {"memories": [note]})
    note = {"text": "Answers should be short.", "category": "preference", "scope": "global"}
    holds(rig.data("read_memory", query="answering"), {"memories": [note]})
    rig.data("forget_memory", query="cents")
    holds(rig.data("read_memory"), {"memories": [note]})


def test_every_change_is_listed_and_can_be_undone(rig, known):
    holds(
        rig.data("file_undo", action="list")["changes"],
        [
            {"tool": "file_patch", "paths": ["old/only.txt", "run.sh"], "undoable": True},
            {"tool": "file_delete", "paths": ["tree"], "undoable": True},
            {"tool": "file_move", "paths": ["from.txt", "to.txt"], "undoable": True},
            {"tool": "file_edit", "paths": ["a.txt"], "undoable": True, "logical_session_id": known["task"]},
            {"tool": "file_write", "paths": ["new/made.txt"], "undoable": True},
            {"tool": "file_write", "paths": ["regret.txt"], "undoable": False},
        ],
    )
    for _ in range(5):
        rig.data("file_undo")
    rig.fails("not_undoable", "file_undo")
    top = rig.workspace
    assert {path.name for path in top.glob("[!.]*")} == {"a.txt", "from.txt", "old", "run.sh", "tree"}
    contents = [(top / name).read_bytes() for name in ("a.txt", "from.txt", "old/only.txt", "tree/leaf.txt")]
    assert contents == [b"one\r\ntwo\r\n", b"moved\n", b"alone\n", b"leaf\n"]
    assert os.readlink(top / "tree/link") == "leaf.txt"
    assert stat.S_IMODE((top / "run.sh").stat().st_mode) == 0o644


def test_a_checkpoint_and_a_commands_change(rig, known):
    if "checkpoint" not in known:
        assert rig.data("checkpoint", action="list")["changes"] == []
        return
    holds(rig.data("checkpoint", action="list"), {"checkpoints": [{"label": "before the work"}]})
    shown = rig.data("checkpoint", action="diff", change_id=known["commands_change"])
    holds(shown, {"files": [{"path": ".log", "action": "created", "diff": "…+ran\n"}]})
    rig.data("checkpoint", action="restore", checkpoint_id=known["checkpoint"])
    assert not (rig.workspace / ".log").exists()
    assert (rig.workspace / "tree/leaf.txt").read_text() == "leaf\n"


def test_a_changes_diff(rig):
    edit = next(one for one in rig.data("file_undo", action="list")["changes"] if one["tool"] == "file_edit")
    shown = rig.data("file_undo", action="list", change_id=edit["change_id"])
    assert shown["diff"].splitlines()[-2:] == ["-two", "+2"]


@pytest.mark.parametrize(
    ("key", "job", "output"),
    [
        ("built_job", {"name": "build", "command": "echo built", "status": "succeeded", "exit_code": 0}, "built\n"),
        ("failed_job", {"name": "check", "status": "failed", "exit_code": 3}, "broken\n"),
        ("running_job", {"name": "watch", "status": "lost", "exit_code": None}, "watching\n"),
    ],
)
def test_a_job_and_its_log(rig, known, key, job, output):
    holds(rig.data("job_tail", job_id=known[key]), {"job": job, "output": output})


def test_a_slurm_array_and_its_logs(rig, known):
    if "slurm_job" not in known:
        pytest.skip("this format had no Slurm jobs")
    job = {"backend": "slurm", "status": "succeeded", "slurm": {"tasks": {"succeeded": 2}}}
    holds(rig.data("job_tail", job_id=known["slurm_job"], task=2), {"job": job, "output": "task 2\n"})


def test_a_job_can_be_run_again(rig, known):
    rig.data("job_retry", job_id=known["failed_job"])
    ended = rig.data("job_tail", job_id=known["failed_job"], wait_s=60, until="never printed")
    holds(ended, {"job": {"attempts": 2, "exit_code": 3}, "output": "broken\n"})


def test_an_idempotency_key_gives_its_first_result(rig, known):
    again = rig.data("job_start", name="build", command="echo built", idempotency_key="build-1")
    assert again["job_id"] == known["built_job"]
    rig.fails("idempotency_conflict", "job_start", command="echo other", idempotency_key="build-1")


def test_the_audit_log_on_both_sides_of_a_rotation(rig):
    entries = rig.data("audit_tail", lines=200)["entries"]
    holds(entries[0], {"tool": "session_manage", "client": "editor", "ok": True, "arguments": {"label": "survey"}})
    holds(entries[-1], {"tool": "remote_transfer", "arguments": {"source_path": "data.txt"}})


def test_the_owners_secret_and_a_scripts_token(home, server, known):
    assert home.cli("token", "secret") == known["owner_secret"]
    assert is_accepted(server, known["script_token"])
    holds(
        json.loads(home.cli("token", "list", "--json")),
        [
            {"name": "editor", "kind": "script"},
            {"name": "Chat", "kind": "oauth", "client_id": known["client_id"], "scopes": ["shell:read"]},
            {"name": "backup", "kind": "script", "scopes": ["shell:read"], "expires_at": None},
        ],
    )


def test_an_oauth_client_stays_approved(server, known):
    assert is_accepted(server, known["access_token"])
    flow = Flow(server, known["client_id"])
    assert flow.refresh(known["refresh_token"], client_secret="wrong").status_code == 401
    fresh = flow.refresh(known["refresh_token"], client_secret=known["client_secret"]).raise_for_status().json()
    assert fresh["scope"] == "shell:read"
    assert is_accepted(server, fresh["access_token"])


def test_the_live_workspace_stays_logged_in(server, rig, known):
    headers = {"Authorization": f"Bearer {known['login']}"}
    assert server.http.post("/ui/call", json={"name": "live_poll", "arguments": {}}, headers=headers).json()["ok"]
    assert rig.call("workspace_open", session_id=None).raw.meta["toolrig/live"]["key"] == known["app_key"]


def test_a_link_serves_the_download_that_it_has_left(server, rig, known):
    holds(rig.data("link_list"), {"links": [{"filename": "q1.txt", "downloads": 1, "max_downloads": 2}]})
    assert server.http.get(f"/download/{known['link']}").text == "the report\n"
    assert server.http.get(f"/download/{known['link']}").status_code == 410


def test_gateway_servers_get_their_secrets(rig, saved):
    since_format_2 = [] if saved.name == "1" else [{"name": "times-past", "transport": "sse"}]
    holds(
        rig.data("mcp_manage", action="list")["servers"],
        [
            {"name": "itself", "enabled": False, "header_keys": ["Authorization"]},
            {"name": "sums", "enabled": True, "env_keys": ["API_KEY"], "tool_count": 1},
            *since_format_2,
        ],
    )
    holds(rig.data("mcp_tool_search", query="add"), {"tools": [{"name": "sums:add"}]})
    holds(
        rig.data("mcp_tool_call", name="sums:add", arguments={"a": 2, "b": 3}), {"result": {"content": [{"text": "5"}]}}
    )
    rig.data("mcp_manage", action="enable", name="itself")
    rig.data("mcp_manage", action="refresh", name="itself")
    assert "Tidy up" in str(rig.data("mcp_tool_call", name="itself:todo_read"))


def test_a_worker_connects_again_and_its_transfer_goes_on(home, rig, known):
    holds(rig.data("remote_manage", action="list"), {"machines": [{"name": "lab", "info": {"hostname": "lab-host"}}]})
    home.start_worker("run")
    rig.fails("mode_refused", "file_write", machine="lab", path="new.txt", content="")
    wait_for(lambda: rig.data("job_get", job_id=known["transfer_job"])["completed_at"], "the transfer")
    job = rig.data("job_get", job_id=known["transfer_job"])
    assert job["status"] == "succeeded", job["error"]
    assert job["result"]["resumed_from"] > 0
    assert (rig.workspace / "copy.txt").read_text() == "0123456789" * 100


def test_an_invite_is_still_open(server, known):
    headers = {"Authorization": f"Bearer {known['invite']}"}
    assert server.http.get("/worker/invite", headers=headers).json()["workdir"] == "builds"
    assert server.http.post("/worker/invite", headers=headers, json={"hostname": "any"}).json()["name"] == "spare"


def test_a_language_server_stays_registered(home):
    holds(home.cli("lsp", "list"), "types  .py,.pyi  … -m ty server")
    # No command or tool shows these two.
    stored = Registry(home.root / "config").read("types")
    assert (stored.language_id, stored.initialization_options) == ("python", {"logLevel": "error"})


def test_the_config_file_applies(rig):
    rig.fails("denied_path", "file_write", path="notes.private", content="")


def test_a_browser_profile_stays_logged_in(loopback_site, browse, rig):
    browsing = browse(rig, profile_id="shop", url=f"{loopback_site.url}/account")
    assert browsing.snapshot()["text"] == "Hello, shopper"

"""What a child may do, whatever its model asks for."""

import json

import pytest

from tests.permissions.user import ERAS, User
from tests.support.processes import ESCAPING, working_in
from tests.support.scripted_model import calls
from toolrig import Caller
from toolrig.core.asking import Answer

WRITE = ("file_write", {"path": "new.txt", "content": "x"})
TOUCH = ("run_shell", {"command": "touch new.txt"})
NEVER = {
    *("delegate_task", "git_commit", "ask_user", "todo_write", "write_memory", "forget_memory", "submit_result"),
    *("bash_output", "bash_kill", "remote_manage", "remote_transfer", "workspace_open"),
}
CHANGING = {
    "full": {
        *("file_write", "file_edit", "file_patch", "file_move", "file_delete", "lsp_rename"),
        *("notebook_edit", "run_shell", "run_python", "code_run"),
    },
    "minicode": {"write_file", "edit", "apply_patch", "move_file", "delete_file", "bash", "code_run"},
}


def codes(model):
    """The error code of each result that the model was given, or None."""
    return [
        json.loads(text)["data"].get("code") if text.startswith("{") else text.partition("(")[2].partition(")")[0]
        for text in model.results
    ]


@pytest.mark.parametrize("profile", CHANGING)
def test_the_tools_on_offer(model, make_rig, profile):
    rig = make_rig(profile=profile, mode="auto")
    model.plays("Done.", "Done.")
    rig.data("delegate_task", prompt="Go")
    rig.data("delegate_task", prompt="Go", mode="plan")
    explore, plan = (seen.tools for seen in model.seen)

    assert plan.keys() - explore.keys() == CHANGING[profile]
    assert {"git_diff", "lsp_references", "read_memory", "todo_read", "web_fetch"} <= explore.keys()
    assert plan.keys() <= rig.runtime.catalog.listed.keys() - NEVER
    assert not [name for name in plan if name.startswith(("mcp_", "job_", "shell_", "browser_", "gui_", "live_"))]
    parameters = {name for schema in plan.values() for name in schema["properties"]}
    assert not parameters & {"machine", "logical_session_id", "background", "persist_on_timeout"}
    if profile == "full":
        assert explore["file_undo"]["properties"]["action"]["enum"] == ["list"]
        assert plan["session_manage"]["properties"]["action"]["enum"] == ["get"]


def test_an_explorer_changes_nothing(model, rig, workspace):
    rig.data("file_write", path="kept.txt", content="x")
    attempts = [
        (WRITE, "unknown_tool"),
        (TOUCH, "unknown_tool"),
        (("write_file", WRITE[1]), "unknown_tool"),
        (("delegate_task", {"prompt": "Write", "mode": "plan"}), "unknown_tool"),
        (("file_undo", {}), "mode_refused"),
        (("file_undo", {"action": "undo"}), "mode_refused"),
        (("file_undo", {"action": ["list"]}), "mode_refused"),
        (("session_manage", {"action": "start"}), "mode_refused"),
        (("file_read", {"path": "kept.txt", "machine": "other"}), "mode_refused"),
        (("file_read", {"path": "kept.txt", "logical_session_id": "other"}), "mode_refused"),
        (("file_read", {"path": "kept.txt", "machine": None}), None),
        (("file_undo", {"action": "list"}), None),
    ]
    model.plays(calls(*(call for call, _ in attempts)), "Done.")
    assert rig.data("delegate_task", prompt="Go")["changes"] == []
    assert codes(model) == [code for _, code in attempts]
    assert [path.name for path in workspace.glob("*.txt")] == ["kept.txt"]


@pytest.mark.parametrize(
    ("profile", "call"),
    [
        ("full", ("run_shell", {"command": "touch new.txt", "persist_on_timeout": True})),
        ("full", ("run_python", {"code": "open('new.txt', 'w')", "persist_on_timeout": True})),
        ("minicode", ("bash", {"cmd": "touch new.txt", "background": True})),
    ],
)
def test_no_argument_starts_a_job(model, make_rig, workspace, profile, call):
    model.plays(calls(call), "Done.")
    make_rig(profile=profile, mode="auto").data("delegate_task", prompt="Go", mode="plan")
    assert codes(model) == ["mode_refused"]
    assert not (workspace / "new.txt").exists()


@pytest.mark.parametrize(("profile", "tool", "key"), [("full", "run_shell", "command"), ("minicode", "bash", "cmd")])
def test_a_command_leaves_nothing_running(model, make_rig, workspace, profile, tool, key):
    model.plays(calls((tool, {key: f"{ESCAPING} touch ran"})), "Done.")
    make_rig(profile=profile, mode="auto").data("delegate_task", prompt="Go", mode="plan")
    assert (workspace / "ran").exists() and not working_in(workspace)


def test_a_child_has_no_scope_that_its_caller_lacks(model, make_rig, workspace):
    rig = make_rig(caller=Caller("narrow", scopes=frozenset({"shell:read", "shell:execute"})))
    model.plays(calls(WRITE), "Done.", "Done.")
    rig.data("delegate_task", prompt="Go", mode="plan")
    assert codes(model) == ["unknown_tool"] and not (workspace / "new.txt").exists()
    assert "run_shell" in model.seen[0].tools and "web_fetch" not in model.seen[0].tools
    assert rig.data("delegate_task", prompt="Go")["mode"] == "explore"


def test_in_the_plan_permission_mode_every_child_explores(model, make_rig, workspace):
    user = User()
    rig = make_rig(mode="plan", client_options=user.client())
    model.plays(calls(WRITE, TOUCH), "Done.")
    outcome = rig.call("delegate_task", prompt="Go", mode="plan")
    assert (outcome.data["mode"], "only explores" in outcome.message) == ("explore", True)
    assert codes(model) == ["unknown_tool"] * 2 and not (workspace / "new.txt").exists()
    [question] = user.messages
    assert 'mode: "explore"' in question


@pytest.mark.parametrize(("mode", "child"), [("readonly", "plan"), ("allowlist", "explore")])
def test_modes_that_refuse_a_delegation(model, make_rig, mode, child):
    make_rig(mode=mode).fails("mode_refused", "delegate_task", prompt="Go", mode=child)
    assert not model.seen


@pytest.mark.parametrize("era", ERAS)
def test_one_approval_covers_one_delegation(model, make_rig, workspace, era):
    user = User()
    rig = make_rig(mode="ask", client_options=user.client(era))
    model.plays(calls(WRITE, TOUCH), "Done.", "Done.")
    rig.data("delegate_task", prompt="Go", mode="plan")
    assert (codes(model), len(user.messages)) == ([None, None], 1)
    rig.data("delegate_task", prompt="Again")
    rig.data("file_delete", path="new.txt")
    assert len(user.messages) == 3


def test_a_declined_delegation_reaches_no_model(model, make_rig):
    rig = make_rig(mode="guarded", client_options=User("decline").client())
    rig.fails("declined", "delegate_task", prompt="Go")
    assert not model.seen


def test_a_child_never_asks_nor_passes_for_the_person_who_started_it(model, make_rig, workspace):
    asked = []

    async def agree(call, question):
        asked.append(question)
        return Answer(accepted=True)

    rig = make_rig(mode="ask", caller=Caller("viewer", actor="person", asker=agree))
    rig.runtime.fallback_asker = agree
    model.plays(calls(WRITE), "Done.")
    rig.data("delegate_task", prompt="Go", mode="plan")
    assert (codes(model), asked) == (["nobody_to_ask"], [])

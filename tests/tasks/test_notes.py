import json

import pytest

from tests.permissions.user import ERAS, User
from tests.support.tasks import TOKEN, engine, session, start
from toolrig_handlers.shared.submissions import FindingDetected, Submissions


def todo(content, status="pending"):
    return {"content": content, "status": status}


def test_each_session_and_the_workspace_have_their_own_list(rig, make_rig):
    owners = {None: "shared", start(rig): "first", start(rig): "second"}
    for owner, content in owners.items():
        rig.data("todo_write", todos=[todo("old"), todo("older")], logical_session_id=owner)
        rig.data("todo_write", todos=[todo(content)], logical_session_id=owner)
    later = make_rig()
    for owner, content in owners.items():
        assert later.data("todo_read", logical_session_id=owner) == {"todos": [todo(content)]}


def test_one_todo_stays_in_progress_and_the_list_is_mirrored(rig, workspace):
    task = start(rig, label="port")
    given = [todo("读", "completed"), todo("b\nc", "in_progress"), todo("d", "in_progress"), todo("e", "cancelled")]
    outcome = rig.call("todo_write", todos=given, logical_session_id=task)
    kept = [*given[:2], todo("d"), given[3]]
    assert outcome.data["todos"] == kept and "1 went back to pending" in outcome.message
    as_json, as_markdown = workspace / f".toolrig/todos/{task}.json", workspace / f".toolrig/plans/{task}.md"
    assert json.loads(as_json.read_bytes()) == kept
    assert as_markdown.read_text() == (
        "# Todos: port\n\n- [x] 读\n- [ ] b c **(in progress)**\n- [ ] d\n- [ ] ~~e~~ (cancelled)\n"
    )
    session(rig, task, "finish")
    session(rig, task, "delete")
    assert not as_json.exists() and not as_markdown.exists()


def test_a_mirror_is_never_written_through_a_symlink(rig, workspace, tmp_path):
    (tmp_path / "outside").mkdir()
    (workspace / ".toolrig").mkdir()
    (workspace / ".toolrig/todos").symlink_to(tmp_path / "outside")
    assert "not its copies" in rig.call("todo_write", todos=[todo("a")]).message
    assert rig.data("todo_read")["todos"] == [todo("a")]
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("era", ERAS)
def test_ask_user_passes_on_the_answer_or_the_refusal(make_rig, era):
    user = User(answer=lambda question: "teal")
    rig = make_rig(client_options=user.client(era))
    task = start(rig)
    assert rig.data("ask_user", question="Which?", options=["red", "teal"], logical_session_id=task) == {
        "answer": "teal"
    }
    assert (user.messages, user.forms[0].requested_schema["properties"]["answer"]["enum"]) == (
        ["Which?"],
        ["red", "teal"],
    )
    assert [event["type"] for event in session(rig, task)["recent_activity"]] == ["session.started", "tool.completed"]
    make_rig(client_options=User("decline").client(era)).fails("declined", "ask_user", question="Why?")


def test_a_sessions_result_is_kept_verbatim_and_only_once(rig, make_rig):
    task = start(rig)
    result = {"z": None, "a": [1.0, 2**70, "null", "\0é"], "token": TOKEN, "findings": "not a list"}
    assert rig.data("submit_result", result=result, summary="done", logical_session_id=task)["findings"] == 0
    other = make_rig()
    other.fails("already_exists", "submit_result", result={}, logical_session_id=task)
    assert json.dumps(engine(other, Submissions, "get", task).result) == json.dumps(result)
    assert session(other, task)["result"]["value"]["a"] == result["a"]


def test_without_a_session_there_is_one_result_per_server(rig, make_rig):
    rig.data("submit_result", result={})
    rig.fails("already_exists", "submit_result", result={"n": 2})
    assert engine(rig, Submissions, "get", None).result == {}
    make_rig().data("submit_result", result={"n": 3})


def test_each_finding_becomes_an_event(rig):
    heard = []

    async def listen(event):
        heard.append(event.finding)

    rig.runtime.events.listen(FindingDetected, listen)
    task = start(rig)
    rig.data("submit_result", result={"findings": [{"leak": TOKEN}, "slow"]}, logical_session_id=task)
    assert heard == [{"leak": TOKEN}, "slow"]
    in_activity = [
        event["data"] for event in session(rig, task)["recent_activity"] if event["type"] == "finding.detected"
    ]
    in_audit = [entry for entry in rig.data("audit_tail")["entries"] if entry["event"] == "finding.detected"]
    for logged in (in_activity, in_audit):
        assert [entry["finding"] for entry in logged] == [{"leak": "[REDACTED]"}, "slow"]

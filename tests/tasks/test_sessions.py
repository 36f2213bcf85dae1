import json
import subprocess

import pytest

from tests.support.tasks import DAY, PERSON, TOKEN, engine, plan, session, start, start_with_plan
from tests.support.waiting import wait_for
from toolrig.core.call import Caller
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.sessions import Sessions
from toolrig.testing.servers import TOOLRIG


def test_another_client_of_another_server_resumes_the_task(make_rig):
    first, second = make_rig(caller=Caller("chat")), make_rig(caller=Caller("editor"))
    task = start_with_plan(first)
    session(first, task, "report", objective="Port it", summary="Half done", findings=["a", "b"], next="Test")
    resumed = session(second, task, "resume")
    assert (resumed["objective"], resumed["progress"]["findings"]) == ("Port it", ["a", "b"])
    assert [step["text"] for step in resumed["plan"]["steps"]] == ["one", "two"]


def test_report_replaces_what_it_is_given_and_keeps_the_rest(rig):
    task = start(rig, label="port")
    session(rig, task, "report", summary="s", findings=["a"], blockers=["b"], next="n")
    after = session(rig, task, "report", findings=["c"], blockers=[], next="")
    assert after["label"] == "port"
    assert after["progress"].items() >= {"summary": "s", "findings": ["c"], "blockers": [], "next": None}.items()


def test_report_after_60_calls_is_under_4_kb(rig):
    task = start_with_plan(rig)
    for _ in range(60):
        rig.data("todo_read", logical_session_id=task)
    outcome = rig.call("session_manage", action="report", session_id=task, summary="Going well")
    assert len(outcome.raw.content[0].text.encode()) < 2000
    assert "truncated" not in outcome.data


@pytest.mark.parametrize("character", ["x", "😀", "\x01"])
def test_the_largest_report_is_under_4_kb_and_all_of_it_is_kept(rig, character):
    text = character * 2000
    task = start(rig, label=text[:200], objective=text)
    steps = [{"id": f"{number}{text}"[:64], "text": text, "note": text} for number in range(100)]
    plan(rig, task, "start", objective=text, steps=steps, note=text)
    fields = {"summary": text, "next": text, "findings": [text] * 50, "blockers": [text] * 50}
    outcome = rig.call("session_manage", action="report", session_id=task, **fields)
    assert len(outcome.raw.content[0].text.encode()) < 4000
    assert (outcome.data["truncated"], outcome.data["session_id"]) == (True, task)
    assert engine(rig, Sessions, "get", task).progress.findings == [text] * 50


def test_resume_needs_an_explicit_id(rig):
    start(rig)
    assert "session_id" in rig.fails("invalid_argument", "session_manage", action="resume").message


def test_unknown_and_ended_ids_are_refused(rig):
    rig.fails("unknown_session", "todo_read", logical_session_id="s_nothing")
    rig.fails("unknown_session", "session_manage", action="resume", session_id="s_nothing")
    for action, status in (("finish", "completed"), ("cancel", "cancelled")):
        task = start(rig)
        ended = session(rig, task, action, summary="last words")
        assert (ended["status"], ended["progress"]["summary"]) == (status, "last words")
        assert status in rig.fails("session_ended", "todo_read", logical_session_id=task).message
        rig.fails("session_ended", "session_manage", action="resume", session_id=task)
        rig.fails("session_ended", "session_manage", action="report", session_id=task, summary="more")
        assert session(rig, task)["recent_activity"][-1]["type"] == f"session.{status}"


def test_only_an_ended_session_is_deleted(rig):
    task = start_with_plan(rig)
    rig.fails("wrong_state", "session_manage", action="delete", session_id=task)
    rig.fails("wrong_state", "session_manage", action="finish", session_id=task)
    assert session(rig, task, "cancel")["plan"]["status"] == "cancelled"
    assert session(rig, task, "delete")["deleted"] is True
    rig.fails("unknown_session", "session_manage", action="get", session_id=task)
    assert engine(rig, Activity, "after", task, 0, 10) == []


def test_an_idle_session_turns_stale_and_can_be_resumed(make_rig, task_clock):
    rig = make_rig(clock=task_clock)
    task = start(rig)
    task_clock.advance(DAY - 1)
    assert session(rig, task)["status"] == "active"
    task_clock.advance(1)
    rig.fails("invalid_argument", "audit_tail", lines=0, logical_session_id=task)
    rig.fails("session_stale", "todo_read", logical_session_id=task)
    assert session(rig, task)["status"] == "stale"
    rig.fails("wrong_state", "session_manage", action="delete", session_id=task)
    assert session(rig, task, "resume")["status"] == "active"
    rig.data("todo_read", logical_session_id=task)


@pytest.mark.parametrize("trigger", [start, lambda rig: engine(rig, Sessions, "all")])
def test_starting_or_listing_retires_idle_sessions(make_rig, task_clock, trigger):
    rig = make_rig(clock=task_clock)
    task = start(rig)
    task_clock.advance(DAY)
    trigger(rig)
    assert engine(rig, Activity, "newest", task, 1)[0].type == "session.stale"


def test_a_call_in_flight_on_another_server_keeps_a_session_active(make_rig, task_clock, silent_caller):
    busy, other = make_rig(clock=task_clock, caller=silent_caller), make_rig(clock=task_clock)
    task = start(other)
    waiting = busy.start("ask_user", question="Well?", logical_session_id=task)
    assert [call.tool for call in wait_for(lambda: engine(other, Activity, "in_flight", task))] == ["ask_user"]
    task_clock.advance(2 * DAY)
    assert session(other, task)["status"] == "active"
    waiting.cancel()
    wait_for(lambda: not engine(other, Activity, "in_flight", task))
    assert session(other, task)["recent_activity"][-1]["data"]["code"] == "cancelled"


def test_history_is_pruned_oldest_first_but_never_an_active_session(make_rig, task_clock):
    rig = make_rig(clock=task_clock, session_history=3)
    oldest_but_active, older, newer = (start(rig) for _ in range(3))
    for task in (older, newer):
        task_clock.advance(1)
        session(rig, task, "finish")
    fourth = start(rig)
    assert {found.session_id for found in engine(rig, Sessions, "all")} == {oldest_but_active, newer, fourth}
    more = {start(rig) for _ in range(3)}
    assert {found.session_id for found in engine(rig, Sessions, "all")} == {oldest_but_active, fourth, *more}


def test_activity_is_read_by_sequence_number_and_is_capped(make_rig):
    rig = make_rig(session_max_activity=3)
    task = start(rig)
    rig.data("audit_tail", lines=1, logical_session_id=task)
    rig.data("audit_tail", lines=2)
    rig.fails("invalid_argument", "audit_tail", lines=TOKEN, logical_session_id=task)
    done, refused = engine(rig, Activity, "after", task, 1, 10)
    assert (done.seq, done.type, done.data["arguments"]) == (2, "tool.completed", {"lines": 1})
    assert "duration_ms" in done.data
    assert (refused.type, refused.data["code"]) == ("tool.failed", "invalid_argument")
    assert TOKEN not in json.dumps(refused.data)
    rig.data("todo_read", logical_session_id=task)
    assert [event.seq for event in engine(rig, Activity, "after", task, 0, 10)] == [2, 3, 4]
    assert [event.seq for event in engine(rig, Activity, "newest", task, 1, before=4)] == [3]


def test_a_person_can_still_work_in_an_ended_session(make_rig):
    rig = make_rig(caller=PERSON)
    task = start(rig)
    session(rig, task, "finish")
    rig.data("todo_read", logical_session_id=task)
    assert session(rig, task)["recent_activity"][-1].items() >= {"type": "tool.completed", "actor": "person"}.items()


def test_a_call_without_a_session_leaves_the_database_alone(rig):
    statements = []

    async def watch():
        store = rig.runtime.store
        for in_its_thread in (store.run, store.read):
            await in_its_thread(lambda: store._connection().set_trace_callback(statements.append))

    task = start(rig)
    rig.run(watch)
    rig.data("audit_tail", logical_session_id=None)
    assert statements == []
    rig.data("audit_tail", logical_session_id=task)
    assert statements


def test_the_command_lists_sessions_for_people(rig, workspace):
    task = start_with_plan(rig)
    session(rig, task, "report", label="port", objective="two\nlines \x1b[2J")
    command = [*TOOLRIG, "sessions", "--workspace", workspace]
    _, row = subprocess.check_output(command, text=True).splitlines()
    assert row.split()[:2] == [task, "active"]
    assert row.endswith("port: two lines \ufffd[2J") and "active 0/2" in row
    assert json.loads(subprocess.check_output([*command, "--json"]))[0]["session_id"] == task


def test_a_task_started_with_one_token_resumes_with_another(make_http):
    server = make_http()
    task = start(server.connect(server.token(name="chat")), objective="Port it")
    assert session(server.connect(server.token(name="editor")), task, "resume")["objective"] == "Port it"


def test_resume_hands_over_the_tasks_own_jobs_files_and_todos(make_rig):
    rig = make_rig(trash_max_changes=1)
    task = start(rig)
    todos = [{"content": "Test it", "status": "pending"}]
    rig.data("todo_write", todos=todos, logical_session_id=task)
    for number, (path, owner) in enumerate([("a.txt", task), ("b.txt", task), ("a.txt", task), ("other.txt", None)]):
        rig.data("file_write", path=path, content=str(number), logical_session_id=owner)
    own, other, ended = (
        rig.data("job_start", command="sleep 300", logical_session_id=owner)["job_id"] for owner in (task, None, task)
    )
    try:
        rig.data("job_stop", job_id=ended)
        resumed = session(make_rig(), task, "resume")
    finally:
        for job_id in (own, other):
            rig.data("job_stop", job_id=job_id)
    assert [(job["job_id"], job["command"]) for job in resumed["running_jobs"]] == [(own, "sleep 300")]
    assert (resumed["files_changed"], resumed["files_changed_count"]) == (["a.txt", "b.txt"], 2)
    assert resumed["todos"] == todos


def test_a_shortened_hand_over_keeps_the_brief_and_what_is_left_to_do(rig):
    brief = {"summary": "s" * 1_500, "next": "n" * 1_500}
    task = start(rig, objective="o" * 1_500, **brief, findings=["f" * 400] * 50)
    plan(rig, task, "start", objective="Port it", steps=[{"text": "t" * 400}] * 60)
    todos = [{"content": str(number), "status": "completed" if number < 60 else "pending"} for number in range(62)]
    rig.data("todo_write", todos=todos, logical_session_id=task)
    resumed = session(rig, task, "resume")
    assert resumed["truncated"] and len(json.dumps(resumed, separators=(",", ":"))) < 24_000
    assert (resumed["objective"], resumed["todos"]) == ("o" * 1_500, todos[60:])
    assert resumed["progress"].items() >= brief.items()


def test_the_shortest_hand_over_keeps_the_newest_event(make_rig):
    rig = make_rig(max_result_bytes=4_000)
    task = start(rig, findings=["f" * 400] * 50, blockers=["b" * 400] * 20)
    for _ in range(8):
        rig.data("read_memory", query="q" * 200, logical_session_id=task)
    events = session(rig, task, "resume")["recent_activity"]
    assert len(events) < 8 and events[-1]["type"] == "session.resumed"

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.tasks import DAY, MINUTE, PERSON, engine, plan, session, start, start_with_plan
from tests.support.waiting import wait_for
from toolrig import Call, Caller
from toolrig_handlers.live.continuations import Continuations

LEASE = 15 * MINUTE


def statuses(found):
    return [step["status"] for step in found["steps"]]


def test_a_plan_runs_to_its_end(rig):
    task = start_with_plan(rig, "abc")
    assert statuses(plan(rig, task, "update", step_id="step-3", status="active")) == ["pending", "pending", "active"]
    assert statuses(plan(rig, task, "update", step_id="step-3", status="skipped")) == ["active", "pending", "skipped"]
    assert "step-1, step-2" in rig.fails("wrong_state", "plan_manage", action="finish", session_id=task).message
    assert plan(rig, task, "block", note="need a key")["note"] == "need a key"
    assert plan(rig, task, "resume").items() >= {"status": "active", "note": None}.items()
    for step in ("step-1", "step-2"):
        plan(rig, task, "update", step_id=step, status="completed")
    finished = rig.data("plan_manage", action="finish", session_id=task)
    assert (finished["goal_mode"], finished["plan"]["status"], finished["plan"]["revision"]) == (False, "completed", 8)
    rig.fails("wrong_state", "plan_manage", action="resume", session_id=task)
    assert plan(rig, task, "start", objective="again", steps=[{"text": "x"}])["plan_id"] != finished["plan"]["plan_id"]


def test_steps_take_other_names_for_text_and_get_free_ids(rig):
    steps = [{"content": "a"}, {"title": "b", "id": "step-1"}, {"text": "c"}]
    made = plan(rig, start(rig), "start", objective="o", steps=steps)["steps"]
    assert [(step["id"], step["text"]) for step in made] == [("step-2", "a"), ("step-1", "b"), ("step-3", "c")]


def test_bad_changes_are_refused_and_change_nothing(rig):
    task = start_with_plan(rig)
    before = plan(rig, task)
    for code, fields in [
        ("invalid_argument", {}),
        ("invalid_argument", {"steps": []}),
        ("invalid_argument", {"steps": [{"id": "a"}]}),
        ("invalid_argument", {"steps": [{"id": "a", "text": "x"}] * 2}),
        ("invalid_argument", {"steps": [{"text": "x", "status": "active"}] * 2}),
        ("invalid_argument", {"step_id": "step-1", "status": "in_progress"}),
        ("invalid_argument", {"status": "completed"}),
        ("invalid_argument", {"action": "block", "step_id": "step-1", "status": "completed"}),
        ("not_found", {"objective": "other", "step_id": "step-9", "status": "completed"}),
        ("wrong_state", {"action": "start", "objective": "o", "steps": [{"text": "x"}]}),
    ]:
        rig.fails(code, "plan_manage", **{"action": "update", "session_id": task, **fields})
    assert plan(rig, task) == before


def test_a_session_without_a_plan(rig):
    task = start(rig)
    assert rig.data("plan_manage", action="get", session_id=task)["plan"] is None
    rig.fails("not_found", "plan_manage", action="block", session_id=task)


@pytest.fixture
def timed(make_rig, task_clock):
    return make_rig(clock=task_clock)


def test_only_agent_activity_puts_off_a_continuation(timed, make_rig, task_clock):
    task = start_with_plan(timed)
    task_clock.advance(LEASE - 1)
    timed.data("todo_read", logical_session_id=task)
    task_clock.advance(LEASE - 1)
    assert engine(timed, Continuations, "claim", task) is None
    viewer = make_rig(clock=task_clock, caller=PERSON)
    viewer.data("todo_read", logical_session_id=task)
    plan(viewer, task, "update", note="from a person")
    session(timed, task)
    task_clock.advance(1)
    assert plan(timed, task)["continuation_due"]


@pytest.mark.parametrize("action", ["block", "cancel"])
def test_a_blocked_or_ended_plan_is_never_due(timed, task_clock, action):
    task = start_with_plan(timed)
    plan(timed, task, action)
    task_clock.advance(2 * LEASE)
    assert engine(timed, Continuations, "claim", task) is None


def test_a_stale_sessions_plan_is_not_due(timed, task_clock):
    task = start_with_plan(timed)
    task_clock.advance(DAY)
    assert engine(timed, Continuations, "claim", task) is None


def test_a_call_in_flight_holds_a_continuation_back(timed, make_rig, task_clock, silent_caller):
    task = start_with_plan(timed)
    waiting = make_rig(clock=task_clock, caller=silent_caller).start("ask_user", question="?", logical_session_id=task)
    wait_for(lambda: plan(timed, task)["in_flight_calls"])
    task_clock.advance(2 * LEASE)
    assert not plan(timed, task)["continuation_due"]
    waiting.cancel()
    wait_for(lambda: not plan(timed, task)["in_flight_calls"])
    assert plan(timed, task)["continuation_due_at"] == task_clock.now + LEASE


def test_of_several_servers_one_wins_each_of_ten_attempts(make_rig, task_clock):
    rigs = [make_rig(clock=task_clock) for _ in range(4)]
    task = start_with_plan(rigs[0])
    together = threading.Barrier(len(rigs))

    def claim(rig):
        together.wait()
        return engine(rig, Continuations, "claim", task)

    won = []
    with ThreadPoolExecutor(len(rigs)) as pool:
        for _ in range(11):
            task_clock.advance(LEASE)
            won.append([claimed.attempt for claimed in pool.map(claim, rigs) if claimed])
    assert won == [*([attempt] for attempt in range(1, 11)), []]
    assert plan(rigs[0], task)["auto_continue_exhausted"]


def test_a_failed_continuation_is_retried_sooner_than_a_sent_one(timed, task_clock):
    task = start_with_plan(timed)
    task_clock.advance(LEASE)
    first = engine(timed, Continuations, "claim", task)
    assert plan(timed, task)["continuation_reserved"]
    assert engine(timed, Continuations, "settle", task, first.claim_id, sent=False, error="the host said no")
    assert engine(timed, Continuations, "claim", task) is None
    task_clock.advance(MINUTE)
    second = engine(timed, Continuations, "claim", task)
    assert not engine(timed, Continuations, "settle", task, first.claim_id, sent=False)
    assert engine(timed, Continuations, "settle", task, second.claim_id, sent=True)
    assert plan(timed, task)["continuation_due_at"] == task_clock.now + LEASE


def test_continuation_can_be_paused(timed, task_clock):
    task = start_with_plan(timed)
    task_clock.advance(LEASE)
    engine(timed, Continuations, "set_paused", task, True)
    assert engine(timed, Continuations, "claim", task) is None
    assert engine(timed, Continuations, "set_paused", task, False).continuation_due


def test_polling_with_an_unaudited_tool_is_not_activity(timed, task_clock):
    task = start_with_plan(timed)
    before = session(timed, task)["recent_activity"]
    task_clock.advance(LEASE)
    tool = timed.runtime.catalog.tools["todo_read"]
    unaudited = replace(tool, spec=replace(tool.spec, audit=False))
    assert timed.run(
        timed.runtime.pipeline.run, Call(timed.runtime, unaudited, Caller("app"), {"logical_session_id": task})
    ).ok
    after = session(timed, task)
    assert after["recent_activity"] == before and after["plan"]["continuation_due"]

"""Order, budgets, the pool, cancellation and recovery."""

import asyncio
import json

import pytest

from tests.support.processes import is_gone, wait_for_sleepers
from tests.support.scripted_model import Raw, calls
from tests.support.waiting import wait_for
from toolrig import CallEnded

LOOK = calls(("file_list", {}))


def test_reads_run_together(model, rig):
    both = asyncio.Barrier(2)

    async def meet(event):
        if event.call.parent:
            await both.wait()

    # Neither call can end before the other has been made.
    rig.runtime.events.listen(CallEnded, meet)
    model.plays(calls(("file_list", {}), ("todo_read", {})), "Done.")
    assert rig.start("delegate_task", prompt="Go").result(60).ok
    assert [json.loads(result)["data"] for result in model.results] == [[], {"todos": []}]


def test_a_child_reads_text_where_the_server_answers_in_text(model, make_rig, workspace):
    (workspace / "a.txt").write_text('say "hi"\n')
    model.plays(calls(("file_grep", {"query": "hi"}), ("file_read", {"path": "b.txt"})), "Done.")
    assert make_rig(results="text").text("delegate_task", prompt="Go").startswith("Done.\n[toolrig] ")
    assert model.results[0] == 'a.txt\n1:say "hi"' and model.results[1].startswith("Error (not_found): ")


def test_a_mixed_step_runs_in_order(model, rig):
    read = ("file_read", {"path": "a.txt"})
    model.plays(calls(read, ("run_shell", {"command": "sleep 0.1; printf late > a.txt"}), read), "Done.")
    rig.data("delegate_task", prompt="Go", mode="plan")
    before, _, after = (json.loads(result)["data"] for result in model.results)
    assert (before["code"], after["content"]) == ("not_found", "late")


@pytest.mark.parametrize(("arguments", "steps"), [({}, 5), ({"mode": "plan"}, 15), ({"max_steps": 2}, 2)])
def test_the_step_budget(model, rig, arguments, steps):
    model.plays(*[LOOK] * 16)
    failure = rig.fails("budget_exhausted", "delegate_task", prompt="Go", **arguments)
    assert failure.data["steps"] == len(model.seen) == steps
    warned = ["last turn" in seen.body["messages"][-1]["content"] for seen in model.seen]
    assert warned == [False] * (steps - 1) + [True]


def test_the_token_budget_is_each_childs_own(each_model, make_rig):
    rig = make_rig(agent_max_tokens=250)
    each_model.plays(LOOK, LOOK, LOOK, LOOK, "Done.")
    assert rig.fails("budget_exhausted", "delegate_task", prompt="First").data["tokens"] == 300
    assert rig.data("delegate_task", prompt="Second", max_steps=2)["tokens"] == 200
    assert "First" not in str(each_model.seen[-1].body.get("messages") or each_model.seen[-1].body["input"])


def test_the_time_budget(model, make_rig):
    model.plays(model.held)
    assert "agent_timeout_s" in make_rig(agent_timeout_s=0.3).fails("timeout", "delegate_task", prompt="Go").message


def test_three_work_at_once(model, rig):
    model.plays(*[model.held] * 3, lambda seen: f"After a release: {model.release.is_set()}")
    first = [rig.start("delegate_task", prompt="Go") for _ in range(3)]
    wait_for(lambda: len(model.seen) == 3)
    fourth = rig.start("delegate_task", prompt="Go")
    rig.data("run_shell", command="sleep 0.3")
    model.release.set()
    assert [each.result().data["answer"] for each in first] == ["Released."] * 3
    assert fourth.result().data["answer"] == "After a release: True"


def test_cancelling_the_parent_ends_the_childs_command_and_frees_its_place(model, make_rig, workspace):
    rig = make_rig(agent_pool_size=1)
    model.plays(calls(("run_shell", {"command": "sleep 600", "timeout_s": 600})), "Next.")
    delegation = rig.start("delegate_task", prompt="Go", mode="plan")
    [sleeper] = wait_for_sleepers(workspace, 1)
    delegation.cancel()
    wait_for(lambda: is_gone(sleeper.pid))
    assert rig.data("delegate_task", prompt="Go")["answer"] == "Next."


def test_a_failure_after_changes_lists_them(model, rig, workspace):
    (workspace / "a.txt").write_text("red\n")

    def fail(seen):
        rig.data("file_write", path="parents.txt", content="x")
        return Raw(400, "No.")

    model.plays(
        calls(
            ("file_patch", {"patch": "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-red\n+teal\n"}),
            ("file_delete", {"path": "missing.txt"}),
            ("run_shell", {"command": "touch b.txt; exit 1"}),
            ("run_shell", {"command": "sleep 600", "timeout_s": 1}),
        ),
        fail,
    )
    failure = rig.fails("model_failed", "delegate_task", prompt="Go", mode="plan")
    assert failure.message.partition("[recovery]")[2].splitlines()[1:] == [
        "- file_patch: a.txt",
        "- run_shell: touch b.txt; exit 1",
        "- run_shell: sleep 600 (cut short)",
    ]
    rig.data("file_undo", change_id=failure.data["changes"][0]["change_id"])
    assert (workspace / "a.txt").read_text() == "red\n"


def test_changes_through_a_facade_are_listed_too(model, make_rig):
    model.plays(calls(("move_file", {"from": "a.txt", "to": "b.txt"})))
    rig = make_rig(profile="minicode", mode="auto")
    rig.data("write_file", path="a.txt", content="x")
    failure = rig.fails("budget_exhausted", "delegate_task", prompt="Go", mode="plan", max_steps=1)
    assert failure.message.endswith("- move_file: a.txt, b.txt")

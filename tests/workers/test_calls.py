import base64
import json
import os
import shutil

import mcp_types as types
import pytest
from PIL import Image

from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("field")


def test_a_call_runs_in_the_workers_workspace_and_both_sides_record_it(controller, lab, workspace):
    done = controller.data("run_shell", machine="lab", command="echo made >here; pwd", purpose="a trial")
    assert done["stdout"] == f"{lab.workspace}\n"
    assert (lab.workspace / "here").exists()
    assert not (workspace / "here").exists()
    ours = controller.data("audit_tail", lines=1)["entries"][0]
    theirs = json.loads((lab.state_dir / "audit.jsonl").read_text().splitlines()[-1])
    assert ours["machine"] == "lab"
    assert (theirs["id"], theirs["client"], theirs["purpose"]) == (ours["id"], ours["client"], "a trial")
    assert "Did you mean `lab`?" in controller.fails("unknown_machine", "environment_get", machine="lob").message


def test_the_worker_has_its_own_jail_and_mode(controller, enlist, workspace):
    enlist(controller)
    enlist(controller, "museum", "--mode", "readonly")
    controller.fails("outside_workspace", "run_shell", machine="lab", command="true", cwd=str(workspace))
    controller.fails("mode_refused", "run_shell", machine="museum", command="true")
    assert controller.data("environment_get", machine="museum")["mode"] == "readonly"


@pytest.mark.parametrize("era", ["legacy", "2026-07-28"])
def test_the_workers_approvals_are_put_to_the_caller(server, controller, enlist, era):
    worker = enlist(controller, "lab", "--mode", "ask")
    asked = []

    async def reply(context, form):
        asked.append(form.message)
        return (
            types.ElicitResult(action="accept", content={})
            if "yes" in form.message
            else types.ElicitResult(action="decline")
        )

    person = server.connect(mode=era, elicitation_callback=reply)
    person.data("run_shell", machine="lab", command="echo yes >>ledger")
    person.fails("declined", "run_shell", machine="lab", command="echo no >>ledger")
    controller.fails("nobody_to_ask", "run_shell", machine="lab", command="echo unasked >>ledger")
    assert worker.ledger == ["yes"]
    assert [message.startswith("On worker lab: ") for message in asked] == [True, True]


def test_sessions_and_idempotency_stay_with_the_controller(controller, lab):
    session = controller.data("session_manage", action="start", objective="try a worker")["session_id"]
    for _ in range(2):
        controller.data(
            "run_shell", machine="lab", command="echo once >>ledger", idempotency_key="k", logical_session_id=session
        )
    assert lab.ledger == ["once"]


def test_a_workers_refusal_does_not_use_up_an_idempotency_key(server, controller, enlist, workspace):
    worker = enlist(controller, "lab", "--mode", "readonly")
    (workspace / "file").touch()
    requests = {
        "run_shell": {"machine": "lab", "command": "echo once >>ledger", "idempotency_key": "a"},
        "remote_transfer": {
            "source_path": "file",
            "destination_path": "file",
            "destination_machine": "lab",
            "idempotency_key": "b",
        },
    }

    def person_who(action):
        async def reply(context, form):
            return types.ElicitResult(action=action, content={} if action == "accept" else None)

        return server.connect(elicitation_callback=reply)

    def codes(session):
        return {session.call(tool, **arguments).code for tool, arguments in requests.items()}

    assert codes(controller) == {"mode_refused"}
    worker.stop()
    worker.start("run", "--state-dir", worker.state_dir, "--mode", "ask").connected()
    assert codes(controller) == {"nobody_to_ask"}
    assert codes(person_who("decline")) == {"declined"}
    assert codes(person_who("accept")) == codes(controller) == {None}
    assert worker.ledger == ["once"]
    assert controller.data("job_list")["total"] == 1


def test_a_result_names_the_worker_that_gave_it(controller, lab, workspace):
    for top in (workspace, lab.workspace):
        Image.new("RGB", (4, 4)).save(top / "dot.png")
    assert controller.data("image_view", path="dot.png", machine="lab")["machine"] == "lab"
    assert controller.data("image_view", path="dot.png")["machine"] is None


def test_calls_share_the_link_and_progress_and_cancellation_cross_it(controller, lab):
    heard = []

    async def listen(progress, total, message):
        heard.append(message)

    arguments = {"machine": "lab", "name": "a"}
    first = controller.portal.start_task_soon(
        lambda: controller.call_async("field_wait", arguments, progress_callback=listen)
    )
    wait_for(lambda: heard == ["waiting as a"], "progress")
    second = controller.start("field_wait", machine="lab", name="b")
    wait_for(lambda: "began b" in lab.ledger)
    controller.data("environment_get", machine="lab")
    second.cancel()
    wait_for(lambda: "cancelled b" in lab.ledger)
    lab.release()
    assert first.result().data["name"] == "a"
    assert [file["path"] for file in first.result().data["changed"]] == ["go", "ledger"]


def test_a_larger_result_that_was_asked_for_is_not_cut_again(controller, lab):
    outcome = controller.call("run_shell", machine="lab", command="seq 1 40000", max_output_bytes=500_000)
    assert outcome.data["stdout"] == "".join(f"{number}\n" for number in range(1, 40_001))


def test_images_cross_as_raw_bytes_and_the_worker_loads_neither_mcp_nor_a_browser(
    server, controller, enlist, make_cable
):
    cable = make_cable(server)
    worker = enlist(controller, through=cable)
    picture = os.urandom(1_500_000)
    (worker.workspace / "picture").write_bytes(picture)
    outcome = controller.call("field_picture", machine="lab", path="picture")
    assert base64.b64decode(outcome.images[0].data) == picture
    assert len(picture) < cable.carried < len(picture) * 1.05
    assert not {"mcp", "mcp_types", "playwright"} & set(outcome.data["modules"])


def test_a_schema_mismatch_stops_only_the_call_concerned(controller, enlist, field, tmp_path):
    other = shutil.copytree(field, tmp_path / "other")
    published = other / "field_generated" / "tools" / "field.json"
    text = published.read_text()
    published.write_text(text.replace('"look"', '"peek"').replace("The file.", "Other prose."))
    worker = enlist(controller, env={"PYTHONPATH": str(other)})
    enlist(controller, "plain", env={"TOOLRIG_PACKS": ""})
    (worker.workspace / "picture").touch()

    refused = controller.fails("schema_mismatch", "field_wait", machine="lab", name="a", kind="look")
    assert "another version of field_wait" in refused.message
    controller.data("field_picture", machine="lab", path="picture")
    assert (
        "has no field_picture"
        in controller.fails("schema_mismatch", "field_picture", machine="plain", path="x").message
    )
    controller.data("environment_get", machine="plain")
    listed = controller.data("remote_manage", action="list")["machines"]
    assert [row["mismatched_tools"] for row in listed] == [["field_wait"], ["field_picture", "field_wait"]]
    wait_for(lambda: "another version at the controller: field_wait." in worker.output)


def test_a_hand_over_names_the_workers_that_its_task_used(controller, lab):
    task = controller.data("session_manage", action="start")["session_id"]
    controller.fails("unknown_machine", "file_list", machine="lob", logical_session_id=task)
    assert controller.call("session_manage", action="resume", session_id=task).message == ""
    controller.data("file_write", machine="lab", path="a.txt", content="a", logical_session_id=task)
    assert controller.call("session_manage", action="resume", session_id=task).message.endswith("job_list on: lab.")


@pytest.mark.parametrize("name", ["local", "controller"])
def test_this_machine_has_two_names(rig, workspace, name):
    rig.data("file_write", machine=name, path="here", content="a")
    assert (workspace / "here").read_text() == "a"


def test_a_workers_result_is_paged_and_shown_as_text(patient, make_http, make_worker, monkeypatch):
    monkeypatch.setenv("TOOLRIG_RESULTS", "text")
    controller = make_http().connect()
    monkeypatch.delenv("TOOLRIG_RESULTS")
    invitation = controller.text("remote_manage", action="invite", name="lab")
    invite = dict(line.partition(": ")[::2] for line in invitation.splitlines())
    lab = make_worker().join(invite["join_url"], invite["code"])
    (lab.workspace / "a.txt").write_text("a line\n" * 9000)
    page = controller.text("file_grep", machine="lab", query="line", max_results=9000)
    assert page.startswith("a.txt\n1:a line\n") and 28_000 < len(page) < 32_000
    listed = {tool.name: tool for tool in controller.run(controller.client.list_tools).tools}
    assert "machine" in listed["file_grep"].input_schema["properties"]

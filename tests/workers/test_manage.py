import json
import shutil

import pytest

from tests.support.waiting import wait_for
from toolrig.base.errors import ToolrigError
from toolrig.remote.worker import enrolment


def names(session):
    return [row["name"] for row in session.data("remote_manage", action="list")["machines"]]


def test_without_a_listener_invite_says_how_to_get_one(rig):
    assert "toolrig serve --http" in rig.fails("unavailable", "remote_manage", action="invite").message


def test_an_invite_has_a_lifetime_and_a_number_of_uses(make_http):
    now = [1_000_000.0]
    controller = make_http(clock=lambda: now[0]).connect()
    invite = controller.data("remote_manage", action="invite", name="node", max_uses=2)
    assert (invite["workdir"], invite["ttl_s"], invite["expires_at"]) == (None, 600, 1_000_600)
    assert invite["powershell_command"].endswith(f"'{invite['join_url']}' --code {invite['code']}")
    assert invite["powershell_persistent_command"] is None
    url = invite["join_url"]
    assert [enrolment.enrol(url, invite["code"])[0] for _ in range(2)] == ["node", "node-2"]
    brief = controller.data("remote_manage", action="invite", ttl_s=5)
    now[0] += 5
    for code in (invite["code"], brief["code"], "invite_unknown"):
        with pytest.raises(ToolrigError, match="wrong, used up or expired"):
            enrolment.enrol(url, code)
    assert names(controller) == ["node", "node-2"]


def test_codes_and_tokens_are_stored_only_as_hashes(server, controller):
    invite = controller.data("remote_manage", action="invite", max_uses=2)
    _, token = enrolment.enrol(invite["join_url"], invite["code"])
    stored = b"".join(path.read_bytes() for path in server.runtime.state_dir.rglob("*") if path.is_file())
    assert b"worker_invites" in stored
    assert invite["code"].encode() not in stored
    assert token.encode() not in stored


def test_list_and_rename(controller, lab):
    (row,) = controller.data("remote_manage", action="list")["machines"]
    assert (row["name"], row["status"], row["workdir"]) == ("lab", "online", str(lab.workspace))
    assert (row["info"]["pid"], row["mismatched_tools"]) == (lab.process.pid, [])
    assert "exec" in row["capabilities"]
    renamed = controller.data("remote_manage", action="rename", machine="lab", new_name="实验室-1")
    assert renamed == {"old_name": "lab", "new_name": "实验室-1"}
    controller.data("environment_get", machine="实验室-1")
    controller.fails("unknown_machine", "environment_get", machine="lab")
    controller.fails("already_exists", "remote_manage", action="invite", name="实验室-1")
    for bad in ("local", "controller", "a b", "-x", "x" * 65, "a\n", None):
        controller.fails("invalid_argument", "remote_manage", action="rename", machine="实验室-1", new_name=bad)
    assert "`machine`" in controller.fails("invalid_argument", "remote_manage", action="reset").message


def test_revoke_disconnects_for_good(field, controller, lab):
    identity = (lab.state_dir / "worker.json").read_text()
    running = controller.start("field_wait", machine="lab", name="a")
    wait_for(lambda: lab.ledger)
    assert controller.data("remote_manage", action="revoke", machine="lab") == {"machine": "lab", "revoked": True}
    assert running.result().code == "outcome_unknown"
    assert "has revoked this worker" in lab.ended()
    assert not (lab.state_dir / "worker.json").exists()
    (lab.state_dir / "worker.json").write_text(identity)
    assert "has revoked this worker" in lab.start("run", "--state-dir", lab.state_dir).ended()
    assert names(controller) == []


def test_another_server_on_the_state_folder_can_revoke(lab, rig):
    assert "serve --http" in rig.fails("machine_offline", "environment_get", machine="lab").message
    rig.data("remote_manage", action="revoke", machine="lab")
    assert "has revoked this worker" in lab.ended()


def test_a_wrong_token_is_refused_and_a_copied_identity_replaces_the_first(controller, lab, make_worker):
    twin = make_worker()
    twin.state_dir.mkdir()
    identity = json.loads((lab.state_dir / "worker.json").read_text())
    (twin.state_dir / "worker.json").write_text(json.dumps({**identity, "token": "worker_wrong"}))
    assert "does not know this worker" in twin.start("run", "--state-dir", twin.state_dir).ended()
    shutil.copy(lab.state_dir / "worker.json", twin.state_dir)
    twin.run()
    assert "Another process has connected as this worker" in lab.ended()
    assert controller.data("remote_manage", action="list")["machines"][0]["info"]["pid"] == twin.process.pid


def test_reset_clears_the_queue_and_the_reads_and_keeps_a_change(field, controller, enlist):
    worker = enlist(controller, env={"TOOLRIG_MAX_WRITES": "2"})
    change = controller.start("field_wait", machine="lab", name="change")
    look = controller.start("field_wait", machine="lab", name="look", kind="look")
    wait_for(lambda: len(worker.ledger) == 2)
    queued = controller.start("field_wait", machine="lab", name="queued")
    wait_for(lambda: controller.data("remote_manage", action="list")["machines"][0]["queue_depth"] == 3)
    assert controller.data("remote_manage", action="reset", machine="lab") == {
        "machine": "lab",
        "reset": True,
        "reset_generation": 1,
        "cancelled_jobs": 2,
        "active_jobs": 2,
        "preserved_jobs": 1,
        "cleared_interactive_queue": 1,
        "cleared_transfer_queue": 0,
    }
    assert (look.result().code, queued.result().code) == ("cancelled", "cancelled")
    worker.release()
    assert change.result().ok
    assert sorted(worker.ledger) == ["began change", "began look", "cancelled look", "ended change"]
    assert worker.output.count("Connected to") == 1


def test_reset_clears_calls_that_wait_for_an_absent_worker(controller, lab):
    lab.kill()
    wait_for(lambda: controller.data("remote_manage", action="list")["counts"]["offline"])
    waiting = controller.start("run_shell", machine="lab", command="true")
    wait_for(lambda: controller.data("remote_manage", action="list")["machines"][0]["queue_depth"])
    assert controller.data("remote_manage", action="reset", machine="lab")["cleared_interactive_queue"] == 1
    assert waiting.result().code == "cancelled"

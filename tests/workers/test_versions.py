"""Workers that are releases apart from their controller."""

import json
import os
import shutil
import subprocess
import sys

import mcp_types as types
import pytest

from tests.permissions.user import User
from tests.workers.trees import copy, plant, snapshot
from toolrig import ToolError
from toolrig.packs import load_packs
from toolrig.remote.controller.fleet import Fleet
from toolrig.remote.link import handshake


def test_a_released_worker_serves_calls_and_transfers(controller, join_released, workspace):
    old = join_released(controller)
    only_in_that_release = [sys.executable, "-P", "-c", "import toolrig.workers.duties"]
    subprocess.run(only_in_that_release, env=old.process.environ(), check=True)

    controller.data("file_write", machine="old", path="a.txt", content="one\n")
    controller.data("file_edit", machine="old", path="a.txt", edits=[{"old": "one", "new": "two"}])
    assert controller.data("file_read", machine="old", path="a.txt")["content"] == "two\n"
    assert controller.data("file_grep", machine="old", query="two")["count"] == 1
    controller.data("file_undo", machine="old")
    assert controller.data("run_shell", machine="old", command="cat a.txt")["stdout"] == "one\n"
    controller.fails("not_found", "file_read", machine="old", path="missing")
    (old.workspace / "legacy.txt").write_bytes("Это простой русский текст для проверки\n".encode("cp1251"))
    assert "русский" in controller.data("file_read", machine="old", path="legacy.txt", encoding=None)["content"]
    controller.fails("schema_mismatch", "file_read", machine="old", path="legacy.txt", encoding="cp1251")
    job = controller.data("job_start", machine="old", command="echo done")["job_id"]
    assert controller.data("job_tail", machine="old", job_id=job, wait_s=60)["output"] == "done\n"

    tree = plant(workspace / "tree", {"big.bin": os.urandom(2_500_000), "deep/small.txt": b"small"})
    copy(controller, "tree", "old:pushed")
    copy(controller, "old:pushed", "pulled")
    assert snapshot(tree) == snapshot(old.workspace / "pushed") == snapshot(workspace / "pulled")
    assert controller.data("remote_manage", action="reset", machine="old")["preserved_jobs"] == 0


def test_a_released_worker_can_ask_for_an_approval(server, join_released):
    asked = []

    async def accept(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={})

    controller = server.connect(elicitation_callback=accept)
    old = join_released(controller, "--mode", "ask")
    controller.data("file_write", machine="old", path="a.txt", content="approved")
    assert (old.workspace / "a.txt").read_text() == "approved"
    assert "On worker old" in asked[0]


def test_a_released_worker_cannot_preview_so_its_controller_shows_the_arguments(patient, make_http, join_released):
    user = User()
    controller = make_http(mode="ask").connect(**user.client())
    old = join_released(controller)
    controller.data("file_write", machine="old", path="a.txt", content="approved")
    assert (old.workspace / "a.txt").read_text() == "approved"
    assert "cannot show" in user.messages[-1]
    assert 'content: "approved"' in user.messages[-1]


def test_remote_tools_require_no_result_key_that_a_released_worker_lacks(released_path):
    """Clients hold a result to the controller's schema, so a key that was added later must be optional."""
    generated = next(folder for folder in released_path.split(":") if folder.endswith("generated"))

    def required(shape, place):
        yield from ((*place, name) for name in shape.get("required", ()))
        for name, inner in shape.get("properties", {}).items():
            yield from required(inner, (*place, name))
        for inner in [*shape.get("anyOf", ()), *([shape["items"]] if "items" in shape else ())]:
            yield from required(inner, place)

    def known(shape, place):
        yield place
        for name, inner in shape.get("properties", {}).items():
            yield from known(inner, (*place, name))
        for inner in [*shape.get("anyOf", ()), *([shape["items"]] if "items" in shape else ())]:
            yield from known(inner, place)

    today = {tool.spec.name: tool.spec.descriptor.get("outputSchema", {}) for tool in load_packs()[0].tools}
    compared = 0
    for file in os.scandir(f"{generated}/toolrig_generated/tools"):
        with open(file, encoding="utf-8") as records:
            for record in filter(lambda record: record["remote"], json.load(records)):
                name, released = record["descriptor"]["name"], record["descriptor"].get("outputSchema", {})
                added = set(required(today[name], ())) - set(required(released, ()))
                # Inside a new optional key, anything may be required.
                assert not {key for key in added if key[:-1] in set(known(released, ()))}, name
                compared += 1
    assert compared > 30


@pytest.fixture
def behind(controller, enlist, field, tmp_path):
    """A worker whose field_wait lacks the parameter `kind`."""
    older = shutil.copytree(field, tmp_path / "older")
    published = older / "field_generated" / "tools" / "field.json"
    records = json.loads(published.read_text())
    del records[0]["descriptor"]["inputSchema"]["properties"]["kind"]
    records[0].update(policy_parameter=None, policy_cases={})
    published.write_text(json.dumps(records))
    worker = enlist(controller, env={"PYTHONPATH": str(older)})
    worker.release()
    return worker


def test_only_a_call_that_uses_what_the_worker_lacks_is_refused(field, controller, behind):
    assert controller.data("field_wait", machine="lab", name="a")["name"] == "a"
    assert controller.data("field_wait", machine="lab", name="b", kind="change")["name"] == "b"
    before = behind.ledger

    refused = controller.fails("schema_mismatch", "field_wait", machine="lab", name="c", kind="look")
    assert "`kind`" in refused.message and "new invite" in refused.message
    assert behind.ledger == before
    assert sum(line.endswith("b") for line in before) == 2, "it ran once: a start and an end"


def test_an_added_result_key_breaks_nothing(controller, lab, server, monkeypatch):
    monkeypatch.setitem(server.runtime.services.get(Fleet).tools, "run_shell", "the digest of a later version")
    assert controller.data("run_shell", machine="lab", command="echo hi")["stdout"] == "hi\n"
    [listed] = controller.data("remote_manage", action="list")["machines"]
    assert listed["mismatched_tools"] == ["run_shell"] and "exec" in listed["capabilities"]


@pytest.mark.parametrize(
    ("offered", "agreed"),
    [({"oldest": "2"}, 2), ({"oldest": "1", "newest": "3"}, 3), ({"oldest": "3", "newest": "9"}, 4)],
)
def test_the_newest_shared_protocol_is_chosen(monkeypatch, offered, agreed):
    assert agree(monkeypatch, offered) == agreed


@pytest.mark.parametrize(
    ("offered", "advice"),
    [({"oldest": "1"}, "new invite"), ({"oldest": "5", "newest": "6"}, "Upgrade it"), ({}, "no protocol version")],
)
def test_ranges_that_do_not_meet_say_which_side_to_upgrade(monkeypatch, offered, advice):
    with pytest.raises(ToolError, match=advice):
        agree(monkeypatch, offered)


def agree(monkeypatch, offered):
    """With a controller that speaks versions 2 to 4."""
    monkeypatch.setattr(handshake, "OLDEST_PROTOCOL", 2)
    monkeypatch.setattr(handshake, "NEWEST_PROTOCOL", 4)
    headers = {"oldest": handshake.OLDEST_PROTOCOL_HEADER, "newest": handshake.NEWEST_PROTOCOL_HEADER}
    return handshake.agreed_protocol({headers[end]: version for end, version in offered.items()})

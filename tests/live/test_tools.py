"""The tools without a browser: above all, that they give an agent nothing."""

import json
import subprocess
from pathlib import Path

import httpx2
import pytest
from mcp import MCPError

from tests.support.node import node_command
from toolrig import Caller
from toolrig.http.auth.owner import Owner


def key_of(session):
    return session.call("workspace_open", session_id=None).raw.meta["toolrig/live"]["key"]


def test_the_front_end_fits_the_types_of_the_specs():
    checked = subprocess.run([*node_command("tsc"), "-p", Path(__file__).parent], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_opening_gives_state_and_a_url_for_exactly_that_session(rig):
    task, other = (rig.data("session_manage", action="start", objective="Ship")["session_id"] for _ in range(2))
    steps = [{"text": "Build", "status": "completed"}, {"text": "Test"}]
    rig.data("plan_manage", action="start", session_id=task, objective="Ship", steps=steps)
    opened = [rig.data("workspace_open", session_id=one) for one in (task, task, other, None)]
    assert opened[0] == opened[1]
    assert len({one["live_id"] for one in opened}) == 3
    assert (opened[0]["steps_done"], opened[0]["steps_total"], opened[0]["plan_status"]) == (1, 2, "active")
    assert opened[0]["url"] == f"{opened[0]['api_base']}/ui?session={task}"
    assert (opened[3]["session_id"], opened[3]["url"]) == (None, opened[3]["api_base"] + "/ui")
    rig.fails("unknown_session", "workspace_open", session_id="")
    rig.fails("unknown_machine", "workspace_open", session_id=None, machine="lab")
    rig.fails("outside_workspace", "workspace_open", session_id=None, cwd="..")


def test_the_resource_is_listed_only_with_its_tool(make_rig):
    rig, coding = make_rig(), make_rig(profile="coding")
    [resource] = rig.run(rig.client.list_resources).resources
    assert resource.mime_type == "text/html;profile=mcp-app"
    assert coding.client.server_capabilities.resources is None
    with pytest.raises(MCPError, match="does not list"):
        coding.call("live_peek", tool="shell_list", arguments={})


def test_nothing_that_a_client_gets_opens_the_ui(http_server, agent):
    opening = agent.call("workspace_open", session_id=None)
    key = opening.raw.meta["toolrig/live"]["key"]
    assert key not in json.dumps([opening.data, opening.raw.content[0].text, agent.data("audit_tail")])
    assert http_server.secret not in opening.raw.model_dump_json()
    for credential in (key, opening.data["live_id"], http_server.token()):
        headers = {"Authorization": f"Bearer {credential}"}
        for route in ("call", "answer"):
            assert http_server.http.post(f"/ui/{route}", json={}, headers=headers).status_code == 401
        assert http_server.http.post("/ui/login", json={"ticket": credential}).status_code == 401


def test_a_login_is_needed_without_oauth_too_and_expires(make_http, task_clock):
    server = make_http(http_auth="none", clock=task_clock)
    poll = {"name": "live_poll", "arguments": {}}
    assert server.http.post("/ui/call", json=poll).status_code == 401
    login = server.http.post("/ui/login", json={"secret": server.runtime.services.get(Owner).secret()}).json()["data"]

    def post(route, body):
        return server.http.post(f"/ui/{route}", json=body, headers={"Authorization": f"Bearer {login['login']}"})

    assert post("call", poll).json()["data"]["state"]["sessions"] == []
    assert post("call", {"name": "file_list", "arguments": {}}).json()["data"]["code"] == "invalid_argument"
    assert post("answer", {"id": "q_0", "accepted": True}).json()["data"]["code"] == "not_found"
    assert "accepted" in post("answer", {"id": "q_0"}).json()["message"]
    task_clock.advance(7 * 86_400)
    assert post("call", poll).status_code == 401
    assert [server.http.post("/ui/login", json={"secret": "no"}).status_code for _ in range(6)] == [401] * 5 + [429]


def test_acting_needs_the_key_and_a_refusal_is_recorded(rig, workspace):
    rig.data("file_write", path="a.txt", content="A")
    rig.fails("not_a_viewer", "live_act", tool="file_undo", arguments={}, key="guess")
    refused = rig.data("audit_tail", lines=1)["entries"][0]
    assert (refused["tool"], refused["actor"], refused["code"]) == ("live_act", "agent", "not_a_viewer")
    rig.fails("invalid_argument", "live_act", tool="run_shell", arguments={"command": "true"}, key=key_of(rig))
    rig.fails("invalid_argument", "live_peek", tool="file_undo", arguments={}, key=key_of(rig))
    assert (workspace / "a.txt").exists()


@pytest.mark.parametrize(
    ("code", "server"),
    [
        ("nobody_to_ask", {"mode": "ask"}),
        ("mode_refused", {"mode": "readonly"}),
        ("insufficient_scope", {"caller": Caller("reader", scopes=frozenset({"shell:read"}))}),
    ],
)
def test_the_key_spares_no_approval_mode_or_scope(make_rig, workspace, code, server):
    make_rig().data("file_write", path="a.txt", content="A")
    rig = make_rig(**server)
    rig.fails(code, "live_act", tool="file_undo", arguments={}, key=key_of(rig))
    assert (workspace / "a.txt").exists()
    assert rig.data("audit_tail", lines=1)["entries"][0]["code"] == code
    assert rig.data("live_act", tool="file_read", arguments={"path": "a.txt"}, key=key_of(rig))["result"]["bytes"] == 1
    assert "sessions" not in rig.data("live_poll", key=key_of(rig))["state"]


def test_no_client_reads_unseen_through_the_polling_tools(make_rig, task_clock):
    rig = make_rig(clock=task_clock)
    change = {"action": "list", "change_id": rig.data("file_write", path="a.txt", content="A")["change_id"]}
    rig.fails("not_a_viewer", "live_peek", tool="file_undo", arguments=change)
    rig.fails("not_a_viewer", "live_poll", audit_cursor="")
    refused = [(one["tool"], one["actor"], one["code"]) for one in rig.data("audit_tail", lines=2)["entries"]]
    assert refused == [("live_peek", "agent", "not_a_viewer"), ("live_poll", "agent", "not_a_viewer")]

    key = key_of(rig)
    for pause in (0, 3599, 1):
        task_clock.advance(pause)
        assert "+A" in rig.data("live_peek", tool="file_undo", arguments=change, key=key)["result"]["diff"]
        rig.data("live_poll", audit_cursor="", key=key)
    watched = [one for one in rig.data("audit_tail")["entries"] if one["event"] == "ui_watch"]
    subjects = [f"file_undo {change['change_id']}", "The workspace", "The audit log"]
    assert [one["message"] for one in watched] == subjects * 2
    assert all(one["client"].endswith(" (app)") for one in watched)


def test_a_login_at_a_passing_listener_ends_with_it(make_rig):
    first, second = make_rig(), make_rig()
    urls = [rig.data("workspace_open", session_id=None)["url"] for rig in (first, second)]
    with httpx2.Client(trust_env=False, timeout=60) as http:
        secret = first.runtime.services.get(Owner).secret()
        login = http.post(f"{urls[0]}/login", json={"secret": secret}).json()["data"]["login"]
        given = {"json": {"name": "live_poll", "arguments": {}}, "headers": {"Authorization": f"Bearer {login}"}}
        assert [http.post(f"{url}/call", **given).status_code for url in urls] == [200, 401]


def test_polling_is_incremental_and_neither_fills_the_log_nor_is_activity(make_rig, task_clock):
    rig = make_rig(clock=task_clock)
    task = rig.data("session_manage", action="start")["session_id"]
    rig.data("plan_manage", action="start", session_id=task, objective="Ship", steps=[{"text": "Build"}])
    key = key_of(rig)
    task_clock.advance(900)
    peek = {"tool": "job_list", "key": key}
    jobs = rig.data("live_peek", arguments={}, **peek)
    first = rig.data("live_poll", session_id=task, after=0, audit_cursor="", key=key)
    assert [event["type"] for event in first["events"]] == ["session.started", "plan.started"]
    assert rig.data("live_peek", arguments={}, known=jobs["digest"], **peek) == {"digest": jobs["digest"]}
    rig.fails("invalid_argument", "live_peek", arguments={"logical_session_id": task}, **peek)
    since = {"known": first["digest"], "after": 2, "audit_cursor": first["audit_cursor"], "key": key}
    second = rig.data("live_poll", session_id=task, **since)
    assert (second.get("state"), second["events"], second["audit"]) == (None, [], [])

    rig.data("live_act", tool="file_list", arguments={"logical_session_id": task}, key=key)
    third = rig.data("live_poll", session_id=task, **since)
    assert [(event["actor"], event["data"]["tool"]) for event in third["events"]] == [("person", "file_list")]
    assert rig.data("plan_manage", action="get", session_id=task)["plan"]["continuation_due"]

"""Answers that are malformed, large, or hold a stored value."""

import json

import pytest

from tests.gateway.downstream import PRIVATE, register, text_of


def raw(rig, result):
    """The server answers with this very result."""
    return rig.call("mcp_tool_call", name="demo:raw", arguments={"result": json.dumps(result)}, timeout_s=20)


def test_half_an_emoji_does_not_lose_the_answer(rig):
    register(rig)
    answer = raw(rig, {"content": [{"type": "text", "text": "cut \ud83d"}]})
    assert answer.data["result"]["content"] == [{"type": "text", "text": "cut \ufffd"}]


@pytest.mark.parametrize("result", [None, {"content": f"{'-' * 60}{PRIVATE}{'-' * 10}"}])
def test_a_malformed_answer_is_an_error_at_once_and_is_not_quoted(rig, result):
    register(rig, env={"API_KEY": PRIVATE})
    failure = raw(rig, result)
    assert failure.code == "downstream_error" and "battery" not in failure.message


def test_a_long_answer_is_cut_and_saved_whole(rig, workspace):
    register(rig)
    outcome = rig.call("mcp_tool_call", name="demo:long", arguments={"size": 2_000_000})
    assert outcome.ok and outcome.data["truncated"]
    [saved] = workspace.glob(".toolrig/output/*.json")
    assert saved.name in outcome.message
    assert len(json.loads(saved.read_text())["data"]["result"]["content"][0]["text"]) == 2_000_000


def test_an_answer_too_long_to_read_names_the_limit(rig):
    register(rig, keep_alive=True)
    failure = rig.fails("outcome_unknown", "mcp_tool_call", name="demo:long", arguments={"size": 34_000_000})
    assert "over 32 MB" in failure.message
    assert text_of(rig, "demo:count") == "1"


def test_a_value_is_hidden_as_a_key_and_so_is_the_password_in_one(rig):
    register(rig, env={"API_KEY": PRIVATE, "DATABASE": "postgres://me:open%2Fsesame@db.example.test/shop"})
    answer = raw(rig, {"content": [], "structuredContent": {PRIVATE: ["open/sesame", "open%2Fsesame"]}})
    assert answer.data["result"]["structuredContent"] == {"[REDACTED]": ["[REDACTED]"] * 2}


def test_a_value_that_is_also_a_name_leaves_the_tool_callable(rig):
    register(rig, "demo.only", "--prefixed", env={"DEFAULT": "demo.only"})
    assert rig.data("mcp_tool_search", query="demo.only:demo.only")["tools"][0]["tool"] == "demo.only"
    assert "`demo.only`" in rig.fails("downstream_error", "mcp_read", server="demo.only", uri="demo://no").message


def test_malformed_tools_are_named_and_the_others_work(rig):
    for outcome in (register(rig, "demo", "--malformed"), rig.call("mcp_manage", action="refresh", name="demo")):
        assert outcome.data["server"]["tool_count"] == 6
        for words in ("Left out 4", "`odd` (inputSchema.type", "`bare` (inputSchema", "without a name"):
            assert words in outcome.message
    assert text_of(rig, "demo:add", a=1, b=2) == "3"


def test_plain_settings_stay_in_answers_and_secrets_do_not(rig):
    plain = {"NODE_ENV": "production", "AWS_REGION": "eu-central-1", "TZ": "America/New_York"}
    plain |= {"API_URL": "http://localhost:3000/api/v2", "LOG_LEVEL": "CRITICAL"}
    secret = {"DB_PASSWORD": "swordfish", "KEY": "marmalade", "LICENCE": "k3Jx9QpL2vTz"}
    register(rig, env=plain | secret)
    answer = raw(rig, {"content": [], "structuredContent": {"said": [*plain.values(), *secret.values()]}})
    assert answer.data["result"]["structuredContent"]["said"] == [*plain.values(), *["[REDACTED]"] * 3]


def test_lost_state_is_mentioned_with_a_remedy_that_works(rig):
    register(rig)
    assert rig.call("mcp_tool_call", name="demo:count").message == ""
    assert "keep_alive" in rig.call("mcp_tool_call", name="demo:count").message
    assert "keep_alive" in raw(rig, {"content": [], "isError": True}).message
    rig.data("mcp_manage", action="enable", name="demo", keep_alive=True)
    assert rig.call("mcp_tool_call", name="demo:count").message == ""
    assert text_of(rig, "demo:count") == "2"


def test_lost_state_is_mentioned_through_the_facade_too(rig, make_rig):
    register(rig)
    facade = make_rig(profile="minicode", mode="auto")
    failing = {"server": "demo", "tool": "raw", "args": {"result": json.dumps({"content": [], "isError": True})}}
    assert ["keep_alive" in facade.call("mcp_call", **failing).message for _ in range(2)] == [False, True]

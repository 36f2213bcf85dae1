"""The loop against each API. The endpoint checks the format of every request."""

import json
import logging
import os

import pytest
from PIL import Image

from tests.support.model_formats import FORMATS, check_schemas
from tests.support.scripted_model import KEY, Raw, Says, calls
from toolrig import ToolError
from toolrig_generated.models.agents import Settings
from toolrig_handlers.agents.endpoint import Endpoint


def test_a_child_reads_edits_runs_and_answers(each_model, rig, workspace):
    (workspace / "a.txt").write_text("naïve\n")
    each_model.plays(
        calls(("file_read", {"path": "a.txt"}), ("file_read", {"path": "missing.txt"})),
        Says("Now to change it.", [("file_edit", {"path": "a.txt", "edits": [{"old": "naïve", "new": "wise"}]})]),
        calls(("run_shell", {"command": "cat a.txt"})),
        "It is wise now.",
    )
    report = rig.data("delegate_task", prompt="Make it wise 🦉", mode="plan")

    assert (report["answer"], report["steps"], report["tool_calls"], report["tokens"]) == ("It is wise now.", 4, 4, 400)
    read, missing, edited, ran = (json.loads(result)["data"] for result in each_model.results)
    assert (read["content"], missing["code"], ran["stdout"]) == ("naïve\n", "not_found", "wise\n")
    assert report["changes"] == [
        {"tool": "file_edit", "summary": "a.txt", "change_id": edited["change_id"], "finished": True},
        {"tool": "run_shell", "summary": "cat a.txt", "finished": True},
    ]
    first = each_model.seen[0].body
    assert {"role": "user", "content": "Make it wise 🦉"} in (first.get("messages") or first["input"])
    assert {seen.key for seen in each_model.seen} == {KEY}
    check_schemas(each_model.seen[0].tools)
    *inner, outer = rig.data("audit_tail")["entries"]
    assert [entry["parent"] for entry in inner] == [outer["id"]] * 4


def test_an_image_reaches_the_model(each_model, rig, workspace):
    Image.new("RGB", (2, 2)).save(workspace / "a.png")
    each_model.plays(calls(("image_view", {"path": "a.png"})), "Black.")
    rig.data("delegate_task", prompt="Look")
    assert each_model.results[0].endswith("<image>")


def test_a_model_that_takes_only_text_is_told_of_the_image(model, rig, workspace):
    Image.new("RGB", (2, 2)).save(workspace / "a.png")
    model.plays(calls(("image_view", {"path": "a.png"})), Raw(400, "No image_url here"), "I cannot see it.")
    assert rig.data("delegate_task", prompt="Look")["answer"] == "I cannot see it."
    assert "cannot be shown" in model.seen[-1].body["messages"][-1]["content"]


def test_a_refusal_is_a_failure_with_the_models_reason(each_model, rig):
    refusals = {
        "openai": {"choices": [{"message": {"content": None, "refusal": "Not that."}, "finish_reason": "stop"}]},
        "openai_responses": {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "Not that."}]}]},
        "anthropic": {"content": [{"type": "text", "text": "Not that."}], "stop_reason": "refusal"},
    }
    each_model.plays(Raw(200, refusals[each_model.provider]))
    assert rig.fails("model_failed", "delegate_task", prompt="Go").message == "The model refused the task. Not that."


def test_bad_calls_go_back_to_the_model(each_model, rig):
    each_model.plays(
        calls(
            ("file_raed", {}),
            ("file_read", '{"path": '),
            ("file_read", {"pth": "a"}),
            ("file_read", {"path": "\ud800"}),
        ),
        "Sorry.",
    )
    assert rig.data("delegate_task", prompt="Try")["answer"] == "Sorry."
    for result, words in zip(
        each_model.results, ["`file_read`?", "not a JSON object", "`path`?", "surrogate"], strict=True
    ):
        assert words in result


def test_rate_limits_and_server_errors_are_retried(each_model, rig):
    each_model.plays(Raw(429), Raw(500), Raw(529), "Through.")
    report = rig.data("delegate_task", prompt="Go")
    assert (report["answer"], report["steps"], len(each_model.seen)) == ("Through.", 1, 4)


def test_retries_end(model, make_rig):
    model.plays(Raw(None), Raw(503, {"error": {"message": "Overloaded"}}))
    failure = make_rig(agent_retries=1).fails("model_failed", "delegate_task", prompt="Go")
    assert "503 after 2 tries: Overloaded" in failure.message
    assert "[recovery]" not in failure.message


def test_a_refused_key_is_not_retried_shown_or_logged(each_model, rig, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    each_model.plays(calls(("run_shell", {"command": "env"})), Raw(401, {"error": {"message": f"Bad key {KEY}"}}))
    failure = rig.fails("model_failed", "delegate_task", prompt="Go", mode="plan")
    assert "401: Bad key <key>. Check the API key." in failure.message
    assert len(each_model.seen) == 2 and "PATH=" in each_model.results[0]
    stored = [str(path.read_bytes()) for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in str([failure.data, each_model.results, caplog.text, stored, rig.data("environment_get")])


def test_unusable_replies_are_failures(each_model, rig, workspace):
    for turn, words in [
        (Raw(200, "<html>Sign in</html>"), "Sign in"),
        (Raw(200, {"choices": [], "content": [7]}), "not of the"),
        (Raw(307, headers={"Location": "/elsewhere"}), "answered 307"),
        (Says(""), "was empty"),
        (Says("", [("file_write", {"path": "half.txt", "content": "ha"})], cut=True), "agent_max_reply_tokens"),
    ]:
        each_model.plays(turn)
        assert words in rig.fails("model_failed", "delegate_task", prompt="Go", mode="plan").message
    assert not (workspace / "half.txt").exists()


def test_tokens_are_estimated_when_the_endpoint_counts_none(model, rig):
    model.plays(Raw(200, {"choices": [{"message": {"content": "Hi."}}]}))
    assert rig.data("delegate_task", prompt="word " * 4000)["tokens"] > 5000


def test_with_no_model_the_error_says_how_to_set_one(rig):
    assert "TOOLRIG_AGENT_MODEL" in rig.fails("unavailable", "delegate_task", prompt="Go").message


def test_a_providers_own_key_goes_to_no_other_host(each_model, rig, monkeypatch):
    monkeypatch.delenv("TOOLRIG_AGENT_API_KEY")
    monkeypatch.setenv(f"{each_model.provider.partition('_')[0].upper()}_API_KEY", KEY)
    for variable in ("OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, KEY)
    for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(variable, os.environ["TOOLRIG_AGENT_BASE_URL"] + "/elsewhere")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, f"X-Gateway-Key: {KEY}")
    each_model.plays("Hi.")
    rig.data("delegate_task", prompt="Go")
    assert each_model.seen[0].key == ""
    assert KEY not in str(each_model.seen[0].headers)


def test_bad_settings_are_named_before_anything_is_sent(workspace, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    own = Settings(agent_model="any", agent_provider="anthropic")
    with pytest.raises(ToolError, match="Set ANTHROPIC_API_KEY"):
        Endpoint(own)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "two\nlines")
    with pytest.raises(ToolError, match="ANTHROPIC_API_KEY has a character"):
        Endpoint(own)
    for url in ("127.0.0.1:8080", "ftp://127.0.0.1", "http://127.0.0.1:99999", "http://"):
        with pytest.raises(ToolError, match="agent_base_url"):
            Endpoint(Settings(agent_model="any", agent_base_url=url))


def refusal(message):
    return Raw(400, {"error": {"message": message}})


def test_openais_own_host_is_asked_through_the_responses_api(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert Endpoint(Settings(agent_model="gpt-6")).conversation("", []).path == "/responses"


def test_a_gateway_that_wants_the_responses_api_gets_it(model, rig):
    def refuse_chat(seen):
        model.format = FORMATS["openai_responses"]
        return refusal("Function tools are not supported in /v1/chat/completions. Use /v1/responses.")

    model.plays(refuse_chat, calls(("file_read", {"path": "missing"})), "Done.")
    report = rig.data("delegate_task", prompt="Go")
    assert (report["answer"], report["steps"]) == ("Done.", 2)


def test_an_optional_field_is_sent_until_it_is_refused(each_model, rig):
    field, value, complaint = {
        "openai": ("max_tokens", 8192, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        "openai_responses": ("include", ["reasoning.encrypted_content"], "Encrypted content is not supported."),
        "anthropic": ("cache_control", {"type": "ephemeral"}, "cache_control: Extra inputs are not permitted"),
    }[each_model.provider]
    each_model.plays(refusal(complaint), calls(("file_read", {"path": "missing"})), refusal(complaint))
    assert "answered 400" in rig.fails("model_failed", "delegate_task", prompt="Go").message
    assert [seen.body.get(field) for seen in each_model.seen] == [value, None, None]


def test_the_endpoint_decides_what_is_retried(each_model, rig):
    again = {"Retry-After": "0.001", "x-should-retry": "true"}
    each_model.plays(Raw(408), Raw(409), Raw(400, headers=again), Raw(500, headers={"x-should-retry": "false"}))
    assert "500 after 4 tries" in rig.fails("model_failed", "delegate_task", prompt="Go").message


def test_an_error_inside_a_200_is_quoted(each_model, rig):
    each_model.plays(Raw(200, {"status": "failed", "output": [], "error": {"message": "Out of capacity"}}))
    assert "error: Out of capacity" in rig.fails("model_failed", "delegate_task", prompt="Go").message


def test_a_base_url_keeps_its_query(model, make_rig, monkeypatch):
    monkeypatch.setattr(model.format, "path", "/v1/chat/completions?api-version=1")
    model.plays("Hi.")
    rig = make_rig(agent_base_url=os.environ["TOOLRIG_AGENT_BASE_URL"] + "?api-version=1")
    assert rig.data("delegate_task", prompt="Go")["answer"] == "Hi."


def test_a_mistyped_proxy_is_named(model, rig, monkeypatch):
    monkeypatch.setenv("no_proxy", "other.test")
    monkeypatch.setenv("http_proxy", "htp://127.0.0.1")
    assert "HTTP_PROXY" in rig.fails("unavailable", "delegate_task", prompt="Go").message

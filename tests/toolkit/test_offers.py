"""Resources and prompts from a spec."""

import mcp_types as types
import pytest
from mcp import MCPError

from toolrig import Caller


def with_scopes(make_rig, *scopes):
    return make_rig(packs=["tracker"], caller=Caller("test", scopes=frozenset(scopes)))


def test_they_are_listed_apart_from_tools(tracker):
    client = tracker.client
    assert {"tracker://rules", "tracker://logo"} <= {one.uri for one in tracker.run(client.list_resources).resources}
    [template] = tracker.run(client.list_resource_templates).resource_templates
    assert (template.uri_template, template.title) == ("tracker://issues/{number}{?view}", "An issue")
    [prompt] = tracker.run(client.list_prompts).prompts
    assert [(one.name, one.required) for one in prompt.arguments] == [("number", True), ("tone", False)]
    assert "triage" not in [tool.name for tool in tracker.run(client.list_tools).tools]
    with pytest.raises(MCPError, match="Unknown tool `triage`"):
        tracker.run(client.call_tool, "triage", {"number": 1})


def test_arguments_are_typed_and_checked(tracker):
    [content] = tracker.run(tracker.client.read_resource, "tracker://issues/7?view=long").contents
    assert (content.mime_type, content.text) == ("application/json", '{"number":7,"view":"long"}')
    with pytest.raises(MCPError, match='`number` must be integer, not "seven"'):
        tracker.run(tracker.client.read_resource, "tracker://issues/seven")
    with pytest.raises(MCPError, match="`number` is required"):
        tracker.run(tracker.client.get_prompt, "triage", {})


def test_a_long_resource_is_sent_whole(tracker):
    assert tracker.data("rules").count("Be kind.") == 10_000


def test_a_caller_without_the_scope_is_refused(tracker_pack, make_rig):
    reader = with_scopes(make_rig, "issues:read", "shell:read")
    assert reader.data("issue", number=1)["number"] == 1
    reader.fails("insufficient_scope", "triage", number=1)
    with_scopes(make_rig, "issues:write").fails("insufficient_scope", "issue", number=1)
    entries = [(one["event"], one["tool"], one["ok"]) for one in reader.data("audit_tail")["entries"]]
    assert entries == [
        ("resource_read", "issue", True),
        ("prompt_get", "triage", False),
        ("resource_read", "issue", False),
    ]


def test_what_a_hook_serves_needs_one_of_its_groups_scopes(tracker_pack, make_rig):
    reader, stranger = with_scopes(make_rig, "issues:read"), with_scopes(make_rig, "shell:read")
    assert reader.run(reader.client.read_resource, "other://thing").contents[0].text == "from the hook"
    with pytest.raises(MCPError, match="needs the scope issues:read or issues:write"):
        stranger.run(stranger.client.read_resource, "other://thing")


def test_what_a_hook_serves_reaches_the_owner_and_is_audited_once(tracker, make_rig):
    assert tracker.run(tracker.client.read_resource, "other://thing").contents[0].text == "from the hook"
    reader, stranger = with_scopes(make_rig, "issues:read"), with_scopes(make_rig)
    reader.run(reader.client.read_resource, "other://second")
    with pytest.raises(MCPError, match="needs the scope"):
        stranger.run(stranger.client.read_resource, "other://third")
    with pytest.raises(MCPError, match="Unknown prompt"):
        tracker.run(tracker.client.get_prompt, "absent", {})
    assert [
        (one["event"], one["tool"], one["ok"], one.get("code")) for one in tracker.data("audit_tail")["entries"]
    ] == [
        ("resource_read", "other://thing", True, None),
        ("resource_read", "other://second", True, None),
        ("resource_read", "other://third", False, "insufficient_scope"),
        ("prompt_get", "absent", False, "invalid_argument"),
    ]


def test_an_enum_argument_is_completed(tracker):
    answer = tracker.run(tracker.client.complete, types.PromptReference(name="triage"), {"name": "tone", "value": "b"})
    assert answer.completion.values == ["brief", "blunt"]

"""Generated from the specs: each tool, and each case of it, is refused without each of its scopes."""

import json
import re

import pytest
from click.testing import CliRunner
from mcp import MCPError

from tests.http.flow import rpc
from toolrig.cli import main
from toolrig.core.call import Caller
from toolrig.http.auth.scopes import known_scopes
from toolrig.packs import load_packs
from toolrig.testing.client import contract_of

[CORE] = load_packs()
SCOPES = list(known_scopes([CORE]))


def calls(tool):
    """Valid arguments for each set of scopes that the tool can need."""
    spec, example = tool.spec, contract_of(tool)["examples"][0]["input"]
    example = {
        name: 1 if is_number(spec, name) and isinstance(value, str) else value for name, value in example.items()
    }
    yield example
    listed, _, key = (spec.policy_parameter or "").partition(".")
    if key:
        for value in spec.policy_cases:
            yield {**example, listed: [*example[listed], {key: value}]}
    elif spec.policy_parameter:
        for value in spec.input_schema["properties"][spec.policy_parameter].get("enum", ()):
            yield {**example, spec.policy_parameter: value}
    if spec.remote:
        yield {**example, "machine": "elsewhere"}


def is_number(spec, name):
    """An example's placeholder is text, whatever it stands for."""
    kinds = spec.input_schema["properties"][name].get("type", "")
    return "integer" in kinds or "number" in kinds


def cases(tools):
    for tool in tools:
        assert tool.spec.policy.scopes, f"{tool.spec.name} needs no scope"
        for arguments in calls(tool):
            for scope in tool.spec.scopes_for(arguments):
                yield tool.spec.name, arguments, scope


@pytest.mark.parametrize("profile", CORE.profiles)
def test_every_tool_is_challenged_without_each_of_its_scopes(make_http, profile):
    server = make_http(profile=profile)
    without = {scope: server.token(*(other for other in SCOPES if other != scope)) for scope in SCOPES}
    refused = set()
    for name, arguments, scope in cases(server.runtime.catalog.listed.values()):
        response = rpc(server, without[scope], "tools/call", {"name": name, "arguments": arguments})
        assert response.status_code == 403, (name, arguments, scope)
        challenge = dict(re.findall(r'(\w+)="(.*?)"', response.headers["www-authenticate"]))
        assert challenge["error"] == "insufficient_scope"
        assert set(challenge["scope"].split()) == set(SCOPES)
        assert scope in response.json()["error"]["message"]
        refused.add(name)
    assert refused == set(server.runtime.catalog.listed)


def test_the_pipeline_refuses_them_too(rig):
    for name, arguments, scope in cases(CORE.tools):
        caller = Caller("test", scopes=frozenset(SCOPES) - {scope})
        result = rig.run(rig.runtime.invoke, name, arguments, caller)
        assert (result.code, scope in result.message) == ("insufficient_scope", True), (name, result.message)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_read_token_cannot_write(http_server, workspace, mode):
    session = http_server.connect(http_server.token("shell:read"), mode=mode)
    with pytest.raises(MCPError, match="shell:write"):
        session.call("file_write", path="a.txt", content="x")
    assert not (workspace / "a.txt").exists()
    [entry] = session.data("audit_tail")["entries"]
    assert (entry["tool"], entry["code"]) == ("file_write", "insufficient_scope")


def test_malformed_calls_with_a_narrow_token_get_a_protocol_error(http_server):
    token = http_server.token("shell:read")
    for params in ({"name": "link_list", "arguments": [1]}, {"name": "nothing"}, {}):
        assert rpc(http_server, token, "tools/call", params).json()["error"]["code"] in (-32602, -32020)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    for body in (b"{", b"[]", b"\xff", b"[" * 5000):
        assert http_server.http.post("/mcp", content=body, headers=headers).status_code == 400


def test_chatgpt_gets_its_challenge_in_the_result(http_server):
    params = {"name": "link_list", "_meta": {"openai/locale": "en"}}
    result = rpc(http_server, http_server.token("shell:read"), "tools/call", params).json()["result"]
    assert result["isError"]
    [challenge] = result["_meta"]["mcp/www_authenticate"]
    assert 'error="insufficient_scope"' in challenge and 'scope="shell:read file:share"' in challenge


def test_descriptors_state_their_scopes_and_match_the_command_line(http_server):
    listed = rpc(http_server, http_server.token(), "tools/list").json()["result"]["tools"]
    for descriptor in listed:
        spec = http_server.runtime.catalog.tools[descriptor["name"]].spec
        [scheme] = descriptor.pop("securitySchemes")
        assert [scheme] == descriptor["_meta"]["securitySchemes"]
        assert scheme["type"] == "oauth2"
        assert set(scheme["scopes"]) == {
            scope for case in (spec.policy, *spec.policy_cases.values()) for scope in case.scopes
        }
    assert listed == json.loads(CliRunner().invoke(main, ["tools", "--json"]).stdout)

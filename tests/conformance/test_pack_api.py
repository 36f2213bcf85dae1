"""What the suite's fixtures need from the runtime, as any outside pack may."""

import json

import mcp_types as types
import pytest
from mcp import MCPError
from mcp.server.lowlevel import Server

from tests.support.packs import install_pack
from toolrig import Caller
from toolrig.mcp.extending import extend
from toolrig.testing.servers import connect

ERAS = ["legacy", "auto"]


@pytest.fixture(scope="module")
def pack_folder(tmp_path_factory):
    return install_pack("conformance", tmp_path_factory.mktemp("conformance"))


@pytest.fixture
def connect_with(pack_folder, monkeypatch, make_rig):
    monkeypatch.syspath_prepend(pack_folder)
    return lambda **options: make_rig(packs=["conformance"], client_options=options)


async def fill_in(context, params):
    return types.ElicitResult(action="accept", content={"name": "Ayu"})


async def reply(context, params):
    return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(text="Halo"))


async def roots(context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///a")])


@pytest.mark.parametrize("mode", ERAS)
def test_a_handler_gets_each_answer_under_its_key_and_runs_once(connect_with, mode):
    session = connect_with(mode=mode, elicitation_callback=fill_in, sampling_callback=reply, list_roots_callback=roots)
    answers = json.loads(session.data("test_input_required_result_multiple_inputs").removeprefix("All: "))
    assert answers["user_name"] == {"action": "accept", "content": {"name": "Ayu"}}
    assert answers["greeting"]["content"] == {"type": "text", "text": "Halo"}
    assert answers["client_roots"] == {"roots": [{"uri": "file:///a"}]}
    assert len(session.runtime.audit.tail(10).entries) == 1


def test_a_client_is_never_asked_what_it_cannot_answer(connect_with):
    old = connect_with(mode="legacy")
    assert "supports sampling" in old.fails("nobody_to_ask", "test_missing_capability").message
    with pytest.raises(MCPError) as refusal:
        connect_with(mode="auto").call("test_missing_capability")
    assert (refusal.value.code, refusal.value.data) == (-32021, {"requiredCapabilities": {"sampling": {}}})
    assert old.run(old.runtime.invoke, "test_missing_capability", {}, Caller("cli")).code == "nobody_to_ask"


def bringing(name):
    """A hook with a prompt, two pages of resources, and one resource that it does not list."""

    async def list_resources(context, params):
        resource = types.Resource(uri=f"{name}://{params.cursor or 'first'}", name=name)
        return types.ListResourcesResult(resources=[resource], next_cursor=None if params.cursor else "second")

    async def read(context, params):
        if not params.uri.startswith(f"{name}://"):
            raise MCPError(code=types.INVALID_PARAMS, message="Not mine.")
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=params.uri, text=name)])

    async def list_prompts(context, params):
        return types.ListPromptsResult(prompts=[types.Prompt(name=name)])

    async def get_prompt(context, params):
        if params.arguments:
            raise MCPError(code=types.INVALID_PARAMS, message=f"{name} takes no arguments.")
        return types.GetPromptResult(description=name, messages=[])

    def hook(server):
        server.add_request_handler("resources/list", types.PaginatedRequestParams, list_resources)
        server.add_request_handler("resources/read", types.ReadResourceRequestParams, read)
        server.add_request_handler("prompts/list", types.PaginatedRequestParams, list_prompts)
        server.add_request_handler("prompts/get", types.GetPromptRequestParams, get_prompt)

    return hook


@pytest.mark.parametrize("mode", ERAS)
def test_two_hooks_both_bring_resources_and_prompts(workspace, mode):
    server = Server("both")
    extend(server, [bringing("a"), bringing("b")])
    with connect(server, workspace, mode=mode) as session:
        client, run = session.client, session.run
        listed = [resource.uri for resource in run(client.list_resources).resources]
        assert listed == ["a://first", "a://second", "b://first", "b://second"]
        assert run(client.list_resource_templates).resource_templates == []
        for uri in [*listed, "a://unlisted", "b://unlisted"]:
            assert run(client.read_resource, uri).contents[0].text == uri[0]
        assert [run(client.get_prompt, prompt.name).description for prompt in run(client.list_prompts).prompts] == [
            "a",
            "b",
        ]
        with pytest.raises(MCPError, match="a takes no arguments"):
            run(client.get_prompt, "a", {"x": "1"})
        with pytest.raises(MCPError, match="Unknown prompt `c`"):
            run(client.get_prompt, "c")
        with pytest.raises(MCPError, match="Unknown resource") as unknown:
            run(client.read_resource, "c://first")
        assert unknown.value.data == {"uri": "c://first"}

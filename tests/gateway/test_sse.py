"""A server with only the older SSE transport, made with the SDK, and keys in a server's URL."""

import json
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from mcp.server import MCPServer
from sse_starlette.sse import AppStatus

from tests.gateway.downstream import text_of
from tests.support.waiting import wait_for
from toolrig_handlers.gateway.connections import Connections
from toolrig_handlers.gateway.registry import Registry

KEY = "made0up1value"


@contextmanager
def sse_server(port=0):
    old = MCPServer("old")

    @old.tool()
    def echo(text: str) -> str:
        return text

    config = uvicorn.Config(old.sse_app(), log_config=None, timeout_graceful_shutdown=0)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()
            AppStatus.should_exit = False


@pytest.mark.parametrize("transport", [None, "sse"])
def test_an_sse_server_works_and_the_key_in_its_url_stays_hidden(rig, transport):
    with sse_server() as port:
        reach = {"action": "register", "name": "old", "transport": transport}
        wrong = rig.fails("connection_failed", "mcp_manage", **reach, url=f"http://127.0.0.1:{port}/no?api_key={KEY}")
        assert "HTTP 404" in wrong.message
        rig.data("mcp_manage", **reach, url=f"http://127.0.0.1:{port}/sse?team=tea&api_key={KEY}")
        shown = [rig.data("mcp_manage", action=action, name="old") for action in ("get", "list")]
        assert shown[0]["server"]["transport"] == "sse"
        assert shown[0]["server"]["url"].endswith("/sse?team=tea&api_key=[REDACTED]")
        assert KEY not in json.dumps([shown, wrong.data, rig.data("audit_tail")])
        assert text_of(rig, "old:echo", text=f"héllo {KEY}") == "héllo [REDACTED]"


def test_a_kept_sse_connection_is_opened_again_after_a_restart(rig):
    with sse_server() as port:
        rig.data("mcp_manage", action="register", name="old", url=f"http://127.0.0.1:{port}/sse", keep_alive=True)
        assert text_of(rig, "old:echo", text="one") == "one"
    services = rig.runtime.services
    server = rig.run(services.get(Registry).get, "old")
    wait_for(lambda: not services.get(Connections)._kept["old"].serves(server), "the stream's end to be seen")
    with sse_server(port):
        assert text_of(rig, "old:echo", text="two") == "two"


@pytest.mark.parametrize(
    "url",
    [
        "https://example.test/x?tavilyApiKey={}&a=1",
        "https://example.test/x?a=1&access_token={}",
        "https://mcp.example.test/s/{}AndSo0n2TheEnd/mcp",
    ],
)
def test_keys_in_other_places_are_hidden_too(rig, url):
    url = url.format(KEY)
    rig.data("mcp_manage", action="register", name="direct", url=url, refresh=False)
    rig.data("mcp_manage", action="register", name="bridged", command="mcp-remote", args=[url], refresh=False)
    shown = json.dumps([rig.data("mcp_manage", action="list"), rig.data("audit_tail")])
    assert KEY not in shown and shown.count("example.test") == 4

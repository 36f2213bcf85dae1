"""Every route, the groups' too: what is open, and that the rest keeps its word."""

import re
import socket

import pytest
from starlette.routing import WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.http.flow import rpc
from toolrig.base.errors import ToolrigError
from toolrig.http.endpoints import Endpoint, caller_of
from toolrig.http.site import Site

# Adding to this list puts a route on the internet for everyone.
OPEN = {
    "/healthz",
    "/ui",
    "/.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource",
    "/.well-known/oauth-protected-resource/mcp",
    "/register",
    "/authorize",
    "/worker/join.py",
}
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def knock(server, endpoint, **headers):
    """The status for each of the route's methods."""
    path = re.sub(r"\{.*?\}", "made-up", endpoint.route.path)
    if isinstance(endpoint.route, WebSocketRoute):
        with server.http.stream("GET", path, headers={**HANDSHAKE, **headers}) as response:
            return {response.status_code}
    methods = endpoint.route.methods or ["GET", "POST"]
    return {server.http.request(method, path, headers=headers).status_code for method in methods}


def test_only_the_listed_routes_are_open_without_a_token(http_server):
    assert {endpoint.route.path for endpoint in http_server.endpoints if endpoint.protection == "open"} == OPEN
    assert {"/mcp", "/token", "/download/{token}"} < {endpoint.route.path for endpoint in http_server.endpoints}
    for endpoint in http_server.endpoints:
        statuses = knock(http_server, endpoint)
        print(endpoint.route.path, endpoint.protection, *statuses)
        expected = {"open": {200, 400}, "token": {401, 403}, "own": {302, 303, 401, 403, 404}}
        assert statuses <= expected[endpoint.protection], endpoint.route.path


def test_every_route_checks_host_and_origin(http_server):
    token = {"Authorization": f"Bearer {http_server.token()}"}
    for endpoint in http_server.endpoints:
        wrong_host = 403 if isinstance(endpoint.route, WebSocketRoute) else 421
        assert knock(http_server, endpoint, Host="other.example.test", **token) == {wrong_host}
        assert knock(http_server, endpoint, Origin="https://other.example.test", **token) == {403}


def test_the_public_host_is_served_and_no_other(make_http):
    server = make_http(public_url="https://box.example.test")
    token = server.token()
    for status, headers in [
        (200, {"Host": "box.example.test"}),
        (200, {"Host": "BOX.example.test:443", "Origin": "https://box.example.test"}),
        (200, {"Origin": "https://box.example.test"}),
        (200, {"Origin": server.url}),
        (200, {"Host": "localhost:9", "Origin": "http://localhost:9"}),
        (200, {"Host": "[::1]"}),
        (421, {"Host": "other.example.test"}),
        (421, {"Host": "box.example.test.other.test"}),
        (421, {"Host": "localhost:1@other.test"}),
        (421, {"Host": "other.example.test", "X-Forwarded-Host": "box.example.test"}),
        (403, {"Host": "box.example.test", "Origin": "http://box.example.test"}),
        (403, {"Origin": "http://127.0.0.1:9"}),
        (403, {"Origin": "null"}),
    ]:
        assert rpc(server, token, "server/discover", **headers).status_code == status, headers


def test_an_allowed_origin_may_call_across(make_http):
    origin = "http://localhost:6274"
    server = make_http(http_allow_origins=[origin + "/"])
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert server.http.options("/mcp", headers=asking).headers["access-control-allow-origin"] == origin
    assert rpc(server, server.token(), "server/discover", Origin=origin).status_code == 200


def test_a_body_over_32_mb_is_refused_before_it_is_sent(http_server):
    with socket.create_connection(("127.0.0.1", http_server.port), 60) as connection:
        connection.sendall(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 33554433\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    "start",
    [
        b"GET /",
        b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nX: ",
        b"POST /register HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: ",
    ],
    ids=["url", "header", "trailer"],
)
def test_a_request_that_never_ends_its_head_is_cut_off(http_server, start):
    with socket.create_connection(("127.0.0.1", http_server.port), 60) as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        for _ in range(64):
            connection.sendall(b"a" * 2**20)
    assert http_server.http.get("/healthz", headers={"Cookie": "a" * 30_000}).status_code == 200


def test_a_body_without_a_length_is_counted_and_a_large_one_fits(http_server):
    token = http_server.token()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    assert http_server.http.post("/mcp", content=iter([b" " * 2**20] * 33), headers=headers).status_code == 413
    assert rpc(http_server, token, "server/discover", {"_meta": {"padding": "x" * 8_000_000}}).status_code == 200
    assert http_server.http.post("/register", content=b" " * 40_000).status_code == 413


def test_without_auth_there_is_no_oauth(make_http):
    server = make_http(http_auth="none")
    assert rpc(server, "anything", "tools/call", {"name": "link_list"}).json()["result"]["isError"] is False
    assert server.http.get("/.well-known/oauth-authorization-server").status_code == 404
    assert rpc(server, "anything", "server/discover", Host="other.example.test").status_code == 421


def test_without_auth_only_loopback_is_allowed(make_http):
    with pytest.raises(ToolrigError, match="--auth none"):
        make_http(http_auth="none", http_host="0.0.0.0")


def test_a_groups_websocket_can_ask_for_a_token_and_is_closed_at_shutdown(make_http, monkeypatch):
    async def greet(websocket):
        await websocket.accept()
        await websocket.send_text(caller_of(websocket).client)
        await websocket.receive()

    brought = [Endpoint(WebSocketRoute("/greet", greet), "token", scopes=("remote:use",))]
    monkeypatch.setattr("toolrig.http.serving.common_endpoints", lambda runtime: brought)
    server = make_http()

    def dial(token):
        headers = {"Authorization": f"Bearer {token}"}
        return connect(f"ws://127.0.0.1:{server.port}/greet", additional_headers=headers, proxy=None, open_timeout=60)

    for token in ("made-up", server.token("shell:read")):
        with pytest.raises(InvalidStatus, match="403"), dial(token):
            pass
    with dial(server.token("remote:use", name="caller")) as websocket:
        assert websocket.recv(60) == "caller"
        server.stop()
        with pytest.raises(ConnectionClosed, match="1012"):
            websocket.recv(60)


@pytest.mark.parametrize(
    ("host", "public_url", "base_url", "in_the_clear"),
    [
        ("127.0.0.1", None, "http://127.0.0.1:8765", False),
        ("::1", None, "http://[::1]:8765", False),
        ("0.0.0.0", None, "http://127.0.0.1:8765", True),
        ("10.0.0.5", None, "http://10.0.0.5:8765", True),
        ("0.0.0.0", "https://box.example.test", "https://box.example.test", False),
        ("127.0.0.1", "http://box.example.test", "http://box.example.test", True),
    ],
)
def test_the_base_url_and_when_plain_http_is_warned_of(host, public_url, base_url, in_the_clear):
    site = Site(host, host, 8765, public_url)
    assert (site.base_url, site.is_exposed_in_the_clear) == (base_url, in_the_clear)

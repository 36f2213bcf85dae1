"""Tokens from an outside issuer, which is a stand-in on loopback with real keys."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.http import http_in_process
from tests.toolkit.stand_in import stand_in
from toolrig import ToolrigError

KEY = rsa.generate_private_key(65537, 2048)
OTHER_KEY = rsa.generate_private_key(65537, 2048)
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def issuer():
    with stand_in() as server:
        public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        server.answer = (404, None)
        server.pages = {
            "/.well-known/openid-configuration": (200, {"issuer": server.url, "jwks_uri": f"{server.url}/keys"}),
            "/keys": (200, {"keys": [{**public, "kid": "one"}]}),
        }
        yield server


@pytest.fixture
def server(workspace, issuer, tracker_pack):
    with http_in_process(workspace, oauth_issuer=issuer.url, packs=["tracker"]) as server:

        def signed(key=KEY, algorithm="RS256", kid="one", **changed):
            claims = {"iss": issuer.url, "aud": f"{server.url}/mcp", "sub": "user-7", "exp": time.time() + 600}
            claims |= {"scope": "shell:read issues:read", "client_id": "desk", **changed}
            claims = {name: value for name, value in claims.items() if value is not None}
            return jwt.encode(claims, key, algorithm, {"kid": kid})

        server.signed = signed
        yield server


def post(server, token, message=PING):
    return server.http.post("/mcp", json=message, headers={"Authorization": f"Bearer {token}"})


def test_the_subject_and_the_scopes_come_from_the_token(server):
    session = server.connect(server.signed())
    assert session.data("issue", number=1)["number"] == 1
    entry = session.data("audit_tail")["entries"][-1]
    assert (entry["subject"], entry["client"]) == ("user-7", "desk")
    assert server.connect(server.signed(scope=None, scp=["issues:write"])).data("triage", number=1)


def test_a_missing_scope_is_challenged_for_tools_and_resources(server):
    token = server.signed(scope="issues:write")
    read = {**PING, "method": "resources/read", "params": {"uri": "tracker://issues/1"}}
    call = {**PING, "method": "tools/call", "params": {"name": "issue_find"}}
    for message in (read, call):
        response = post(server, token, message)
        assert response.status_code == 403
        assert 'scope="issues:write issues:read"' in response.headers["WWW-Authenticate"]


def test_any_other_token_is_refused(server):
    wrong = {
        "issuer": server.signed(iss="https://other.test"),
        "audience": server.signed(aud="https://other.test/mcp"),
        "no audience": server.signed(aud=None),
        "expired": server.signed(exp=time.time() - 600),
        "endless": server.signed(exp=None),
        "not yet": server.signed(nbf=time.time() + 600),
        "nobody": server.signed(sub=None),
        "another key": server.signed(OTHER_KEY),
        "an unknown key": server.signed(OTHER_KEY, kid="two"),
        "another kind of key": server.signed(ec.generate_private_key(ec.SECP256R1()), "ES256"),
        "a shared secret": server.signed("s" * 32, "HS256"),
        "unsigned": server.signed(None, "none"),
        "no JWT": "hello",
    }
    assert {name: post(server, token).status_code for name, token in wrong.items()} == dict.fromkeys(wrong, 401)


def test_clients_are_sent_to_the_issuer_and_scripts_keep_their_tokens(server, issuer):
    assert server.http.get("/.well-known/oauth-protected-resource/mcp").json()["authorization_servers"] == [issuer.url]
    assert server.http.get("/authorize").status_code == 404
    assert server.connect().data("issue_find")["words"] == 0


def test_an_issuer_that_is_down_is_not_blamed_on_the_token(server, issuer):
    issuer.pages["/keys"] = (500, None)
    assert post(server, server.signed()).status_code == 503


def test_keys_are_not_fetched_in_the_clear(make_rig):
    with pytest.raises(ToolrigError, match="give an https URL"):
        make_rig(oauth_issuer="http://login.example.test")

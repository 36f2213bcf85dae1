"""Clients other than the SDK's own. Each checks results against the listed output schemas, failures included."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support.node import NODE_MODULES
from toolrig.catalog.catalog import Catalog
from toolrig.packs import load_packs
from toolrig.testing import require_program
from toolrig.testing.servers import TOOLRIG

HERE = Path(__file__).parent
PYTHON_CLIENT = HERE.parents[1] / ".cache" / "mcp1"
CALLS = {
    "write": ["file_write", {"path": "é.txt", "content": "漢字 😀\n"}],
    "read": ["file_read", {"path": "é.txt"}],
    "list": ["file_list", {}],
    "image": ["image_view", {"path": "dot.png"}],
    "exit": ["run_shell", {"command": "echo out; exit 3"}],
    "missing": ["file_read", {"path": "missing.txt"}],
    "missing_list": ["file_list", {"path": "missing"}],
    "invalid": ["file_read", {"path": 5}],
    "unknown": ["no_such_tool", {}],
}


def python_client():
    assert (PYTHON_CLIENT / "mcp").exists(), "the 1.x client is not installed; run `make test`"
    # Without site-packages, where the 2.x SDK is.
    return [sys.executable, "-S", HERE / "python_client.py"], {"PYTHONPATH": str(PYTHON_CLIENT)}


def node_client(*arguments):
    return lambda: ([require_program("node"), NODE_MODULES.parent / "client.mjs", *arguments], {})


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(
    ("client", "protocol"),
    [
        pytest.param(python_client, "2025-11-25", id="python-1"),
        pytest.param(node_client("1"), "2025-11-25", id="typescript-1"),
        pytest.param(node_client("2"), "2025-11-25", id="typescript-2"),
        pytest.param(node_client("2", "auto"), "2026-07-28", id="typescript-2-new-era"),
    ],
)
def test_a_client_lists_and_calls_the_tools(workspace, make_http, client, protocol, transport):
    Image.new("RGB", (2, 2)).save(workspace / "dot.png")
    plan = {"calls": list(CALLS.values())}
    if transport == "http":
        server = make_http()
        plan |= {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {server.token()}"}}
    else:
        arguments = [*TOOLRIG[1:], "serve", "--workspace", str(workspace)]
        plan["stdio"] = {"command": TOOLRIG[0], "args": arguments, "env": dict(os.environ)}
    command, variables = client()
    report = json.loads(subprocess.check_output(command, input=json.dumps(plan).encode(), env=os.environ | variables))

    assert report["protocol"] == protocol
    assert report["tools"] == list(Catalog(load_packs(), "full").listed)
    results = dict(zip(CALLS, report["results"], strict=True))
    assert results.pop("unknown")["protocolError"] == -32602
    assert base64.b64decode(results.pop("image")["content"][0]["data"]).startswith(b"\x89PNG")
    for result in results.values():
        assert "protocolError" not in result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    data = {name: result["structuredContent"]["data"] for name, result in results.items()}
    assert data["read"]["content"] == "漢字 😀\n"
    assert "é.txt" in [entry["path"] for entry in data["list"]]
    assert (data["exit"]["stdout"], data["exit"]["exit_code"]) == ("out\n", 3)
    failures = {name: data[name]["code"] for name, result in results.items() if result.get("isError")}
    assert failures == {"missing": "not_found", "missing_list": "not_found", "invalid": "invalid_argument"}

"""What a stdio server writes, byte for byte, where a client library would hide it."""

import json
import subprocess

import pytest
from mcp_types import SERVER_INFO_META_KEY
from mcp_types.methods import serialize_server_result
from PIL import Image

from tests.support.waiting import wait_for
from toolrig.testing.servers import TOOLRIG

OLD, NEW = "2025-11-25", "2026-07-28"
ENVELOPE = {"io.modelcontextprotocol/protocolVersion": NEW, "io.modelcontextprotocol/clientCapabilities": {}}
HELLO = {"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "raw", "version": "0"}}
either_era = pytest.mark.parametrize("version", [OLD, NEW])


def line(method, params, **id):
    return json.dumps({"jsonrpc": "2.0", **id, "method": method, "params": params}, ensure_ascii=False).encode() + b"\n"


def calling(version, id, tool, /, **arguments):
    envelope = {"_meta": ENVELOPE} if version == NEW else {}
    return line("tools/call", {"name": tool, "arguments": arguments, **envelope}, id=id)


class Wire:
    def __init__(self, process):
        self.process = process

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, data):
        self.write(data)
        return self.read()

    def open(self, version):
        if version == OLD:
            assert self.ask(line("initialize", HELLO, id=0))["result"]["protocolVersion"] == OLD
            self.write(line("notifications/initialized", {}))

    def rest(self):
        self.process.stdin.close()
        return [json.loads(each) for each in self.process.stdout]


@pytest.fixture
def wire(probe_pack, workspace):
    argv = [*TOOLRIG, "serve", "--workspace", workspace, "--pack", "probe"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(argv, **pipes) as process:
        yield Wire(process)
        process.stdin.close()
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 0


def echoed(reply):
    return reply["id"], reply["result"]["structuredContent"]["data"]["text"]


def test_a_call_may_follow_the_handshake_without_waiting(wire):
    assert wire.ask(line("initialize", HELLO, id=0) + calling(OLD, 1, "probe_echo", text="a"))["id"] == 0
    assert echoed(wire.read()) == (1, "a")


def test_a_call_before_the_handshake_is_refused_and_does_nothing(wire, workspace):
    assert wire.ask(calling(OLD, 1, "file_write", path="a", content="a"))["error"]["code"] == -32602
    assert not (workspace / "a").exists()


@either_era
def test_a_call_without_an_id_does_nothing(wire, workspace, version):
    wire.open(version)
    assert wire.ask(calling(version, 1, "probe_echo"))["id"] == 1
    wire.write(line("tools/call", json.loads(calling(version, 2, "file_write", path="a", content="a"))["params"]))
    for id in (3, 4):
        assert wire.ask(calling(version, id, "file_write", path="b", content=str(id)))["id"] == id
    assert wire.rest() == []
    assert not (workspace / "a").exists()


def test_the_first_request_fixes_the_old_era(wire):
    wire.open(OLD)
    assert wire.ask(calling(NEW, 1, "probe_echo"))["error"]["code"] == -32600
    assert echoed(wire.ask(calling(OLD, 2, "probe_echo", text="a"))) == (2, "a")


def test_the_first_request_fixes_the_new_era(wire):
    assert echoed(wire.ask(calling(NEW, 1, "probe_echo", text="a"))) == (1, "a")
    error = wire.ask(line("initialize", HELLO, id=2))["error"]
    assert (error["code"], error["data"]) == (-32022, {"supported": [NEW], "requested": OLD})
    assert wire.ask(calling(OLD, 3, "probe_echo"))["error"]["code"] == -32602


@either_era
def test_a_probe_fixes_no_era(wire, version):
    assert NEW in wire.ask(line("server/discover", {"_meta": ENVELOPE}, id=9))["result"]["supportedVersions"]
    wire.open(version)
    assert echoed(wire.ask(calling(version, 1, "probe_echo", text="a"))) == (1, "a")


def test_lines_are_the_same_however_they_arrive(wire):
    wire.open(OLD)
    first, second = (calling(OLD, id, "probe_echo", text=text) for id, text in ((1, "é" * 200_000), ("b", "漢")))
    cut = second.index("漢".encode()) + 1
    assert wire.ask(b"\n \r\n" + first[:-1] + b"\r\n" + second[:cut])["id"] == 1
    assert echoed(wire.ask(second[cut:])) == ("b", "漢")


@either_era
@pytest.mark.parametrize("named", [7, "7"])
def test_a_withdrawn_request_is_cleaned_up_and_never_answered(wire, workspace, version, named):
    wire.open(version)
    wire.write(calling(version, 7, "probe_wait", name="a") + calling(version, 8, "probe_wait", name="b"))
    wait_for(lambda: (workspace / "a.started").exists() and (workspace / "b.started").exists())
    wire.write(line("notifications/cancelled", {"requestId": named}) * 2 + line("notifications/cancelled", {}))
    wait_for((workspace / "a.ended").exists)
    (workspace / "go").touch()
    assert wire.read()["result"]["content"][0]["text"] == "done"
    assert wire.rest() == []


@either_era
def test_a_request_can_be_withdrawn_while_a_time_out_of_its_own_unwinds(wire, workspace, version):
    wire.open(version)
    (workspace / "first.held").touch()
    wire.write(calling(version, 1, "probe_misbehave", how="time_out"))
    wait_for((workspace / "first.ending").exists)
    wire.write(line("notifications/cancelled", {"requestId": 1}))
    assert wire.ask(calling(version, 2, "probe_echo"))["id"] == 2
    (workspace / "go").touch()
    (workspace / "first.held").unlink()
    assert wire.rest() == []
    assert not (workspace / "second.started").exists()


@either_era
def test_at_the_end_of_input_each_open_request_is_answered(wire, workspace, version):
    wire.open(version)
    wire.write(calling(version, 1, "probe_wait", name="a"))
    wait_for((workspace / "a.started").exists)
    wire.write(calling(version, 2, "probe_wait", name="b"))
    assert {reply["id"]: reply["error"]["code"] for reply in wire.rest()} == {1: -32000, 2: -32000}
    assert (workspace / "a.ended").exists()


@either_era
@pytest.mark.parametrize("then", ["a signal", "a broken pipe"])
def test_a_second_reason_to_stop_does_not_interrupt_clean_up(wire, workspace, version, then):
    wire.open(version)
    for name in "ab":
        (workspace / f"{name}.held").touch()
        wire.write(calling(version, name, "probe_wait", name=name))
        wait_for((workspace / f"{name}.started").exists)
    wire.process.stdin.close()
    wait_for(lambda: (workspace / "a.ending").exists() and (workspace / "b.ending").exists())
    if then == "a signal":
        wire.process.terminate()
    else:
        wire.process.stdout.close()
    (workspace / "a.held").unlink()
    wait_for(lambda: (workspace / "a.ended").exists() or wire.process.poll() is not None)
    (workspace / "b.held").unlink()
    assert wire.process.wait(60) == 0
    assert (workspace / "a.ended").exists() and (workspace / "b.ended").exists()


def test_a_server_whose_client_stops_listening_exits(wire):
    wire.open(OLD)
    wire.process.stdout.close()
    wire.write(calling(OLD, 1, "probe_echo"))
    assert wire.process.wait(60) == 0


@either_era
def test_results_that_skip_the_sdks_check_would_pass_it_unchanged(wire, workspace, version):
    (workspace / "go").write_text("text")
    Image.new("RGB", (2, 2)).save(workspace / "a.png")
    wire.open(version)
    for tool, arguments, keys in (
        ("file_read", {"path": "go"}, {"structuredContent"}),
        ("file_read", {"path": "missing"}, {"structuredContent"}),
        # It writes files, and a text result carries the id of that change in `_meta`.
        ("probe_wait", {"name": "a"}, {"_meta"}),
        ("image_view", {"path": "a.png"}, set()),
    ):
        result = wire.ask(calling(version, 1, tool, **arguments))["result"]
        assert result == serialize_server_result("tools/call", version, result)
        assert result.keys() == {"content", "isError", *keys, *(("resultType", "_meta") if version == NEW else ())}
        assert version == OLD or result["_meta"][SERVER_INFO_META_KEY]["name"] == "toolrig"

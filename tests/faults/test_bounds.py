"""Real servers under a cap on their memory, given more than they can hold."""

import asyncio
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.bench import load
from tests.runtime.test_wire import NEW, OLD, Wire, calling, line
from tests.support.waiting import wait_for
from toolrig.mcp import admission
from toolrig.testing.servers import TOOLRIG

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")

MB = 1 << 20
MOST_MB = 600
# Address space that is reserved but never touched counts too, so the cap is well above the peak that is allowed.
CAP = 2_000 * MB
WAITING = {"command": "while [ ! -e go ]; do sleep 0.1; done", "timeout_s": 600}


def capped(pid):
    psutil.Process(pid).rlimit(psutil.RLIMIT_DATA, (CAP, CAP))


def peak_mb(pid):
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024
    print(f"peak: {peak} MB")
    return peak


def until_idle(pid):
    """Asleep, and next to no CPU time used in half a second."""
    process = psutil.Process(pid)

    def is_idle():
        before = sum(process.cpu_times()[:2])
        time.sleep(0.5)
        return sum(process.cpu_times()[:2]) - before < 0.015 and process.status() == psutil.STATUS_SLEEPING

    wait_for(is_idle, "the server to come to rest", 300)


@pytest.fixture
def wire(workspace, monkeypatch):
    monkeypatch.setenv("TOOLRIG_MAX_COMMANDS", "2")
    command = [*TOOLRIG, "serve", "--workspace", workspace]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        capped(process.pid)
        wire = Wire(process)
        wire.open(OLD)
        yield wire
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


@pytest.fixture
def large(workspace):
    (workspace / "large").write_text(("x" * 99 + "\n") * 40_000)
    return {"path": "large", "max_bytes": 4_000_000}


def test_large_reads_wait_for_the_client_to_read(wire, large):
    wire.write(b"".join(calling(OLD, number, "file_read", **large) for number in range(1, 501)))
    until_idle(wire.process.pid)
    assert peak_mb(wire.process.pid) < MOST_MB
    wire.write(line("ping", {}, id="ping"))
    replies = {reply["id"]: reply["result"] for reply in (wire.read() for _ in range(12))}
    assert replies.pop("ping") == {}
    assert {len(result["structuredContent"]["data"]["content"]) for result in replies.values()} == {4_000_000}


@pytest.mark.parametrize(("count", "stdin"), [(30_000, ""), (700, "x" * MB)], ids=["by count", "by bytes"])
def test_a_flood_of_commands_is_refused_while_pings_and_cancellations_pass(wire, count, stdin):
    for number in range(1, count + 1):
        wire.process.stdin.write(calling(OLD, number, "run_shell", **WAITING, stdin=stdin))
    wire.write(line("ping", {}, id="ping"))
    refusals = list(iter(wire.read, {"jsonrpc": "2.0", "id": "ping", "result": {}}))
    assert {reply["error"]["data"]["code"] for reply in refusals} == {"server_busy"}
    assert count - len(refusals) == (63 if stdin else admission.MOST_OPEN_REQUESTS)
    assert peak_mb(wire.process.pid) < MOST_MB

    wire.write(line("notifications/cancelled", {"requestId": 50}))
    wait_for(lambda: "result" in wire.ask(calling(OLD, "next", "file_list")))

    server = psutil.Process(wire.process.pid)
    before = sum(server.cpu_times()[:2])
    server.terminate()
    wire.process.stdout.read()
    wait_for(lambda: server.status() == psutil.STATUS_ZOMBIE)
    # CPU time, as the machine may be busy.
    print(f"exit: {sum(server.cpu_times()[:2]) - before:.1f} s of CPU")
    assert sum(server.cpu_times()[:2]) - before < 5


def test_a_miss_in_twenty_million_lines(wire, workspace):
    (workspace / "f").write_bytes(b"10\n" * 20_000_000)
    for tool, arguments in [
        # Again and again, as each must give its memory back.
        *[("file_edit", {"path": "f", "edits": [{"old": "missing", "new": ""}]})] * 5,
        ("file_edit", {"path": "f", "edits": [{"old": "10\n11\n", "new": ""}], "fuzzy": True}),
        ("file_patch", {"patch": "--- f\n+++ f\n@@ -5,2 +5 @@\n 10\n-11\n"}),
    ]:
        assert wire.ask(calling(OLD, 1, tool, **arguments))["result"]["structuredContent"]["data"]["code"] == "no_match"
    assert peak_mb(wire.process.pid) < MOST_MB


def post(stack, server, body, tool):
    """Send a request of the newer protocol on a connection of its own, and leave the response unread."""
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=120))
    headers = {
        "Host": f"127.0.0.1:{server.port}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "Content-Length": len(body),
        "Mcp-Protocol-Version": NEW,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    head = "POST /mcp HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection.sendall(head.encode() + b"\r\n" + body)
    return connection


def test_the_same_bounds_hold_over_http(serve_http, large):
    server = serve_http("--auth", "none", env={"TOOLRIG_MAX_COMMANDS": "2"})
    capped(server.process.pid)
    with ExitStack() as stack:
        for _ in range(500):
            post(stack, server, calling(NEW, 1, "file_read", **large), "file_read")
        until_idle(server.process.pid)
        assert peak_mb(server.process.pid) < MOST_MB
    with ExitStack() as stack:
        body = calling(NEW, 1, "run_shell", **WAITING, stdin="x" * MB)
        for _ in range(400):
            post(stack, server, body, "run_shell")
        until_idle(server.process.pid)
        assert b" 429 " in post(stack, server, body, "run_shell").recv(100)
        assert peak_mb(server.process.pid) < MOST_MB
    client = server.connect("unused")
    wait_for(lambda: client.call("file_read", **large).ok)


def test_a_full_http_server_takes_pings_and_cancellations(make_http, workspace, monkeypatch):
    server = make_http(http_auth="none")
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}

    def send(body):
        return server.http.post("/mcp", content=body, headers=headers)

    hello = {"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "raw", "version": "0"}}
    headers["Mcp-Session-Id"] = send(line("initialize", hello, id=0)).headers["Mcp-Session-Id"]
    send(line("notifications/initialized", {}))
    # The client hangs up, but in this protocol its command runs on, and so still counts.
    command = calling(OLD, 1, "run_shell", command="touch begun; sleep 600", timeout_s=600)
    with server.http.stream("POST", "/mcp", content=command, headers=headers) as response:
        assert response.status_code == 200
        wait_for((workspace / "begun").exists)
    monkeypatch.setattr(admission, "MOST_OPEN_REQUESTS", 1)
    refusal = send(calling(OLD, 2, "file_list"))
    assert (refusal.status_code, refusal.json()["id"]) == (429, 2)
    assert refusal.json()["error"]["data"] == {"code": "server_busy"}
    assert '"result":{}' in send(line("ping", {}, id=3)).text
    assert send(line("notifications/cancelled", {"requestId": 1})).status_code == 202
    wait_for(lambda: send(calling(OLD, 4, "file_list")).status_code == 200)


def test_waves_of_clients_leave_no_error_descriptor_or_process(workspace):
    """The counts of the load benchmark, at a small size."""

    async def waves(server):
        process = psutil.Process(server.process.pid)
        held = []
        for number in range(4):
            assert await load.wave(server, number, clients=6, calls_each=20) == []
            held.append((await load.at_rest(process))[1:])
        return zip(*held, strict=True)

    with load.serving() as server:
        load.plant(server.workspace / "tree", 20, "a needle\n")
        descriptors, processes = asyncio.run(waves(server))
    # A thread that the pool starts late opens the database. A leak would be at least one for each of 12 clients.
    assert descriptors[-1] - descriptors[1] < 12, descriptors
    assert processes[-1] <= processes[0], processes

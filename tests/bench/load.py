"""A real HTTP server on loopback under many clients, beside big work, and with ten times the data.

python -m tests.bench.load [--small] [--waves N] [crowd] [promptness] [scaling]

Exits with 1 when a check fails.
"""

import argparse
import asyncio
import json
import os
import ssl
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from random import Random

import httpx2
import psutil

from tests.bench.measuring import MB, print_table
from tests.bench.remote import make_file
from tests.support.http import http_process
from tests.support.workers import Worker, nursery

PAGE = ("x" * 63 + "\n") * 64
# Until then, imports load, threads start, and Python's table of interned strings doubles once, by 1 MB.
SETTLING_WAVES = 5
# The allocator keeps some freed memory. A leak of 55 bytes a call is past this in 20,000 calls.
MEMORY_SLACK = MB
LEAST_READS = 50
PROMPT_S = 0.1
PASSED = "passed"
# How much more than its share a timing may take before it counts as growth.
NOISE = 2


class Client:
    """Plain JSON-RPC, so that a hundred of them cost less than the server does."""

    def __init__(self, http, new_era):
        self._http = http
        self._new_era = new_era
        self._last_id = 0

    async def request(self, method, params, **headers):
        self._last_id += 1
        message = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        return (await self._http.post("/mcp", json=message, headers=headers)).raise_for_status()

    async def call(self, tool, /, **arguments):
        params, headers = {"name": tool, "arguments": arguments}, {}
        if self._new_era:
            meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
            params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
            headers = {"Mcp-Method": "tools/call", "Mcp-Name": tool}
        reply = json.loads((await self.request("tools/call", params, **headers)).text.rpartition("\ndata: ")[2])
        assert "result" in reply and not reply["result"].get("isError"), f"{tool}: {reply}"
        return reply["result"]["structuredContent"]["data"]

    async def timed(self, tool, /, **arguments):
        started = time.perf_counter()
        await self.call(tool, **arguments)
        return time.perf_counter() - started


@asynccontextmanager
async def connected(server, new_era=True):
    headers = {"Authorization": f"Bearer {server.token()}", "Accept": "application/json, text/event-stream"}
    # No TLS is spoken, and loading certificates is most of a client's cost.
    options = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False, "timeout": 600}
    async with httpx2.AsyncClient(base_url=server.url, headers=headers, **options) as http:
        client = Client(http, new_era)
        http.headers["Mcp-Protocol-Version"] = version = "2026-07-28" if new_era else "2025-11-25"
        if not new_era:
            hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "load", "version": "0"}}
            http.headers["Mcp-Session-Id"] = (await client.request("initialize", hello)).headers["Mcp-Session-Id"]
            await http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield client
        if not new_era:
            await http.delete("/mcp")


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as name:
        workspace = Path(name, "workspace")
        workspace.mkdir()
        (workspace / "4k.txt").write_text(PAGE)
        with http_process(workspace, "--state-dir", f"{name}/state") as server:
            server.workspace = workspace
            yield server
            assert "Traceback" not in server.output(), server.output()


def plant(top, count, text=PAGE):
    for number in range(count):
        path = top / str(number // 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def check(passed, finding):
    return finding, PASSED if passed else "**failed**"


async def mixed_calls(client, name, count, random):
    """Each result is checked, so an answer that went to the wrong client is an error too."""
    task = (await client.call("session_manage", action="start", objective=name))["session_id"]
    path, content = f"own/{name}.txt", name
    await client.call("file_write", path=path, content=content)
    kinds = {"read": 45, "list": 12, "grep": 8, "write": 10, "edit": 10, "shell": 8, "task": 4, "audit": 2, "job": 1}
    for step, kind in enumerate(random.choices(list(kinds), list(kinds.values()), k=count - 3)):
        match kind:
            case "read":
                assert (await client.call("file_read", path=path, logical_session_id=task))["content"] == content
            case "list":
                assert len(await client.call("file_list", path="tree/0")) == 20
            case "grep":
                assert len((await client.call("file_grep", query="needle", cwd="tree"))["matches"]) == 20
            case "write":
                await client.call("file_write", path=path, content=(content := f"{name} wrote {step}"))
            case "edit":
                edit = {"old": content, "new": (content := f"{name} edited {step}")}
                await client.call("file_edit", path=path, edits=[edit])
            case "shell":
                assert (await client.call("run_shell", command=f"echo {name}"))["stdout"] == f"{name}\n"
            case "task":
                await client.call("session_manage", action="report", session_id=task, summary=content)
            case "audit":
                assert (await client.call("audit_tail", lines=5))["entries"]
            case "job":
                await client.call("job_start", command="true")
    await client.call("session_manage", action="finish", session_id=task)


async def wave(server, number, clients, calls_each):
    """Every client connects, works and leaves. Half speak each protocol era."""
    async with AsyncExitStack() as stack:
        crowd = [await stack.enter_async_context(connected(server, index % 2 == 0)) for index in range(clients)]
        work = [
            mixed_calls(one, f"c{index}", calls_each, Random(number * clients + index))
            for index, one in enumerate(crowd)
        ]
        return [error for error in await asyncio.gather(*work, return_exceptions=True) if error]


async def at_rest(process):
    """What the server holds, once that has stopped changing."""
    last = None
    for _ in range(30):
        await asyncio.sleep(1)
        if last == (last := (process.num_fds(), len(process.children(recursive=True)))):
            break
    # Without mapped files, whose pages the system may drop at any time and so hide a leak.
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0), *last


async def fill_string_cache(server):
    """pydantic's JSON parser keeps 16,384 short strings. Filling up call by call, that would look like a leak."""
    async with connected(server, new_era=False) as client:
        for batch in range(40):
            padding = [f"{batch}-{number}".ljust(40) for number in range(2_000)]
            await client.request("ping", {"_meta": {"padding": padding}})


async def crowd(small, waves):
    clients, calls_each, settling = (10, 40, 1) if small else (100, 50, SETTLING_WAVES)
    with serving() as server:
        plant(server.workspace / "tree", 20, "a needle\n")
        process = psutil.Process(server.process.pid)
        await fill_string_cache(server)
        errors, held, seconds = [], [], 0
        for number in range(settling + waves):
            started = time.perf_counter()
            errors += await wave(server, number, clients, calls_each)
            seconds += time.perf_counter() - started
            held.append(await at_rest(process))
    memory, descriptors, processes = zip(*held, strict=True)
    calls = clients * calls_each * len(held)
    failures = dict(Counter(repr(error)[:300] for error in errors))
    return [
        check(not errors, f"{clients} clients, {calls} calls, {calls / seconds:.0f} a second; errors: {failures or 0}"),
        check(
            memory[-1] - memory[settling - 1] <= MEMORY_SLACK,
            f"MB of own memory after each wave: {[round(rss / MB, 1) for rss in memory]}",
        ),
        # A pool thread keeps its database connection, so the count may take a wave to level off.
        check(descriptors[-1] <= max(descriptors[:-1]), f"descriptors after each wave: {descriptors}"),
        check(processes[-1] <= processes[0], f"child processes after each wave: {processes}"),
    ]


async def reads_during(client, what, work):
    times = []
    while len(times) < LEAST_READS:
        working = asyncio.ensure_future(work())
        while not working.done():
            times.append(await client.timed("file_read", path="4k.txt"))
            await asyncio.sleep(0.005)
        await working
    figures = f"median {statistics.median(times) * 1000:.1f} ms, slowest {max(times) * 1000:.0f} ms"
    return check(max(times) <= PROMPT_S, f"{len(times)} reads of 4 KB during {what}: {figures}")


async def promptness(small):
    files, megabytes = (2_000, 32) if small else (30_000, 512)
    with ExitStack() as stack:
        server = stack.enter_context(serving())
        plant(server.workspace / "tree", files)
        make_file(server.workspace / "large", megabytes)
        async with connected(server) as reader, connected(server) as busy:
            invite = await busy.call("remote_manage", action="invite", name="lab")
            worker = Worker(stack.enter_context(nursery()), server.workspace.parent / "lab")
            stack.callback(worker.stop)
            worker.join(invite["join_url"], invite["code"])

            async def transfer(source):
                route = {"source_path": source, "destination_path": source, "destination_machine": "lab"}
                job = await busy.call("remote_transfer", **route, overwrite=True)
                ended = (await busy.call("job_tail", job_id=job["job_id"], wait_s=500))["job"]
                assert ended["status"] == "succeeded", ended

            await reader.call("file_read", path="4k.txt")
            await busy.call("file_grep", query="x", cwd="tree/0")
            await transfer("4k.txt")
            works = {
                "nothing else": lambda: asyncio.sleep(1),
                f"a grep of {files} files": lambda: busy.call("file_grep", query=r"\w+needle\d", cwd="tree"),
                f"a glob over {files} files": lambda: busy.call("file_glob", pattern="**/*7.txt"),
                f"a secret scan of {files} files": lambda: busy.call("secret_scan", cwd="tree"),
                f"a transfer of {megabytes} MB": lambda: transfer("large"),
            }
            return [await reads_during(reader, what, work) for what, work in works.items()]


async def stock(server, client, size):
    """`size` 1 is a usual day's state. Gives each timed call, and by how much its work grows with the size."""
    plant(server.workspace / "tree", int(2_000 * size))
    for number in range(int(100 * size)):
        task = (await client.call("session_manage", action="start", objective=f"Task {number}"))["session_id"]
    for _ in range(int(50 * size)):
        job = (await client.call("job_start", command="echo done"))["job_id"]
        await client.call("job_tail", job_id=job, wait_s=60)
    for _ in range(int(1_000 * size)):
        await client.call("file_read", path="4k.txt", logical_session_id=task)
    return {
        "file_grep": ("file_grep", {"query": "needle"}, 10),
        "file_glob": ("file_glob", {"pattern": "**/1999.txt"}, 10),
        "file_tree": ("file_tree", {"max_entries": 100}, 10),
        "file_read in a session": ("file_read", {"path": "4k.txt", "logical_session_id": task}, 1),
        "file_write": ("file_write", {"path": "tree/new.txt", "content": "new"}, 1),
        "job_list": ("job_list", {"limit": 5}, 1),
        "job_get": ("job_get", {"job_id": job}, 1),
        "job_start": ("job_start", {"command": "true"}, 1),
        "audit_tail": ("audit_tail", {"lines": 50}, 1),
        "session start": ("session_manage", {"action": "start", "objective": "One more"}, 1),
        "session resume": ("session_manage", {"action": "resume", "session_id": task}, 10),
    }


async def scaling(small):
    usual = 0.1 if small else 1
    async with AsyncExitStack() as stack:
        sides, verdicts = [], []
        for size in (usual, usual * 10):
            server = stack.enter_context(serving())
            client = await stack.enter_async_context(connected(server))
            sides.append((client, await stock(server, client, size)))
        for what, (tool, _, work) in sides[0][1].items():
            rounds = [[await client.timed(tool, **calls[what][1]) for client, calls in sides] for _ in range(11)]
            # The fastest round is the one that other programs disturbed least.
            less, more = map(min, zip(*rounds, strict=True))
            figures = f"{less * 1000:.1f} ms, then {more * 1000:.1f} ms: {more / less:.1f}x for {work}x the work"
            verdicts.append(check(more / less <= work * NOISE, f"{what} with ten times the data: {figures}"))
        return verdicts


def main():
    parts = {part.__name__: part for part in (crowd, promptness, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="small sizes, only to see that it runs")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument(
        "--waves", type=int, default=4, help="the crowd's waves of 5,000 calls, once memory has settled"
    )
    options = parser.parse_args()
    parts["crowd"] = partial(crowd, waves=options.waves)
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as settings:
        os.environ["TOOLRIG_CONFIG_DIR"] = settings
        verdicts = [row for name in options.parts or parts for row in asyncio.run(parts[name](options.small))]
    print_table(("Finding", "Check"), verdicts)
    sys.exit(any(verdict != PASSED for _, verdict in verdicts))


if __name__ == "__main__":
    main()

import itertools
import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest

from tests.support.tasks import MINUTE, engine, plan, session, start, start_with_plan
from tests.support.waiting import wait_for
from toolrig.engines.sessions.activity import Activity
from toolrig.state.store import FORMAT
from toolrig.testing.servers import TOOLRIG
from toolrig_handlers.shared.submissions import Submissions


class Server:
    """A server process, spoken to without the SDK, so that it is plain which calls it acknowledged."""

    def __init__(self, process):
        self.process = process
        hello = {"capabilities": {"elicitation": {}}, "clientInfo": {"name": "test", "version": "1"}}
        self.ask("initialize", {"protocolVersion": "2025-06-18", **hello})
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send({"id": 1, "method": method, "params": params})
        if not (line := self.process.stdout.readline()).endswith(b"\n"):
            raise BrokenPipeError
        return json.loads(line)

    def data(self, tool, /, **arguments):
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})["result"]["structuredContent"]
        assert result["ok"], result
        return result["data"]


@contextmanager
def server_process(workspace):
    command = [*TOOLRIG, "serve", "--workspace", workspace]
    with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def write_one_of_each(server, name, acknowledged):
    task = start(server, label=name)
    acknowledged["session"].append((task, name))
    session(server, task, "report", summary=name)
    acknowledged["report"].append((task, name))
    plan(server, task, "start", objective=name, steps=[{"text": "a"}])
    acknowledged["plan"].append((task, name))
    server.data("todo_write", todos=[{"content": name, "status": "pending"}], logical_session_id=task)
    acknowledged["todos"].append((task, name))
    server.data("submit_result", result={"name": name}, logical_session_id=task)
    acknowledged["result"].append((task, name))
    for scope in ("workspace", "global"):
        server.data("write_memory", text=f"keep {name} {scope}", scope=scope)
        acknowledged["note"].append(f"keep {name} {scope}")
    server.data("write_memory", text=f"drop {name}.")
    assert server.data("forget_memory", query=f"drop {name}.")["count"] == 1
    acknowledged["forgotten"].append(f"drop {name}.")


def check_all_there(make_rig, acknowledged):
    rig = make_rig(max_result_bytes=100_000_000)
    readers = {
        "session": lambda task: session(rig, task)["label"],
        "report": lambda task: session(rig, task)["progress"]["summary"],
        "plan": lambda task: plan(rig, task)["objective"],
        "todos": lambda task: session(rig, task)["todos"][0]["content"],
        "result": lambda task: engine(rig, Submissions, "get", task).result["name"],
    }
    for kind, read in readers.items():
        assert acknowledged[kind] and [(task, read(task)) for task, _ in acknowledged[kind]] == acknowledged[kind]
    notes = {memory["text"] for memory in rig.data("read_memory", top_k=100_000)["memories"]}
    assert notes >= set(acknowledged["note"]) and not notes & set(acknowledged["forgotten"])
    audited = {entry["arguments"].get("text") for entry in rig.runtime.audit.tail(100_000).entries}
    assert audited >= set(acknowledged["note"])
    with closing(sqlite3.connect(rig.runtime.store.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_every_acknowledged_write_survives_kill_9(workspace, make_rig):
    acknowledged = defaultdict(list)
    for life in range(6):
        with server_process(workspace) as server:
            began = time.monotonic()
            write_one_of_each(server, f"{life}-first", acknowledged)
            moment = random.uniform(0, min(time.monotonic() - began, 0.1))
            print(f"life {life} is killed after {moment} s")
            threading.Timer(moment, server.process.kill).start()
            for number in itertools.count():
                write_one_of_each(server, f"{life}-{number}", acknowledged)
    assert {f"drop {life}-first." for life in range(6)} <= set(acknowledged["forgotten"])
    check_all_there(make_rig, acknowledged)


def test_two_servers_on_one_new_state_folder_lose_nothing(workspace, make_rig):
    acknowledged = defaultdict(list)
    together = threading.Barrier(2, timeout=120)
    shared = []

    def work(who):
        with server_process(workspace) as server:
            together.wait()
            write_one_of_each(server, f"{who}-first", acknowledged)
            if together.wait() == 0:
                shared.append(start_with_plan(server, map(str, range(30))))
            together.wait()
            for number in range(1 + who, 31, 2):
                write_one_of_each(server, f"{who}-{number}", acknowledged)
                plan(server, shared[0], "update", step_id=f"step-{number}", status="completed")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, (0, 1)))
    check_all_there(make_rig, acknowledged)
    assert plan(make_rig(), shared[0], "finish")["revision"] == 32


def test_a_killed_servers_call_does_not_stay_in_flight(workspace, make_rig, task_clock):
    rig = make_rig(clock=task_clock)
    task = start_with_plan(rig)
    with server_process(workspace) as server:
        arguments = {"question": "Well?", "logical_session_id": task}
        assert server.ask("tools/call", {"name": "ask_user", "arguments": arguments})["method"] == "elicitation/create"
        task_clock.advance(60 * MINUTE)
        assert plan(rig, task).items() >= {"in_flight_calls": 1, "continuation_due": False}.items()
    wait_for(lambda: plan(rig, task)["continuation_due"])
    (event,) = engine(rig, Activity, "newest", task, 1)
    assert (event.type, event.data["tool"]) == ("tool.interrupted", "ask_user")


@pytest.mark.parametrize("ending", ["database.close()", "os._exit(0)"], ids=["closed", "crashed"])
def test_a_newer_database_is_refused_untouched(workspace, tmp_path, ending):
    state = tmp_path / "state"
    state.mkdir()
    script = f"PRAGMA journal_mode = WAL; CREATE TABLE future (x); PRAGMA user_version = {FORMAT + 1}"
    newer = f"import os, sqlite3; database = sqlite3.connect('state.db'); database.executescript({script!r}); {ending}"
    subprocess.run([sys.executable, "-c", newer], cwd=state, check=True)

    def contents():
        # The -shm file is shared memory, which every reader rebuilds.
        return {path.name: path.read_bytes() for path in state.iterdir() if not path.name.endswith("-shm")}

    before = contents()
    command = [*TOOLRIG, "serve", "--workspace", workspace]
    refused = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert refused.returncode == 1 and "newer toolrig" in refused.stderr and "Traceback" not in refused.stderr
    assert contents() == before

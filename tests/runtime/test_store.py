"""A database that another process has locked."""

import asyncio
import sqlite3
import threading
from contextlib import closing, contextmanager

import anyio
import pytest

from tests.support.waiting import wait_for
from toolrig import Tables, ToolError
from toolrig.state import store as store_module
from toolrig.state.store import Store

COUNTS = Tables("counts", ["CREATE TABLE counts (n INTEGER)"])


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def store(tmp_path):
    opened = Store(tmp_path / "state.db")
    opened.rows(COUNTS, "SELECT 1")
    yield opened
    opened.close()


@pytest.mark.filterwarnings("ignore:ping is removed")
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("session_manage", {"action": "start"}),
        ("file_write", {"path": "b.txt", "content": "b"}),
        ("job_start", {"command": "true", "idempotency_key": "once"}),
        ("todo_write", {"todos": []}),
    ],
)
def test_pings_and_reads_are_answered_while_a_call_waits_for_the_lock(serve, workspace, tmp_path, tool, arguments):
    server = serve(client_options={"mode": "legacy"})
    server.data("file_write", path="a.txt", content="a")
    with locked(tmp_path / "state" / "state.db"):
        waiting = server.start(tool, **arguments)
        for _ in range(50):
            server.run(server.client.send_ping)
            assert server.data("file_read", path="a.txt")["content"] == "a"
        # Had the wait held up the pings, the call would have given up by now.
        assert not waiting.done()
    assert waiting.result().ok


def test_a_queue_behind_a_lock_gives_up_together(store, monkeypatch):
    monkeypatch.setattr(store_module, "_BUSY_TIMEOUT_S", 0.2)

    def insert():
        patience_ms = store.row(COUNTS, "PRAGMA busy_timeout")[0]
        with pytest.raises(ToolError, match="locked"):
            store.rows(COUNTS, "INSERT INTO counts VALUES (1)")
        return patience_ms

    async def three_then_one():
        return [*await asyncio.gather(*(store.run(insert) for _ in range(3))), await store.run(insert)]

    with locked(store.path):
        assert asyncio.run(three_then_one()) == [200, 50, 50, 200]


def test_a_cancelled_caller_gets_the_outcome_and_is_cancelled_at_its_next_await(store):
    begun, go_on, seen = threading.Event(), threading.Event(), []

    def claim():
        begun.set()
        go_on.wait()
        return "claimed"

    async def caller():
        seen.append(await store.run(claim))
        seen.append(await store.run(lambda: "again"))
        await asyncio.Future()

    async def cancel_midway():
        task = asyncio.create_task(caller())
        await asyncio.to_thread(wait_for, begun.is_set)
        task.cancel()
        await asyncio.sleep(0)
        go_on.set()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(cancel_midway())
    assert seen == ["claimed", "again"]


def test_a_cancellation_that_was_put_off_still_ends_in_its_own_scope(store):
    go_on = threading.Event()

    async def caller():
        with anyio.CancelScope() as scope:
            scope.cancel()
            asyncio.get_running_loop().call_later(0.05, go_on.set)
            await store.run(go_on.wait)
            await asyncio.sleep(0)
        return scope.cancelled_caught

    assert asyncio.run(caller())


def test_sqlite_is_given_its_options_by_name(make_rig, monkeypatch):
    """Python 3.13 and later warn of any other way."""
    connect, opened = sqlite3.connect, []

    def by_name_only(database, **options):
        opened.append(database)
        return connect(database, **options)

    monkeypatch.setattr(sqlite3, "connect", by_name_only)
    for _ in range(2):
        make_rig().data("session_manage", action="start", objective="Open the database")
    assert opened

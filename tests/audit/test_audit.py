import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.support.tasks import TOKEN, start
from tests.support.waiting import wait_for
from toolrig.base.errors import ToolError
from toolrig.core.call import Caller
from toolrig.state.audit import AuditLog
from toolrig.testing.servers import TOOLRIG


def entry(name):
    return {"id": str(name), "ts": 1, "event": "test"}


def ids(page):
    return [found["id"] for found in page.entries]


@pytest.fixture
def log(tmp_path):
    with closing(AuditLog(tmp_path, 4000)) as log:
        yield log


def test_an_entry_tells_who_did_what_and_why_without_the_token(make_rig):
    rig = make_rig(caller=Caller("editor"))
    task = start(rig)
    rig.data("run_shell", command=f"echo {TOKEN} {'x' * 280}{' ' + TOKEN}", purpose="try it", logical_session_id=task)
    started, ran = rig.data("audit_tail")["entries"]
    assert started["logical_session_id"] == task
    expected = {"tool": "run_shell", "client": "editor", "logical_session_id": task, "purpose": "try it", "ok": True}
    assert ran.items() >= expected.items() and ran["duration_ms"] > 0
    assert ran["arguments"]["command"].startswith("echo [REDACTED] x")
    assert TOKEN[:6] not in rig.runtime.audit.path.read_text()
    assert (
        rig.data("session_manage", action="get", session_id=task)["recent_activity"][-1]["data"]["purpose"] == "try it"
    )


def test_a_value_under_a_secrets_name_is_hidden(rig):
    rig.data("submit_result", result={"db": {"Password": "hunter2", "apiKey": "k", "tokens": "12"}})
    (logged,) = rig.data("audit_tail")["entries"]
    assert logged["arguments"]["result"]["db"] == {"Password": "[hidden]", "apiKey": "[hidden]", "tokens": "12"}


def test_refusals_are_recorded(make_rig):
    rig = make_rig(caller=Caller("reader", scopes=frozenset({"shell:read", "remote:use"})))
    rig.call("run_shell", command="true", machine="far")
    rig.call("todo_read", colour="red")
    rig.call("todo_read", logical_session_id="s_none")
    entries = rig.data("audit_tail")["entries"]
    assert [found["code"] for found in entries] == ["insufficient_scope", "invalid_argument", "unknown_session"]
    assert entries[0]["machine"] == "far"


def test_an_entry_stays_small_whatever_the_arguments(rig):
    wide = {f"{number}{'键' * 400}": ["值" * 400] * 30 for number in range(30)}
    rig.data("submit_result", result=wide)
    assert rig.data("audit_tail")["bytes_read"] < 7000


def test_a_long_tail_stops_at_the_result_limit_and_says_so(make_rig):
    rig = make_rig(max_result_bytes=4000)
    for number in range(200):
        rig.runtime.audit.append(entry(number))
    outcome = rig.call("audit_tail", lines=10**30)
    assert outcome.data["entries"][-1]["id"] == "199" and outcome.data["truncated_bytes"] > 0
    assert outcome.message.startswith("Only the newest")


@pytest.mark.skipif(sys.platform != "linux", reason="needs the count of bytes that a process has read")
def test_the_tail_reads_only_the_end_of_a_long_log(log):
    log.path.write_text((json.dumps(entry("old")) + "\n") * 500_000)
    before = psutil.Process().io_counters().read_chars
    assert ids(log.tail(100)) == ["old"] * 100
    assert psutil.Process().io_counters().read_chars - before < 1_000_000 < log.size() / 10


@pytest.mark.parametrize("damage", [b'{"id": "ha', b"12", b'{"a": 1}', b"\0\0\xff"])
def test_half_a_line_costs_no_other_entry(log, damage):
    log.append(entry("before"))
    with log.path.open("ab") as file:
        file.write(damage)
    page = log.tail(10)
    log.append(entry("after"))
    assert ids(log.after(page.cursor, 10)) == ["after"]
    assert ids(log.tail(10)) == ids(log.after("", 10)) == ["before", "after"]


def test_a_cursor_survives_rotation_and_says_when_it_did_not(log):
    cursor, seen = log.tail(0).cursor, []
    for number in range(1000):
        log.append(entry(number))
        while number % 37 == 0 and (page := log.after(cursor, 10)).entries:
            assert not page.missed
            cursor, seen = page.cursor, seen + ids(page)
    assert seen == [str(number) for number in range(1000)]
    assert log.size() < 8200
    for number in range(1000, 1400):
        log.append(entry(number))
    page = log.after(cursor, 1000)
    assert page.missed and ids(page)[-1] == "1399"
    with pytest.raises(ToolError, match="not a cursor"):
        log.after("a:-1", 1)


def test_servers_that_rotate_together_lose_nothing(tmp_path):
    def write(folder, who):
        with closing(AuditLog(folder, 4000)) as log:
            for number in range(45):
                log.append(entry(f"{who}-{number}"))

    # Each round writes more than one file and less than two, so that exactly one rotation is right.
    for round_ in range(30):
        (folder := tmp_path / str(round_)).mkdir()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, [folder] * 4, range(4)))
        with closing(AuditLog(folder, 4000)) as log:
            assert len(set(ids(log.tail(1000)))) == 180
        assert 4000 <= (folder / "audit.1.jsonl").stat().st_size < 4050


def test_a_deleted_log_starts_again(log):
    log.append(entry("gone"))
    log.path.unlink()
    log.append(entry("new"))
    assert ids(log.tail(10)) == ["new"]


def test_the_command_shows_and_follows_the_log(make_rig, workspace, tmp_path):
    rig = make_rig(audit_max_bytes=4000)
    rig.call("todo_read", logical_session_id="\x1b[2J")
    command = [*TOOLRIG, "audit", "--workspace", workspace]
    shown = subprocess.check_output(command, text=True)
    assert "todo_read  unknown_session" in shown and "\x1b" not in shown
    output = tmp_path / "followed"
    with output.open("wb") as sink, subprocess.Popen([*command, "--follow", "--json"], stdout=sink) as follower:
        try:
            wait_for(output.read_text)
            for lines in range(1, 31):
                rig.data("audit_tail", lines=lines)
            wait_for(lambda: output.read_text().count("\n") == 31)
        finally:
            follower.terminate()
    assert (tmp_path / "state/audit.1.jsonl").exists()
    assert [json.loads(line)["arguments"]["lines"] for line in output.read_text().splitlines()[1:]] == [*range(1, 31)]

"""What happens to commands when their server goes. tests/bench/processes.py holds it to its five seconds."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.processes import ESCAPES, ESCAPING, bare_server, wait_for_sleepers, working_in
from tests.support.waiting import wait_for
from toolrig.testing.servers import TOOLRIG


def test_cat_ends_at_once_and_takes_no_protocol_message(workspace):
    with bare_server(workspace) as server:
        server.begin("run_shell", command="cat", timeout_s=600)
        for _ in range(20):
            server.request("ping", {})
        answers = {answer["id"]: answer["result"] for answer in (server.receive() for _ in range(21))}
    assert sorted(answers) == list(range(2, 23))
    data = answers[2]["structuredContent"]["data"]
    assert (data["exit_code"], data["stdout"]) == (0, "")


# A server that would take two minutes to stop if it gave its commands the usual grace.
PATIENT = (
    *(sys.executable, "-P", "-c"),
    "import toolrig.cli, toolrig.engines.processes.supervisor as s; s.GRACE_S *= 80; toolrig.cli.main()",
)


def client_leaves(process):
    process.stdin.close()
    process.stdout.close()


@pytest.mark.parametrize("end", [client_leaves, lambda process: process.terminate()], ids=["eof", "sigterm"])
def test_the_server_ends_its_commands_and_exits(workspace, end):
    with bare_server(workspace, PATIENT) as server:
        server.data("run_shell", command="sleep 600 &")
        server.begin("run_shell", command=f"{ESCAPING} wait", timeout_s=600)
        server.begin("run_shell", command="sleep 600", timeout_s=600, persist_on_timeout=True)
        wait_for_sleepers(workspace, len(ESCAPES) + 2)
        end(server.process)
        assert server.process.wait(60) == 0
        assert working_in(workspace) == []


def test_what_a_killed_server_left_is_reaped_by_the_next_and_not_before(workspace, make_rig):
    with bare_server(workspace) as server:
        server.begin("run_shell", command=f"{ESCAPING} wait", timeout_s=600)
        wait_for_sleepers(workspace, len(ESCAPES))
        make_rig().data("environment_get")
        server.kill()
    assert len(working_in(workspace, "sleep")) == len(ESCAPES)
    make_rig().data("environment_get")
    assert working_in(workspace) == []


def test_a_command_that_was_yet_to_persist_ends_with_a_killed_server(workspace, make_rig):
    with bare_server(workspace) as server:
        server.begin("run_shell", command=f"{ESCAPING} wait", timeout_s=600, persist_on_timeout=True)
        wait_for_sleepers(workspace, len(ESCAPES))
        server.kill()
    wait_for(lambda: not working_in(workspace))
    rig = make_rig()
    wait_for(lambda: rig.data("job_list")["counts"] in ({"stopped": 1}, {"lost": 1}))


def test_a_signal_ends_a_server_that_reads_a_terminal_and_writes_a_file(workspace, tmp_path):
    keyboard, terminal = os.openpty()
    answers, argv = tmp_path / "answers", [*TOOLRIG, "serve", "--workspace", workspace]
    with answers.open("wb") as file, subprocess.Popen(argv, stdin=terminal, stdout=file) as server:
        try:
            os.write(keyboard, b'{"jsonrpc": "2.0", "id": 7, "method": "ping"}\n')
            assert json.loads(wait_for(answers.read_text))["id"] == 7
            server.terminate()
            assert server.wait(60) == 0
        finally:
            server.kill()
            os.close(keyboard)
            os.close(terminal)

"""What only the tmux backend can do."""

import os
import shlex
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.fixtures.terminals import end_tmux_server, tmux
from tests.support.processes import is_gone
from tests.support.waiting import wait_for
from toolrig.testing import require_program
from toolrig.testing.servers import in_process
from toolrig_handlers.terminals import checks
from toolrig_handlers.terminals.service import Terminals

MENU = """
import curses
def menu(screen):
    row = 0
    while True:
        screen.erase()
        for index, name in enumerate(("red", "green", "teal")):
            screen.addstr(index + 1, 2, ("* " if index == row else "  ") + name.ljust(40))
        key = screen.getch()
        if key == ord("q"):
            return row
        row += key == curses.KEY_DOWN
print("picked", curses.wrapper(menu))
"""


@pytest.fixture(autouse=True)
def needs_tmux():
    require_program("tmux")


def socket_of(rig):
    return Path(rig.data("environment_get")["persistent_shell"]["socket_name"])


def test_a_full_screen_program(rig, start, workspace):
    (workspace / "menu.py").write_text(MENU)
    shell = start(rig)
    shell.ask("echo earlier")
    assert shell.ask(f"{shlex.quote(sys.executable)} menu.py", "teal") == "\n  * red\n    green\n    teal"
    assert shell.ask("", r"\* green", keys=["Down"], enter=False) == "\n    red\n  * green\n    teal"
    assert shell.read(cursor=shell.read()["cursor"])["output"] == ""
    after = shell.ask("q", enter=False)
    assert after.splitlines()[0] == "picked 1"


def test_a_redraw_of_the_last_lines_does_not_bring_back_old_ones(rig, start):
    bars = start(rig, command=r"stty -echo; seq 1 100; printf 'a 0%%\nb 0%%\n'; read; printf '\033[2Aa 9%%\nb 9%%\n'")
    bars.expect("b 0%")
    assert bars.ask("", "b 9%").splitlines() == [*map(str, range(94, 101)), "a 9%", "b 9%"]


def test_a_tab_is_text_in_a_shell(rig, start, workspace):
    start(rig).ask("printf %s 'a\tb' > got\n", enter=False)
    assert (workspace / "got").read_text() == "a\tb"


def test_a_terminal_and_its_cursors_survive_a_killed_server(serve, make_rig, start, workspace):
    before = set(psutil.Process().children())
    doomed = serve()
    (server,) = set(psutil.Process().children()) - before
    shell = start(doomed)
    shell.ask("colour=teal")
    cursor = shell.read()["cursor"]
    shell.send("until test -e go; do sleep 0.05; done; echo late")
    os.kill(server.pid, signal.SIGKILL)
    wait_for(lambda: is_gone(server.pid))
    (workspace / "go").touch()
    shell.rig = make_rig()
    assert "teal" not in shell.expect(r"^late\n.*[$#] $", cursor=cursor)["output"]
    assert "\nteal\n" in shell.ask("echo $colour")
    wait_for(lambda: len(tmux(socket_of(shell.rig), "list-sessions").splitlines()) == 2, "the dead client's session")


def test_tmux_stays_while_a_terminal_does_and_no_longer(workspace, tmp_path):
    deep = tmp_path / ("deep" * 40)
    with in_process(workspace, state_dir=deep) as rig:
        rig.data("shell_start", name="a")
        assert socket_of(rig).parent == deep
        pid = int(tmux(socket_of(rig), "display-message", "-p", "#{pid}"))
    with in_process(workspace, state_dir=deep) as rig:
        assert rig.data("shell_stop", session_id="a")["killed"]
    wait_for(lambda: is_gone(pid))


def test_looking_starts_no_tmux(rig):
    assert rig.data("shell_list") == {"sessions": []}
    assert not socket_of(rig).exists()
    assert [check.ok for check in checks(rig.runtime)] == [True]


def test_the_next_call_works_after_tmux_has_died(rig, start):
    lost = start(rig)
    end_tmux_server(socket_of(rig))
    rig.fails("not_found", "shell_read", session_id=lost.id)
    assert "\nback\n" in start(rig).ask("echo back")


def test_text_for_a_program_that_has_just_ended_does_not_crash_tmux(rig, start):
    ended = start(rig, command="echo bye")
    ended.last_words()

    async def write_too_late():
        terminals = rig.runtime.services.get(Terminals)
        await (await terminals.backend()).write(await terminals.find(ended.id), b"late\r")

    rig.run(write_too_late)
    assert ended.read()["output"] == "bye"


def test_servers_that_come_and_go_together_do_not_crash_tmux(rig, start, workspace):
    kept = start(rig)

    def visit(number):
        with in_process(workspace) as visitor:
            visitor.data("shell_send", session_id=kept.id, input_text=f"visits=$((visits + 1)) # {number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(visit, range(24)))
    kept.ask("echo visits: $visits", "visits: 24")


def test_racing_servers_get_one_terminal_of_a_name(make_rig):
    calls = [rig.start("shell_start", name="a", command="cat") for rig in [make_rig(), make_rig()] * 2]
    assert sorted(str(call.result().code) for call in calls) == ["None", *["already_exists"] * 3]


def test_a_sandboxing_server_types_into_no_terminal_on_the_host(rig, make_rig, start):
    on_host = start(rig)
    make_rig(sandbox_commands=True).fails("not_sandboxed", "shell_send", session_id=on_host.id, input_text="true")


def test_nothing_runs_in_another_folder_when_its_own_has_just_gone(rig, workspace, monkeypatch):
    (workspace / "build").mkdir()
    # The folder goes right after it has been checked.
    monkeypatch.setattr("toolrig_handlers.terminals.service.folder_problem", lambda folder: folder.rmdir())
    rig.data("shell_start", name="a", cwd="build", command="echo it ran")
    seen = rig.data("shell_read", session_id="a", until="(?!)", wait_s=60)
    assert seen["exit_code"] == 126 and "build" in seen["output"] and "it ran" not in seen["output"]

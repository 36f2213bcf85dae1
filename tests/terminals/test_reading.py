import pytest

from toolrig_handlers.terminals.scrollback import Scrollback


def everything(terminal, cursor=0, **options):
    pages = [terminal.read(cursor=cursor, **options)]
    while pages[-1]["truncated"]:
        pages.append(terminal.read(cursor=pages[-1]["cursor"], **options))
    return [page["output"] for page in pages]


def test_text_is_clean(backend, rig, start):
    printed = r"\033[31mred\033[0m   \n10%%\r100%%\n\033]0;title\007naïve 日本語\n%%end 1 2 1\n%0300d\n\n\n"
    seen = start(rig, command=f"printf '{printed}' 7").last_words()
    assert seen["output"] == f"red\n100%\nnaïve 日本語\n%end 1 2 1\n{7:0300}"


def test_an_ended_terminal_can_be_read_but_not_typed_into(backend, rig, start):
    terminal = start(rig, command="echo last words; exit 3")
    terminal.last_words()
    outcome = rig.call("shell_read", session_id=terminal.id)
    assert (outcome.data["output"], outcome.data["running"], outcome.data["exit_code"]) == ("last words", False, 3)
    assert "Exit code 3" in outcome.message
    assert rig.fails("terminal_ended", "shell_send", session_id=terminal.id, input_text="x").data["exit_code"] == 3


def test_a_burst_just_before_the_exit_is_all_there(backend, rig, start):
    for terminal in [start(rig, command="seq 1 4000; kill -9 $$") for _ in range(8)]:
        seen = terminal.last_words(lines=2)
        assert (seen["output"], seen["truncated"], seen["exit_code"]) == ("3999\n4000", True, 137)


def test_a_cursor_gives_only_what_is_new(shell):
    shell.ask("echo old")
    cursor = shell.read()["cursor"]
    again = shell.read(cursor=cursor, until="old")
    assert (again["output"], again["cursor"], again["matched"]) == ("", cursor, False)
    waiting = shell.rig.start("shell_read", session_id=shell.id, cursor=cursor, wait_s=60, until="^new$")
    shell.send("echo new")
    assert waiting.result().data["output"].splitlines()[:2] == ["echo new", "new"]


def test_a_cursor_holds_while_old_lines_scroll_away(backend, make_rig, start):
    shell = start(make_rig(terminal_history_lines=200))
    shell.ask("seq 1 1000")
    cursor = shell.read()["cursor"]
    shell.ask("seq 2001 2060")
    assert shell.read(cursor=cursor)["output"].splitlines()[1:-1] == [str(n) for n in range(2001, 2061)]
    shell.ask("seq 3001 9000")
    overrun = shell.rig.call("shell_read", session_id=shell.id, cursor=cursor, lines=1000)
    assert "scrolled away" in overrun.message
    assert 200 <= len(overrun.data["output"].splitlines()) <= 241


def test_a_cursor_belongs_to_its_terminal(shell, start):
    other = start(shell.rig)
    for cursor in (shell.read()["cursor"], 10**30):
        shell.rig.fails("invalid_argument", "shell_read", session_id=other.id, cursor=cursor)


def test_paging_loses_and_repeats_nothing(backend, make_rig, start):
    rig = make_rig(max_result_bytes=4000)
    counting = start(rig, command="seq 1 200; echo; echo; seq 201 2000")
    counting.last_words()
    expected = [*map(str, range(1, 201)), "", "", *map(str, range(201, 2001))]
    for lines in (67, 5000):
        assert "\n".join(everything(counting, lines=lines)).split("\n") == expected
    one_line = start(rig, command="seq -s é 1 2000")
    one_line.last_words()
    assert "".join(everything(one_line)) == "é".join(map(str, range(1, 2001)))


def test_a_long_answer_gives_its_end_and_the_way_to_the_rest(shell):
    outcome = shell.rig.call("shell_send", session_id=shell.id, input_text="seq 1 500", wait_s=60, until="^500$")
    assert outcome.data["truncated"] and "\n499\n500" in outcome.data["output"]
    cursor = int(outcome.message.split("cursor ")[1].split()[0])
    assert shell.read(cursor=cursor)["output"].startswith("seq 1 500\n1\n2\n")


def test_endless_output_can_be_read_and_stopped(backend, rig, start):
    flood = start(rig, command="yes")
    assert flood.expect("(^y\n){3000}", lines=3)["output"] == "y\ny\ny"
    assert rig.data("shell_stop", session_id=flood.id)["killed"]


def test_secrets_are_redacted(backend, rig, start):
    assert start(rig, command="echo ghp_$(seq -s a 10 30)").last_words()["output"] == "[REDACTED]"


@pytest.mark.parametrize("size", [1, 1000])
def test_the_plain_backend_does_not_care_where_chunks_end(size):
    stream = "é\x1b[1;31mab\x1b[0m\b!\r\n\x1b]0;title\x1b\\long text\r\x1b[Kx\x1b(B\x1b[2Cy\x07".encode() + b"\xff"
    scrollback = Scrollback(10)
    for at in range(0, len(stream), size):
        scrollback.feed(stream[at : at + size])
    assert scrollback.lines == ["éa!", "x  y\ufffd"]

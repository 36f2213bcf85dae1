"""The terminal in the page, with real programs on real tmux."""

import re
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.live.hosts import agree, show
from tests.permissions.user import User
from tests.support.waiting import wait_for
from toolrig.testing import require_program

PASTE = """(field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def agent(agent):
    require_program("tmux")
    yield agent
    for terminal in agent.data("shell_list")["sessions"]:
        agent.data("shell_stop", session_id=terminal["session_id"])


def take_keyboard(view, shown):
    terminals = show(view, "Terminals")
    screen, field = terminals.get_by_label("Terminal output"), terminals.get_by_label("Terminal input")
    expect(screen).to_contain_text(shown)
    terminals.locator(".terminal").click()
    expect(field).to_be_focused()
    return terminals, screen, field


def reads_the_screen(request):
    arguments = (request.post_data_json or {}).get("arguments", {})
    return arguments.get("tool") == "terminal_watch" and "session_id" in arguments["arguments"]


def test_a_password_is_in_no_view_log_or_result(http_server, agent, task, open_view, page):
    program = "import getpass; print('got', len(getpass.getpass())); input()"
    agent.data(
        "shell_start", name="login", command=shlex.join([sys.executable, "-c", program]), logical_session_id=task
    )
    view = open_view(task)
    expect(view.get_by_role("tab", name="Terminals")).to_have_attribute("title", "A terminal waits for input")
    terminals, screen, _ = take_keyboard(view, "Password:")
    expect(terminals.locator(".chip")).to_contain_text("waits for input")
    page.keyboard.type("hunter-Zq7\n")
    expect(screen).to_contain_text("got 10")
    expect(terminals.locator(".chip")).not_to_contain_text("waits for input")
    expect(show(view, "Audit").get_by_role("option", name="Typed in a terminal")).to_have_count(1)
    assert "Zq7" not in view.locator("body").inner_html()
    assert "Zq7" not in str([agent.data("audit_tail"), agent.data("shell_read", session_id="login")])
    stored = [path for path in http_server.runtime.state_dir.rglob("*") if path.is_file()]
    assert stored
    assert not [path for path in stored if b"Zq7" in path.read_bytes()]


def test_a_persons_line_is_not_logged_and_an_agent_cannot_type_unlogged(agent):
    agent.data("shell_start", name="t", command="cat")
    key = agent.call("workspace_open", session_id=None).raw.meta["toolrig/live"]["key"]
    agent.data("live_act", tool="shell_send", arguments={"session_id": "t", "input_text": "Zq7"}, key=key)
    agent.data("shell_send", session_id="t", input_text="by the agent")
    agent.fails("not_a_viewer", "terminal_type", session_id="t", input=[{"kind": "text", "value": "Zq7"}])
    person, by_agent, refused = agent.data("audit_tail", lines=3)["entries"]
    assert (person["arguments"]["input_text"], by_agent["arguments"]["input_text"]) == ("[hidden]", "by the agent")
    assert (refused["tool"], refused["code"]) == ("terminal_type", "not_a_viewer")


def test_a_secret_on_the_screen_is_masked_for_a_client_also_where_it_wraps(agent):
    secret = "ghp_" + "aB3dE6gH9" * 4
    agent.data("shell_start", name="t", command=f"printf '%110s\\033[31m{secret}\\033[0m end'; cat")
    agent.data("shell_read", session_id="t", wait_s=60, until="end")
    first, second, *_ = agent.data("terminal_watch", session_id="t")["screen"]["lines"]
    assert first.startswith(" " * 110 + "•" * 10)
    assert second.startswith("•" * 30 + " end")


def test_nano_is_usable(agent, open_view, page, workspace):
    require_program("nano")
    agent.data("shell_start", command="nano --ignorercfiles note.txt")
    terminals, screen, field = take_keyboard(open_view(), "GNU nano")
    page.keyboard.type("ac")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("b\té")
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    field.evaluate(PASTE, "one\r\ntwo")
    page.keyboard.press("Control+o")
    expect(screen).to_contain_text(re.compile("File Name to Write|Write to File"))
    page.keyboard.press("Enter")
    expect(screen).to_contain_text("Wrote 3 lines")
    page.keyboard.press("Control+x")
    expect(terminals).to_contain_text("The program has ended with exit code 0.")
    assert (workspace / "note.txt").read_text() == "ab\téc\none\ntwo\n"


def test_vi_is_usable_and_its_terminal_is_closed_only_after_asking(agent, open_view, page, workspace):
    require_program("vi")
    agent.data("shell_start", name="editor", command="vi note.txt")
    view = open_view()
    terminals, screen, field = take_keyboard(view, "~")
    page.keyboard.type("ihello")
    expect(screen).to_contain_text("hello")
    terminals.get_by_label("Close this terminal").dblclick()
    view.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    field.focus()
    page.keyboard.press("Escape")
    page.keyboard.type(":wq\n")
    expect(terminals).to_contain_text("The program has ended with exit code 0.")
    assert (workspace / "note.txt").read_text() == "hello\n"

    agent.data("shell_start", name="other", command="vi other.txt")
    terminals.get_by_role("button", name="other").click()
    terminals.get_by_label("Close this terminal").click()
    agree(view, "End and close")
    expect(terminals.locator(".chip")).to_have_text(["editor"])


def test_a_shell_has_colours_a_cursor_its_size_completion_history_and_a_way_out(agent, open_ui, page, workspace):
    (workspace / "unmistakable.txt").write_text("completed\n")
    agent.data("shell_start", name="t")
    agent.data("shell_send", session_id="t", input_text=r"seq 600; printf '\033[1;31mred\033[0m\n'", wait_s=60)
    terminals, screen, field = take_keyboard(open_ui(), "600")
    expect(screen.get_by_text("red", exact=True)).to_have_css("color", "rgb(242, 119, 122)")
    wait_for(lambda: agent.data("terminal_watch", session_id="t")["screen"]["rows"] != 40, "the new size")
    assert terminals.locator(".terminal").evaluate("screen => screen.scrollWidth <= screen.clientWidth")
    page.keyboard.type("cat unmis\t")
    expect(screen).to_contain_text("cat unmistakable.txt")
    page.keyboard.press("Enter")
    expect(screen).to_contain_text("completed")
    page.keyboard.press("ArrowUp")
    expect(screen.locator("div").last).to_contain_text("cat unmistakable.txt")
    row, cursor = screen.locator("div > span").last.bounding_box(), terminals.locator(".cursor").bounding_box()
    assert cursor["y"] == row["y"]
    assert 0 <= round(cursor["x"] - row["x"] - row["width"]) <= 8

    terminals.get_by_role("button", name="Show earlier output").click()
    expect(screen).to_contain_text(re.compile(r"^1\n2\n3$", re.MULTILINE))
    field.press("Shift+Tab")
    expect(field).not_to_be_focused()


def test_in_the_chat_under_the_ask_mode_one_approval_covers_a_line(make_http, make_host, page):
    user = User()
    agent = make_http(mode="ask", terminal_backend="pty").connect(**user.client())
    agent.data("shell_start", command="echo ready; cat")
    terminals, screen, _ = take_keyboard(make_host(agent).open(page, None), "ready")
    expect(terminals).to_contain_text("each sending needs your approval")
    page.keyboard.type("hello\n")
    expect(screen).to_contain_text("hello\nhello")
    assert len(user.forms) == 2
    page.close()


def test_the_screen_is_read_again_after_a_key_without_a_pause(agent, open_ui, page):
    agent.data("shell_start", name="t", command="echo ready; cat")
    page.clock.install(time=0)
    take_keyboard(open_ui(), "ready")
    # From here on no pause of the page ever ends.
    page.clock.pause_at(3600)
    for key in "xyz":
        with page.expect_response(lambda response: reads_the_screen(response.request)):
            page.keyboard.press(key)


def test_a_key_that_is_lost_during_a_read_leaves_no_stale_screen(agent, open_ui, page):
    held = []

    def disturb(route):
        if reads_the_screen(route.request) and not held:
            held.append(route)
        elif '"kind":"text"' in route.request.post_data:
            route.abort()
        else:
            route.continue_()

    agent.data("shell_start", name="t", command="echo ready; cat")
    _, screen, _ = take_keyboard(open_ui(), "ready")
    wait_for(lambda: agent.data("terminal_watch", session_id="t")["screen"]["rows"] != 40, "the new size")
    page.route("**/ui/call", disturb)
    wait_for(lambda: page.wait_for_timeout(50) or held, "a read of the screen")
    agent.data("shell_send", session_id="t", input_text="news", wait_s=1)
    page.keyboard.press("x")
    expect(page.locator(".toast")).to_contain_text("cannot be reached")
    held[0].continue_()
    expect(screen).to_contain_text("news")

"""What only the MCP App does."""

from playwright.sync_api import expect

from tests.live.hosts import agree, show
from tests.support.waiting import wait_for


def planned(session):
    task = session.data("session_manage", action="start")["session_id"]
    session.data("plan_manage", action="start", session_id=task, objective="Ship", steps=[{"text": "Build"}])
    return task


def after_more_polls(host, count=4):
    def polls():
        return sum(call["name"] == "live_poll" for call in host.calls)

    goal = polls() + count
    wait_for(lambda: polls() >= goal, "more polls")


def test_a_due_plan_sends_one_continuation_with_two_viewers_open(make_http, make_host, page, task_clock):
    server = make_http(clock=task_clock)
    agent = server.connect()
    task, host = planned(agent), make_host(agent)
    pages = [page, page.context.new_page()]
    cards = [host.open(one, task).get_by_label("Automatic continuation") for one in pages]
    for card in cards:
        expect(card).to_contain_text("Continues in 15:00")
        expect(card).to_contain_text("0 of 10 attempts used")

    task_clock.advance(900)
    for card in cards:
        expect(card).to_contain_text("1 of 10 attempts used")
    after_more_polls(host)
    [message] = host.messages
    assert message["role"] == "user"
    assert task in message["content"][0]["text"]

    cards[0].get_by_role("button", name="Pause").click()
    expect(cards[1]).to_contain_text("Continuation paused")
    task_clock.advance(900)
    after_more_polls(host)
    assert len(host.messages) == 1

    host.refuses_messages = True
    cards[1].get_by_role("button", name="Resume").click()
    expect(page.frame_locator("iframe").get_by_role("option", name="Continuation failed")).to_be_visible()
    expect(cards[0]).to_contain_text("Continues in 1:00")
    assert len(host.messages) == 2
    for one in pages:
        one.close()


def test_a_host_that_takes_no_messages_uses_no_attempt(make_rig, make_host, page, task_clock):
    rig = make_rig(clock=task_clock)
    task, host = planned(rig), make_host(rig)
    task_clock.advance(900)
    card = host.open(page, task, takes_messages=False).get_by_label("Automatic continuation")
    expect(card).to_contain_text("Continuation is due")
    after_more_polls(host, 2)
    page.close()
    assert rig.data("plan_manage", action="get", session_id=task)["plan"]["continuation_count"] == 0


def test_on_stdio_inline_at_400_px_following_the_host(serve, make_host, page, workspace):
    agent = serve()
    (workspace / "src").mkdir()
    agent.data("file_write", path="src/" + "long-name-" * 20, content="x" * 500, purpose="word " * 90)
    page.set_viewport_size({"width": 400, "height": 700})
    app = make_host(agent).open(page, None, theme="dark", keeps_meta=False, cwd="src")
    body = app.locator("body")
    expect(body).to_have_css("background-color", "rgb(23, 26, 32)")
    page.evaluate("setTheme('light')")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("iframe")).to_have_css("height", "580px")
    expect(app.get_by_role("tab", name="Sessions")).to_have_count(0)
    expect(app.get_by_role("tab", selected=True)).to_have_accessible_name("Activity")
    for tab in ("Activity", "Files", "Audit", "Changes"):
        expect(show(app, tab)).to_contain_text("long-name" if tab != "Changes" else "xxx")
        assert body.evaluate("body => body.scrollWidth") == 400
    undo = app.get_by_role("button", name="Undo this step")
    expect(undo).to_be_in_viewport(ratio=1)
    undo.click()
    agree(app)
    expect(app.locator(".totals")).to_contain_text("Undone")
    app.get_by_label("Toggle full screen").click()
    expect(page.locator("iframe")).to_have_css("height", "700px")
    page.close()


def test_a_failed_opening_says_why(rig, make_host, page):
    app = make_host(rig).open(page, "s_missing")
    expect(app.locator("body")).to_contain_text("This task does not exist")

"""Approvals, grants and questions at /ui, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.live.hosts import log_in, show
from tests.permissions.user import User
from tests.support.waiting import wait_for
from toolrig_handlers.live.questions import Questions


@pytest.fixture
def agent(make_http, page):
    """Its client would accept everything, but only the page is asked."""
    server = make_http(mode="ask", ask_only_at_ui=True)
    log_in(page, server.url + "/ui", server.secret)
    wait_for(server.runtime.services.get(Questions).is_watched, "the viewer")
    return server.connect(**User().client())


def test_a_diff_is_shown_a_grant_is_given_and_revoked_and_a_refusal_has_its_reason(agent, page, workspace):
    (workspace / "src").mkdir()
    (workspace / "src/a.py").write_text("one\n")
    tray = page.get_by_label("Waiting for you")
    writing = agent.start("file_write", path="src/a.py", content="two\n")
    expect(tray.locator("pre.minus")).to_contain_text('OVERWRITES "src/a.py"')
    expect(tray.locator(".diff-line span")).to_have_text(["one", "two"])
    tray.get_by_role("button", name="Allow edits under src/ until the server ends").click()
    assert writing.result().ok
    agent.data("file_write", path="src/b.py", content="")

    grants = show(page, "Grants")
    grants.get_by_role("button", name="Revoke edits under src/").click()
    expect(grants).to_contain_text("No grants")
    writing = agent.start("file_write", path="src/c.py", content="")
    tray.get_by_label("Reason for declining").fill("Two files are enough")
    tray.get_by_label("Reason for declining").press("Enter")
    assert writing.result().message.endswith("and said: Two files are enough")


def test_the_count_shows_at_400_px_and_a_cancelled_call_takes_its_card_away(agent, page):
    page.set_viewport_size({"width": 400, "height": 600})
    calls = [agent.start("run_shell", command=f"echo {number}") for number in range(3)]
    expect(page.get_by_text("3 are waiting for you")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Approve").first).to_be_in_viewport(ratio=1)
    for call in calls:
        call.cancel()
    expect(page.locator(".question")).to_have_count(0)


def test_an_empty_answer_is_not_sent_and_a_choice_can_be_answered_in_ones_own_words(agent, page):
    asking = agent.start("ask_user", question="Which?", options=["Tea", "Coffee"])
    field = page.get_by_label("Another answer")
    field.fill("  ")
    field.press("Enter")
    expect(page.get_by_role("button", name="Answer", exact=True)).to_be_disabled()
    field.fill("Water, please")
    field.press("Enter")
    assert asking.result().data == {"answer": "Water, please"}

import queue
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp.client.oauth import BrowserAuth

from tests.http.flow import Clock, Flow
from toolrig.http.auth.tokens import Tokens


def approve(page, url, secret, untick=()):
    page.goto(url)
    offered = [box.get_attribute("value") for box in page.get_by_role("checkbox").all()]
    for scope in untick:
        page.get_by_label(scope).uncheck()
    page.get_by_label("Owner's secret").fill(secret)
    page.get_by_role("button", name="Allow").click()
    page.get_by_text("You can close this tab").wait_for()
    return offered


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdks_client_authorizes_refreshes_and_steps_up(make_http, page, mode):
    clock, urls = Clock(), queue.Queue()
    server = make_http(clock=clock)

    async def open_url(url):
        urls.put(url)

    # Connecting waits for the owner, and Playwright must stay on this thread.
    with ThreadPoolExecutor(1) as pool:
        connecting = pool.submit(server.connect, auth=BrowserAuth("SDK client", open_url=open_url), mode=mode)
        offered = approve(page, urls.get(timeout=120), server.secret, untick=["file:share", "shell:execute"])
        session = connecting.result()
    assert len(offered) == 6
    session.data("audit_tail")

    clock.ahead = 3601
    session.data("audit_tail")
    assert urls.empty()

    listing = session.start("link_list")
    offered = approve(page, urls.get(timeout=120), server.secret)
    assert "file:share" in offered and "shell:read" in offered
    assert listing.result().data == {"links": []}
    entries = session.data("audit_tail", lines=2)["entries"]
    assert [(entry["client"], entry.get("code")) for entry in entries] == [
        ("SDK client", "insufficient_scope"),
        ("SDK client", None),
    ]


def test_the_page_shows_a_clients_name_as_text_and_keeps_ticks_after_a_typo(http_server, page):
    name = "<img src=x onerror=alert(1)><script>1</script>{{7*7}}"
    page.goto(Flow(http_server, client_name=name).authorize().headers["location"])
    assert name in page.get_by_role("heading").inner_text()
    assert page.locator("img, script").count() == 0
    assert page.get_by_text("client.example.test").is_visible()
    page.get_by_label("shell:execute").uncheck()
    page.get_by_label("Owner's secret").fill("typo")
    page.keyboard.press("Enter")
    assert "not the owner's secret" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("shell:read").is_checked() and not page.get_by_label("shell:execute").is_checked()
    assert http_server.runtime.services.get(Tokens).grants() == []


def test_the_page_cannot_be_framed(http_server, page):
    url = Flow(http_server).authorize().headers["location"]
    page.goto(http_server.url + "/healthz")
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.evaluate("src => { document.body.append(Object.assign(document.createElement('iframe'), {src})) }", url)
    assert page.frames[1].locator("form").count() == 0

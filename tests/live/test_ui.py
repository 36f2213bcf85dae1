"""What only /ui does, and what needs testing in one form only."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.live.hosts import agree, log_in, show
from tests.support.waiting import wait_for
from tests.support.workers import Worker, nursery
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.tables import TASKS
from toolrig.http.auth.owner import Owner
from toolrig.testing.servers import TOOLRIG
from toolrig_handlers.live.questions import Questions


def is_watched(server):
    return server.runtime.services.get(Questions).is_watched


def test_approvals_and_questions_are_answered_only_while_a_viewer_is_there(make_http, page, workspace, monkeypatch):
    server = make_http(mode="ask")
    agent = server.connect()
    agent.fails("nobody_to_ask", "file_write", path="a.txt", content="A")
    log_in(page, server.url + "/ui", server.secret)
    wait_for(is_watched(server), "the viewer")
    tray = page.get_by_label("Waiting for you")

    writing = agent.start("file_write", path="a.txt", content="A", purpose="Start the list")
    expect(tray).to_contain_text(re.compile(r'Allow file_write\?.*"a\.txt".*Start the list', re.DOTALL))
    page.reload()
    expect(tray).to_contain_text("Allow file_write?")
    assert not (workspace / "a.txt").exists()
    tray.get_by_role("button", name="Approve").click()
    assert writing.result().ok
    assert (workspace / "a.txt").read_text() == "A"

    deleting = agent.start("file_delete", path="a.txt")
    decline = tray.locator("article", has_text="file_delete").get_by_role("button", name="Decline")
    expect(decline).to_be_enabled()
    decline.press("Enter")
    assert deleting.result().code == "declined"
    expect(page.get_by_role("tab", name="Activity")).to_be_focused()

    choosing = agent.start("ask_user", question="Which?", options=["Tea", "<b>Coffee</b>"])
    asking = agent.start("ask_user", question="Why?")
    tray.get_by_label("Your answer").fill("It is late")
    tray.get_by_role("button", name="<b>Coffee</b>").click()
    assert choosing.result().data == {"answer": "<b>Coffee</b>"}
    tray.get_by_label("Your answer").press("Enter")
    assert asking.result().data == {"answer": "It is late"}

    show(page, "Changes").get_by_role("button", name="Undo this step").click()
    agree(page)
    expect(page.get_by_label("Steps").get_by_text("Undone")).to_be_visible()
    answers = [entry for entry in agent.data("audit_tail")["entries"] if entry["event"] == "ui_answer"]
    assert [entry["actor"] for entry in answers] == ["person"] * 4

    abandoned = agent.start("file_write", path="b.txt", content="B")
    expect(tray).to_contain_text("b.txt")
    monkeypatch.setattr("toolrig_handlers.live.questions._RELOAD_S", 0.1)
    page.close()
    assert abandoned.result().code == "nobody_to_ask"
    assert "cannot ask" in agent.call("file_write", path="b.txt", content="B").message
    assert not (workspace / "b.txt").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
def test_toolrig_ui_answers_for_a_stdio_server_whose_profile_hides_the_tools(serve, page, workspace, tmp_path):
    agent = serve("--profile", "coding", "--mode", "ask")
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    command = [*TOOLRIG, "ui", "--workspace", str(workspace)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env={**os.environ, "BROWSER": str(browser)}, **streams) as process:
        try:
            link = wait_for(lambda: opened.exists() and opened.read_text().strip(), "the browser")
            url, _, ticket = link.partition("#ticket=")
            page.goto(link)
            page.get_by_role("tablist").wait_for()
            assert page.url == url

            def waiting_write():
                call = agent.start("file_write", path="a.txt", content="A")
                wait_for(lambda: call.done() or page.get_by_role("button", name="Approve").count())
                return not call.done() and call

            writing = wait_for(waiting_write, "the server to notice the viewer")
            page.get_by_role("button", name="Approve").click()
            assert writing.result().ok
            expect(show(page, "Changes").locator(".added")).to_contain_text("A")

            page.get_by_label("Log out").click()
            page.get_by_label("Owner's secret").wait_for()
            page.goto("about:blank")
            page.goto(link)
            expect(page.get_by_role("alert")).to_contain_text("used already")
        finally:
            process.terminate()
        printed = process.stdout.read()
    assert url in printed
    assert ticket not in printed


def test_login_reconnection_and_rotation(make_http, page):
    server = make_http()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(server.url + "/ui")
    page.get_by_label("Owner's secret").fill("not the secret")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the owner's secret.")
    log_in(page, server.url + "/ui", server.secret)
    expect(page.locator("#panel-Activity")).to_contain_text("No activity yet")
    assert page.context.cookies() == []

    server.stop()
    expect(page.locator("header").get_by_role("status")).to_have_text("Reconnecting")
    server = make_http(http_port=server.port)
    server.connect().data("file_write", path="after.txt", content="")
    expect(page.get_by_role("option", name="after.txt")).to_have_count(1)
    expect(page.locator("header").get_by_role("status")).to_have_text("Live")

    server.runtime.services.get(Owner).rotate()
    expect(page.get_by_label("Owner's secret")).to_be_visible()
    assert all(url.startswith((server.url + "/ui", "data:")) for url in requested)


def test_sessions_and_the_audit_filter_by_keyboard(agent, task, open_ui):
    agent.fails("not_found", "file_read", path="gone.txt")
    agent.data("file_write", path="gone.txt", content="")
    page = open_ui("s_missing")
    expect(page.get_by_role("alert").first).to_contain_text("This task does not exist")
    page.get_by_role("button", name="Show the workspace").press("Enter")
    page.get_by_role("tab", name="Activity").press("End")
    page.locator("#panel-Sessions").get_by_role("button", name="parser").press("Enter")
    expect(page.locator(".objective")).to_have_text("Accept commas")
    page.reload()
    expect(page.locator(".objective")).to_have_text("Accept commas")

    page.get_by_role("tab", name="Activity").focus()
    for key in ("ArrowLeft", "ArrowLeft", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_label("Filter the audit log")).to_be_focused()
    page.keyboard.type("GONE failed")
    audit = page.locator("#panel-Audit")
    expect(audit.get_by_role("option")).to_have_text([re.compile("file_read")])
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(audit.get_by_label("Details", exact=True)).to_contain_text("not_found")


def test_ten_thousand_events_are_all_reached_with_few_rows(http_server, task, open_ui):
    runtime = http_server.runtime
    with runtime.store.transaction(TASKS):
        for number in range(2, 10_001):
            data = {"call_id": f"c_{number}", "tool": "file_read", "ok": True, "purpose": f"Read {number}."}
            runtime.services.get(Activity).add(task, "tool.completed", "agent", data)
    page = open_ui(task)
    timeline = page.get_by_role("listbox", name="Timeline")
    expect(timeline.get_by_role("option").first).to_contain_text("Read 10000.")
    wait_for(lambda: timeline.press("End") or timeline.get_by_text("Task started").count(), "the oldest event")
    assert timeline.evaluate("list => list.scrollHeight") == 10_000 * 52
    assert timeline.get_by_role("option").count() < 50
    runtime.services.get(Activity).add(task, "plan.blocked", "agent")
    expect(timeline).to_have_js_property("scrollHeight", 10_001 * 52)
    expect(timeline.get_by_text("Task started")).to_be_in_viewport(ratio=1)


def test_a_workers_change_is_shown_and_undone_and_the_app_spares_it_no_approval(http_server, agent, open_ui, tmp_path):
    with nursery() as start:
        lab = Worker(start, tmp_path / "lab")
        try:
            invite = agent.data("remote_manage", action="invite", name="lab")
            lab.join(invite["join_url"], invite["code"], "--mode", "ask")
            (lab.workspace / "far.txt").write_text("before\n")
            opening = agent.call("workspace_open", session_id=None, machine="lab")
            assert opening.data["url"] == http_server.url + "/ui?machine=lab"
            on_lab = {"tool": "shell_start", "arguments": {"machine": "lab"}}
            key = opening.raw.meta["toolrig/live"]["key"]
            agent.fails("nobody_to_ask", "live_act", key=key, **on_lab)
            agent.fails("not_a_viewer", "live_peek", tool="job_list", arguments={}, machine="lab", key=key)
            jobs = {"tool": "job_list", "arguments": {"machine": "lab"}, "key": key}
            assert agent.data("live_peek", **jobs)["result"]["jobs"] == []
            watched = agent.data("audit_tail", lines=1)["entries"][0]
            assert (watched["event"], watched["message"], watched["machine"]) == ("ui_watch", "job_list", "lab")
            http_server.connect(http_server.token("shell:read")).fails("insufficient_scope", "live_peek", **jobs)

            page = open_ui()
            wait_for(is_watched(http_server), "the viewer")
            writing = agent.start("file_write", machine="lab", path="far.txt", content="after\n")
            page.get_by_role("button", name="Approve").click()
            assert writing.result().ok
            show(page, "Machines").get_by_role("button", name="lab online").click()
            changes = show(page, "Changes")
            expect(changes.locator(".added span")).to_have_text(["after"])
            changes.get_by_role("button", name="Undo this step").click()
            agree(page)
            expect(changes).to_contain_text("Undone")
            assert (lab.workspace / "far.txt").read_text() == "before\n"
            assert (lab.state_dir / "audit.jsonl").read_text().count("ui_watch") == 1
        finally:
            lab.stop()
    expect(page.get_by_label("Machine", exact=True)).to_contain_text("lab (offline)")


def test_text_reads_as_what_it_is_at_400_px(make_http, page):
    server = make_http(terminal_backend="pty")
    agent = server.connect()
    hebrew, name = "לבדוק את הקוד.", "invoice\u202efdp.sh"
    task = agent.data("session_manage", action="start", objective=hebrew)["session_id"]
    agent.data("file_write", path="deep/" * 20 + name, content="# harmless\rrun()\n", logical_session_id=task)
    agent.data("job_start", command=r"printf '\033[31mred\033[0m\r\n10%%\r100%%\n\033]0;title\007end'")
    for terminal in ("the-first-terminal", "the-second-terminal", "the-third-terminal"):
        agent.data("shell_start", name=terminal, command="cat")
    page.set_viewport_size({"width": 400, "height": 600})
    log_in(page, f"{server.url}/ui?session={task}", server.secret)
    expect(page.locator(".objective")).to_have_css("unicode-bidi", "plaintext")
    changes = show(page, "Changes")
    expect(changes.get_by_text(r"invoice\u202efdp.sh", exact=True)).to_be_in_viewport(ratio=0.99)
    expect(changes.locator(".added span")).to_have_text([r"# harmless\u000drun()"])
    expect(show(page, "Jobs").get_by_label("Job output")).to_have_js_property("textContent", "red\n100%\nend")
    expect(show(page, "Terminals").locator('.chip[aria-current="true"]')).to_be_in_viewport(ratio=0.99)

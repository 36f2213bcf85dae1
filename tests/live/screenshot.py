"""Makes the README's screenshot from real calls to a real server: `python -m tests.live.screenshot`.

With a folder as its argument, it saves every view there instead, in both themes and at both widths.
"""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.live.hosts import app_host, log_in, show
from tests.support.http import http_in_process

README_IMAGE = Path(__file__).parents[2] / "docs" / "images" / "live-workspace.png"
TABS = ["Activity", "Changes", "Files", "Jobs", "Terminals", "Machines", "Audit"]
WIDE, NARROW = {"width": 1280, "height": 760}, {"width": 400, "height": 580}
RETRY = """import time


def fetch(client, url, attempts=3):
    for attempt in range(attempts):
        response = client.get(url)
        if response.status < 500:
            return response
        time.sleep(1)
    raise TimeoutError(url)
"""
TEST = """import unittest

from retry import delay


class Backoff(unittest.TestCase):
    def test_it_doubles_up_to_the_cap(self):
        self.assertEqual([delay(n) for n in (0, 1, 9)], [0.5, 1, 30])
"""
BUILD = r"printf '\033[32m✓\033[0m lint\n\033[1;33m!\033[0m docs: 1 warning\nwheel  10%%\rwheel 100%%\n'"
STEPS = ["Reproduce the retry storm", "Add capped exponential backoff", "Honour Retry-After", "Run the whole suite"]


def work(agent, workspace):
    """An agent's first minutes on a task. Returns the task's id."""
    (workspace / "retry.py").write_text(RETRY)
    (workspace / "docs").mkdir()
    Image.linear_gradient("L").resize((320, 180)).save(workspace / "latency.png")
    objective = "Stop the API client from hammering the server when it is overloaded"
    task = agent.data("session_manage", action="start", label="Back off on retries", objective=objective)["session_id"]
    agent.data("plan_manage", action="start", session_id=task, objective=objective, steps=[{"text": s} for s in STEPS])

    def call(tool, **arguments):
        return agent.call(tool, logical_session_id=task, **arguments).data

    call("file_read", path="retry.py")
    call("file_read", path="backoff.py")
    call("file_write", path="test_retry.py", content=TEST, purpose="Pin the delays that we want")
    call("run_shell", command="python3 -B -m unittest", purpose="See the new test fail")
    agent.data("plan_manage", action="update", session_id=task, step_id="step-1", status="completed")
    delay = "def delay(attempt, cap=30):\n    return min(0.5 * 2**attempt, cap)\n\n\n"
    edits = [
        {"old": "def fetch(client, url, attempts=3)", "new": f"{delay}def fetch(client, url, attempts=5)"},
        {"old": "sleep(1)", "new": "sleep(delay(attempt))"},
    ]
    call("file_edit", path="retry.py", edits=edits, purpose="Double the wait after each failure")
    call(
        "run_shell",
        command="sed -i 's/raise TimeoutError(url)/raise TimeoutError(f\"{url}: gave up\")/' retry.py",
        purpose="Say that it gave up",
    )
    call("job_start", command=BUILD, name="build", purpose="Build the wheel")
    job = call("job_start", command="python3 -B -m unittest -v", name="tests", purpose="Run the tests again")
    call("job_tail", job_id=job["job_id"], wait_s=60)
    agent.data("plan_manage", action="update", session_id=task, step_id="step-2", status="completed")
    call("shell_start", name="python", command="python3 -Bq", purpose="Try the delays by hand")
    call("shell_read", session_id="python", wait_s=60, until=">>>")
    call("shell_send", session_id="python", input_text="import retry; [retry.delay(n) for n in range(8)]", wait_s=60)
    call("shell_start", name="editor", command="nano --view retry.py")
    todos = [("Parse Retry-After as a date too", "in_progress"), ("Mention the cap in the changelog", "pending")]
    call("todo_write", todos=[{"content": content, "status": status} for content, status in todos])
    summary = "Waits now double from 0.5 s up to 30 s, and the new test passes."
    agent.data("session_manage", action="report", session_id=task, summary=summary, next="Read Retry-After on a 503.")
    return task


def readme_image(page):
    show(page.frame_locator("iframe"), "Changes").locator(".change").last.locator(".added").first.wait_for()
    page.mouse.move(0, 0)
    README_IMAGE.parent.mkdir(exist_ok=True)
    page.screenshot(path=README_IMAGE)


def every_view(page, view, tabs, folder, set_theme):
    def save(name):
        page.wait_for_timeout(900)
        for theme in ("light", "dark"):
            set_theme(theme)
            page.wait_for_timeout(100)
            page.screenshot(path=folder / f"{page.viewport_size['width']}-{theme}-{name}.png")

    for tab in tabs:
        panel = show(view, tab)
        save(tab)
        if tab == "Changes":
            panel.get_by_role("button", name="Restore the task").click()
            save("Changes-restore")
            page.keyboard.press("Escape")
            if page.viewport_size == NARROW:
                panel.get_by_role("button", name="steps").click()
                save("Changes-steps")
            panel.get_by_label("Steps").get_by_role("button", name="test_retry.py").first.click()
            save("Changes-step")
        elif tab == "Terminals":
            panel.locator(".terminal").click()
            save("Terminals-typing")
        elif tab == "Files":
            panel.get_by_text("retry.py", exact=True).click()
            save("Files-text")
        elif tab == "Jobs":
            panel.get_by_role("button", name="build").click()
            save("Jobs-output")
        elif tab == "Audit":
            panel.get_by_label("Filter the audit log").fill("failed")
            panel.get_by_role("option", name="See the new test fail").click()
            save("Audit-details")
    return save


def approvals(page, server, save):
    """A second server on the same state folder, in the ask mode."""
    settings = server.runtime.settings
    with http_in_process(settings.workspace, state_dir=settings.state_dir, mode="ask") as asking:
        agent = asking.connect()
        granting = agent.start("run_shell", command="python3 -m unittest")
        page.get_by_role("button", name="Allow commands like").click()
        granting.result()
        show(page, "Grants")
        waiting = [
            agent.start("file_write", path="test_retry.py", content=TEST.replace("30]", "60]"), purpose="Raise it")
        ]
        page.get_by_role("button", name="Approve").wait_for()
        waiting.append(agent.start("run_shell", command="make clean\nmake test"))
        waiting.append(agent.start("ask_user", question="Which cap?", options=["30 s", "60 s"]))
        for size in (NARROW, WIDE):
            page.set_viewport_size(size)
            save("Approvals")
        for call in waiting:
            call.cancel()
        page.locator(".question").last.wait_for(state="detached")
        for size in (WIDE, NARROW):
            page.set_viewport_size(size)
            save("Grants")


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        workspace = Path(scratch, "api-client")
        workspace.mkdir()
        os.environ["TOOLRIG_CONFIG_DIR"] = scratch + "/config"
        with http_in_process(workspace, state_dir=Path(scratch, "state")) as server, ExitStack() as ending:
            agent = server.connect()
            task = work(agent, workspace)
            for name in ("python", "editor"):
                ending.callback(agent.data, "shell_stop", session_id=name)
            program = shutil.which("chromium") or shutil.which("google-chrome")
            with playwright.chromium.launch(executable_path=program) as browser, app_host(agent) as host:
                if len(sys.argv) == 1:
                    page = browser.new_page(viewport=WIDE)
                    host.open(page, task).get_by_label("Toggle full screen").click()
                    return readme_image(page)
                folder, page = Path(sys.argv[1]), browser.new_page(viewport=WIDE)
                log_in(page, f"{server.url}/ui?session={task}", server.secret)
                tabs = [*TABS, "Sessions"]
                save = every_view(page, page, tabs, folder, lambda one: page.emulate_media(color_scheme=one))
                approvals(page, server, save)
                app = host.open(page, task)
                every_view(page, app, ["Task", *TABS], folder, lambda one: page.evaluate(f"setTheme('{one}')"))
                return None


if __name__ == "__main__":
    main()

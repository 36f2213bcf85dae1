"""The Live Workspace with 10,000 events, and typing into its terminal."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.bench.measuring import ms, print_table
from tests.live.hosts import log_in, show
from tests.support.http import http_in_process
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.tables import TASKS

EVENTS = 10_000
# Each jump replaces every row. The time covers the script, style and layout of one.
JUMPS = """list => Array.from({length: 200}, (_, jump) => {
    const started = performance.now();
    list.scrollTop = jump * 2500;
    list.dispatchEvent(new Event("scroll"));
    list.getBoundingClientRect();
    return performance.now() - started;
})"""
# From a key's press to the frame that shows its letter.
ECHO = """terminal => new Promise((resolve) => {
    terminal.addEventListener("keydown", ({ timeStamp, key }) => {
        const screen = terminal.querySelector("pre");
        const count = () => screen.textContent.split(key).length;
        const before = count();
        const watching = new MutationObserver(() => {
            if (count() === before) return;
            watching.disconnect();
            requestAnimationFrame(() => (window.echoes ??= []).push(performance.now() - timeStamp));
        });
        watching.observe(screen, { childList: true, subtree: true });
    }, true);
    resolve();
})"""
KEYS = 40


def echoes(agent, page, command, opening=""):
    """The time that each of some letters takes to show in this program."""
    terminal = agent.data("shell_start", command=command)["session_id"]
    try:
        page.reload()
        show(page, "Terminals").locator(".terminal").click()
        page.wait_for_timeout(1500)
        page.keyboard.type(opening)
        page.wait_for_timeout(500)
        page.locator(".terminal").evaluate(ECHO)
        for _ in range(KEYS):
            page.keyboard.press("z")
            page.wait_for_timeout(250)
        return page.evaluate("window.echoes")
    finally:
        agent.data("shell_stop", session_id=terminal)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["TOOLRIG_CONFIG_DIR"] = scratch + "/config"
        Path(scratch, "workspace").mkdir()
        with (
            http_in_process(Path(scratch, "workspace"), state_dir=Path(scratch, "state")) as server,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        ):
            agent = server.connect()
            task = agent.data("session_manage", action="start")["session_id"]
            with server.runtime.store.transaction(TASKS):
                for number in range(1, EVENTS):
                    data = {"call_id": f"c_{number}", "tool": "file_read", "ok": True, "purpose": f"Read {number}"}
                    server.runtime.services.get(Activity).add(task, "tool.completed", "agent", data)
            page = log_in(browser.new_page(), f"{server.url}/ui?session={task}", server.secret)
            timeline = page.get_by_role("listbox", name="Timeline")
            while not timeline.get_by_text("Task started").count():
                timeline.press("End")
            jumps = timeline.evaluate(JUMPS)
            size = len(server.http.get("/ui").content)

            programs = {"a shell": (None, ""), "nano": ("nano --ignorercfiles", ""), "vi": ("vi -n", "i")}
            typed = {name: echoes(agent, page, *how) for name, how in programs.items()}

            login = page.evaluate("localStorage.getItem('toolrig.login')")
            page.close()
            arguments, times = {"session_id": task, "after": EVENTS}, []
            for _ in range(100):
                started = time.perf_counter()
                body = {"name": "live_poll", "arguments": arguments}
                reply = server.http.post("/ui/call", json=body, headers={"Authorization": f"Bearer {login}"})
                times.append((time.perf_counter() - started) * 1000)
                arguments["known"] = reply.json()["data"]["digest"]
    rows = {
        "the page": f"{size:,} B",
        "a jump in the timeline": f"{ms(statistics.median(jumps))}; at worst {ms(max(jumps))}",
        "a poll with no news": f"{ms(statistics.median(times))}, {len(reply.content)} B",
    }
    for name, took in typed.items():
        rows[f"a key's echo in {name} (target: 100 ms)"] = f"{ms(statistics.median(took))}; at worst {ms(max(took))}"
    print_table(("Work", "Median"), rows.items())


if __name__ == "__main__":
    main()

"""The Live Workspace with 10,000 events."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.bench.measuring import ms, print_table
from tests.live.hosts import log_in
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


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["TOOLRIG_CONFIG_DIR"] = scratch + "/config"
        Path(scratch, "workspace").mkdir()
        with (
            http_in_process(Path(scratch, "workspace"), state_dir=Path(scratch, "state")) as server,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        ):
            task = server.connect().data("session_manage", action="start")["session_id"]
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
    print_table(("Work", "Median"), rows.items())


if __name__ == "__main__":
    main()

"""Files, logs and lists: what stops short says so and offers the rest, and nothing goes stale."""

import re
import time
from dataclasses import replace

import nbformat
from playwright.sync_api import expect

from tests.live.hosts import agree, show
from toolrig import Caller
from toolrig.core.entries import new_entry
from toolrig.engines.jobs.records import Records


def more_calls(server, count):
    runtime = server.runtime
    for number in range(count):
        call = {"tool": "file_read", "ok": True, "purpose": f"Read {number}, which has not failed."}
        runtime.audit.append(new_entry(runtime, "tool_call", Caller("test")) | call)


def test_a_failed_command_is_found_among_many_calls_with_its_error(http_server, agent, open_view, workspace):
    secret = "ghp_" + "aB3dE6gH9" * 4
    (workspace / "build.py").write_text(f"print('x' * 5000, '{secret}')\nraise KeyError('no such target')")
    agent.data("run_shell", command="python3 build.py")
    more_calls(http_server, 700)
    view = open_view()
    audit = show(view, "Audit")
    audit.get_by_label("Filter the audit log").fill("failed")
    expect(audit.get_by_role("option")).to_have_text([re.compile("python3 build.py")])
    audit.get_by_role("option").click()
    details = audit.get_by_label("Details", exact=True)
    expect(details).to_contain_text("KeyError: 'no such target'")
    expect(details).not_to_contain_text(secret[:12])
    audit.get_by_label("Close the details").press("Escape")
    expect(details).to_be_hidden()

    activity = show(view, "Activity")
    activity.get_by_role("button", name="Load older").click()
    expect(activity.get_by_role("button", name="Load older")).to_be_hidden()
    activity.get_by_role("listbox").press("End")
    expect(activity.get_by_role("option").last).to_contain_text("python3 build.py")


def test_a_large_folder_and_a_huge_line_offer_the_rest(open_view, workspace):
    (workspace / "many").mkdir()
    for number in range(2500):
        (workspace / f"many/{number:04}").touch()
    (workspace / "wide.js").write_text("x " * 650_000 + "the end\nsecond\n")
    files = show(open_view(), "Files")
    files.get_by_text("wide.js").click()
    expect(files).to_contain_text("Line 1 is cut short.")
    files.get_by_text("Show the whole line").click()
    expect(files.locator(".rest", has_text="cut short")).to_have_count(0)
    assert files.locator(".source-line span").evaluate("line => line.textContent.slice(-9)") == "x the end"

    files.get_by_label("Go to a path").fill("many/")
    files.get_by_label("Go to a path").press("Enter")
    files.locator(".rest", has_text="Only the first 2,000 are shown.").locator("button").click()
    expect(files.locator(".choice")).to_have_count(2500)


def test_an_ignored_log_is_shown_searched_and_followed(open_view, workspace):
    (workspace / ".gitignore").write_text("*.log\n")
    (workspace / "logs").mkdir()
    log = workspace / "logs/app.log"
    log.write_text("".join(f"entry {number} {'.' * 88}\n" for number in range(1, 50_001)))
    files = show(open_view(), "Files")
    files.get_by_role("button", name="logs").click()
    files.get_by_role("button", name="Show them").click()
    files.get_by_role("button", name="app.log").click()
    files.get_by_text("End", exact=True).click()
    expect(files.locator(".source-line").last).to_contain_text("entry 50000 ")
    expect(files.locator(".source-line").last).to_be_in_viewport()

    for label, typed, wanted in [("Go to line", "12345", "entry 12345 "), ("Search in the file", "ENTRY 777 ", "777")]:
        files.get_by_label(label).fill(typed)
        files.get_by_label(label).press("Enter")
        expect(files.locator(".marked")).to_contain_text(wanted)
        expect(files.locator(".marked")).to_be_in_viewport()
    files.get_by_label("Follow").check()
    with log.open("a") as file:
        file.write("just now\n")
    expect(files.get_by_text("just now")).to_be_in_viewport()


def test_a_notebook_shows_as_its_cells_and_is_searched(open_view, workspace):
    cells = [nbformat.v4.new_markdown_cell("# Sales"), nbformat.v4.new_code_cell('total = sum(rows["price"])')]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), workspace / "sales.ipynb")
    files = show(open_view(), "Files")
    files.get_by_role("button", name="sales.ipynb").click()
    expect(files.get_by_label("Preview")).to_contain_text("# Sales")
    expect(files.get_by_label("Preview")).not_to_contain_text("nbformat_minor")
    files.get_by_label("Search in the file").fill('ROWS["price"]')
    files.get_by_label("Search in the file").press("Enter")
    expect(files.locator(".marked span")).to_have_text('total = sum(rows["price"])')


def test_an_open_file_shows_the_disks_text_after_an_undo(agent, open_view, workspace):
    (workspace / "a.txt").write_text("first\n")
    agent.data("file_write", path="a.txt", content="second\n")
    view = open_view()
    show(view, "Files").get_by_role("button", name="a.txt").click()
    expect(view.get_by_label("Preview")).to_have_text("1second")
    show(view, "Changes").get_by_role("button", name="Undo this step").click()
    agree(view)
    expect(show(view, "Files").get_by_label("Preview")).to_have_text("1first")
    (workspace / "b.txt").touch()
    expect(view.get_by_role("button", name="b.txt")).to_be_visible()


def test_a_jobs_output_has_its_colours_and_redraws_and_offers_its_start(agent, open_view):
    drawing = r"\033[32mgreen\033[0m\nspin |\b/\b-\bdone\na 1%%\nb 1%%\n\033[2A\033[2Ka 100%%\n\033[2Kb 100%%\n"
    job = agent.data("job_start", command=f"seq -f 'line %g' 5000; printf '{drawing}'")["job_id"]
    agent.data("job_tail", job_id=job, wait_s=60)
    jobs = show(open_view(), "Jobs")
    output = jobs.get_by_label("Job output")
    expect(output.get_by_text("green")).to_have_css("color", "rgb(124, 207, 138)")
    assert output.text_content().endswith("line 5000\ngreen\nspin done\na 100%\nb 100%\n")
    jobs.get_by_role("button", name="Show earlier output").click()
    expect(jobs.locator(".rest")).to_have_count(0)
    assert output.text_content().split("\n")[:5001] == [*(f"line {number}" for number in range(1, 5001)), "green"]


def test_jobs_past_the_first_hundred_are_offered_and_can_be_opened(http_server, agent, open_view):
    first = agent.data("job_start", command="echo from the first", name="first")["job_id"]
    agent.data("job_tail", job_id=first, wait_s=60)
    records = Records(http_server.runtime.store, time.time)
    for number in range(119):
        records.add(replace(records.get(first), job_id=f"job_{number:012x}", name=f"later {number}"))
    names = [row["name"] for offset in (0, 60) for row in agent.data("job_list", limit=60, offset=offset)["jobs"]]
    assert len(set(names)) == 120 and names[-1] == "first"
    jobs = show(open_view(), "Jobs")
    expect(jobs).to_contain_text("100 of 120 jobs are shown.")
    jobs.get_by_role("button", name="Show more").click()
    expect(jobs.locator(".choice .name")).to_have_text(names)
    expect(jobs).not_to_contain_text("jobs are shown")
    jobs.get_by_role("button", name="echo from the first").last.click()
    expect(jobs.get_by_label("Job output")).to_contain_text("from the first")

"""The same page in Chromium, as an MCP App behind the reference AppBridge and at /ui."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.live.hosts import agree, show


def test_a_call_appears_and_undo_restores_the_file(agent, task, open_view, workspace):
    (workspace / "a.sql").write_bytes(b"-- old\r\nkept\r\n")
    view = open_view(task)
    timeline = view.get_by_role("listbox", name="Timeline")
    expect(timeline).to_contain_text("Task started")
    edits = [{"old": "-- old", "new": "++ new"}]
    agent.data("file_edit", path="a.sql", edits=edits, purpose="Mend the comment", logical_session_id=task)
    agent.data("file_write", path="elsewhere.txt", content="of no task")
    agent.data("run_shell", command="exit 3", logical_session_id=task)
    agent.fails("not_found", "file_read", path="missing.txt", logical_session_id=task)
    edit = timeline.get_by_role("option", name="Mend the comment")
    expect(edit).to_have_text(re.compile(r"file_edit.*a\.sql.*\d m?s"))
    expect(edit.get_by_role("img")).to_have_accessible_name("Succeeded")
    expect(timeline.get_by_role("option", name="missing.txt").get_by_role("img")).to_have_accessible_name("Failed")
    expect(timeline.get_by_role("option", name="exit 3")).to_have_class("entry warned")
    expect(timeline).not_to_contain_text("elsewhere")

    changes = show(view, "Changes")
    expect(changes.locator(".removed span")).to_have_text(["-- old"])
    expect(changes.locator(".added span")).to_have_text(["++ new"])
    changes.get_by_label("Steps").get_by_role("button", name="a.sql").click()
    changes.get_by_role("button", name="Undo this step").click()
    agree(view)
    expect(changes).to_contain_text("Undone")
    assert (workspace / "a.sql").read_bytes() == b"-- old\r\nkept\r\n"
    [undo] = [entry for entry in agent.data("audit_tail")["entries"] if entry.get("tool") == "file_undo"]
    assert (undo["actor"], undo["logical_session_id"]) == ("person", task)

    (workspace / "elsewhere.txt").write_text("changed by hand")
    changes.get_by_label("Outside this task too").check()
    changes.get_by_role("button", name="Wrote a file").click()
    expect(changes.locator(".added span")).to_have_text(["of no task"])
    changes.get_by_role("button", name="Undo this step").click()
    expect(view.get_by_role("dialog")).to_contain_text("Others have changed these since")
    assert (workspace / "elsewhere.txt").read_text() == "changed by hand"


def test_typed_input_reaches_a_terminal(agent, open_view, workspace):
    terminals = show(open_view(), "Terminals")
    terminals.get_by_role("button", name="New terminal").click()
    field, screen = terminals.get_by_label("Terminal input"), terminals.get_by_label("Terminal output")
    expect(field).to_be_focused()
    field.fill("echo $((6 * 7)) | tee typed.txt; sleep 600")
    field.press("Enter")
    expect(screen).to_contain_text(re.compile(r"^42$", re.MULTILINE))
    assert (workspace / "typed.txt").read_text() == "42\n"
    terminals.get_by_role("button", name="Ctrl-C").click()
    expect(screen).to_contain_text("^C")
    field.fill("exit 5")
    field.press("Enter")
    expect(terminals).to_contain_text("The program has ended with exit code 5.")
    terminals.get_by_label("Close this terminal").click()
    expect(terminals).to_contain_text("No terminals")
    assert agent.data("shell_list")["sessions"] == []


def test_a_job_is_followed_stopped_and_retried(agent, open_ui, workspace):
    command = "echo >> runs; echo run $(wc -l < runs); until [ -e go ]; do sleep 0.05; done; echo late; sleep 600"
    job = agent.data("job_start", command=command, name="watcher")["job_id"]
    jobs = show(open_ui(), "Jobs")
    output = jobs.get_by_label("Job output")
    expect(output).to_have_text("run 1")
    (workspace / "go").touch()
    expect(output).to_have_text("run 1 late")
    jobs.get_by_role("button", name="Stop", exact=True).click()
    jobs.get_by_role("button", name="Retry").click()
    expect(output).to_have_text("run 2 late")
    assert agent.data("job_stop", job_id=job)["job"]["attempts"] == 2


def test_files_are_browsed_and_previewed(open_view, workspace):
    (workspace / "src").mkdir()
    (workspace / "src" / "long.txt").write_text("".join(f"line {number:<200}\n" for number in range(1, 301)))
    (workspace / "src" / "blob.bin").write_bytes(b"\0\1\2" * 100)
    Image.new("RGB", (30, 20), "teal").save(workspace / "dot.png")
    files = show(open_view(), "Files")
    files.get_by_role("button", name="dot.png").click()
    expect(files.get_by_role("img", name="dot.png")).to_have_js_property("naturalWidth", 30)
    files.get_by_role("button", name="src").click()
    files.get_by_role("button", name="blob.bin").click()
    expect(files.get_by_label("Preview")).to_contain_text("Binary file")
    files.get_by_role("button", name="long.txt").click()
    files.get_by_role("button", name="Show more").click()
    expect(files.locator(".source-line")).to_have_count(300)
    expect(files.locator(".source-line").last).to_have_text("300line 300")


def test_what_an_agent_writes_stays_text(agent, open_app):
    """In the app, where no policy of ours would stop markup."""
    markup = "<img src=x class=injected>"
    task = agent.data("session_manage", action="start", label=markup, objective=markup, blockers=[markup])["session_id"]
    agent.data("plan_manage", action="start", session_id=task, objective=markup, steps=[{"text": markup}])
    within = {"logical_session_id": task}
    agent.data("todo_write", todos=[{"content": markup, "status": "pending"}], **within)
    agent.data("file_write", path=markup, content=markup, purpose=markup, **within)
    agent.data("job_start", command=f"echo '{markup}'", name=markup, **within)
    view = open_app(task)
    expect(view.locator("#panel-Task").get_by_text(markup)).to_have_count(4)
    for tab, part in [
        ("Activity", ".entries"),
        ("Changes", ".diff"),
        ("Files", ".choices"),
        ("Jobs", ".screen"),
        ("Audit", ".entries"),
    ]:
        expect(show(view, tab).locator(part)).to_contain_text(markup)
    expect(view.locator(".injected")).to_have_count(0)

"""The Changes view: a task's net diff, its steps, and taking them back."""

import re

from playwright.sync_api import expect

from tests.live.hosts import agree, log_in, show


def test_a_task_is_seen_whole_taken_back_and_redone(agent, task, open_view, workspace):
    def texts():
        return [(workspace / name).read_text() for name in "abc"]

    for name in "abc":
        (workspace / name).write_text("one\n")
    agent.data("file_edit", path="a", edits=[{"old": "one", "new": "two"}], logical_session_id=task)
    agent.data("run_shell", command="sed -i s/one/two/ b; sed -i s/o/0/ a c", logical_session_id=task)
    view = open_view(task)
    changes = show(view, "Changes")
    expect(changes.locator(".added span")).to_have_text(["tw0", "two", "0ne"])
    expect(changes.locator(".totals")).to_have_text("3 files+3−3")

    changes.get_by_role("button", name="Restore the task").click()
    expect(view.get_by_role("dialog").locator("code")).to_have_text(["a", "b", "c"])
    assert texts() == ["tw0\n", "two\n", "0ne\n"]
    agree(view)
    expect(changes).to_contain_text("No net change")
    assert texts() == ["one\n"] * 3
    changes.get_by_role("button", name="Redo").click()
    expect(changes.locator(".change")).to_have_count(3)

    changes.get_by_role("button", name="Restore b").click()
    agree(view)
    expect(changes.locator(".change")).to_have_count(2)
    assert texts() == ["tw0\n", "one\n", "0ne\n"]
    changes.get_by_role("button", name="Edited a file").click()
    changes.get_by_role("button", name="Back to this step").click()
    agree(view)
    expect(view.locator(".toast")).to_contain_text("Restored 2 paths")
    assert texts() == ["two\n", "one\n", "one\n"]


def test_a_long_diff_has_true_totals_and_the_rest_on_demand(agent, task, open_view, workspace):
    (workspace / "big").write_text("".join(f"old line {number} {'-' * 30}\n" for number in range(2000)))
    content = "".join(f"new line {number} {'+' * 30}\n" for number in range(2000))
    agent.data("file_write", path="big", content=content, logical_session_id=task)
    changes = show(open_view(task), "Changes")
    expect(changes.locator(".change .tally")).to_have_text("+2000−2000")
    expect(changes).to_contain_text("of 4,000 changed lines are shown")
    changes.get_by_role("button", name="Show the rest").click()
    expect(changes.locator(".added")).to_have_count(2000)
    expect(changes.locator(".removed")).to_have_count(2000)
    expect(changes.locator(".rest")).to_have_count(0)


def test_a_move_a_deleted_folder_and_line_endings_each_say_what_happened(agent, task, open_view, workspace):
    (workspace / "notes").mkdir()
    for name, data in {"draft.md": b"draft\n", "notes/n": b"n\n", "notes/m": b"m\n", "dos": b"x\r\ny\r\n"}.items():
        (workspace / name).write_bytes(data)
    agent.data("file_move", source_path="draft.md", destination_path="final.md", logical_session_id=task)
    agent.data("file_delete", path="notes", recursive=True, logical_session_id=task)
    agent.data("file_write", path="dos", content="x\ny\n", logical_session_id=task)
    changes = show(open_view(task), "Changes")
    expect(changes.locator(".change")).to_contain_text(
        [
            "Line endings CRLF to LF",
            "Moved from draft.md",
            re.compile("notes/m.*deleted"),
            re.compile("notes/n.*deleted"),
        ]
    )
    expect(changes.get_by_label("Steps")).to_contain_text("draft.md → final.md")
    expect(changes.get_by_label("Steps")).to_contain_text("notes/m (deleted), notes/n (deleted)")


def test_an_undone_creation_is_redone(agent, open_view, workspace):
    agent.data("file_write", path="new.txt", content="precious\n")
    view = open_view()
    changes = show(view, "Changes")
    changes.get_by_role("button", name="Undo this step").click()
    expect(view.get_by_role("dialog")).to_contain_text("new.txtDeleted")
    agree(view)
    expect(changes.get_by_label("Steps")).to_contain_text("Undone")
    assert not (workspace / "new.txt").exists()
    changes.get_by_role("button", name="Redo").click()
    expect(changes.get_by_label("Steps")).to_contain_text("Redid a step")
    assert (workspace / "new.txt").read_text() == "precious\n"


def test_an_outside_change_is_marked_and_overwritten_only_after_a_warning(agent, task, open_ui, workspace):
    agent.data("run_shell", command="echo agent > a", logical_session_id=task)
    (workspace / "a").write_text("mine\n")
    page = open_ui(task)
    changes = show(page, "Changes")
    expect(changes.get_by_role("button", name="Changed outside any call")).to_contain_text("outside")
    changes.get_by_role("button", name="Restore the task").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("was also changed by a change from outside")
    expect(dialog.get_by_role("button", name="Overwrite and restore")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    assert (workspace / "a").read_text() == "mine\n"


def test_without_checkpoints_a_file_tools_step_is_still_shown_and_undone(make_http, page, workspace):
    server = make_http(checkpoints=False)
    server.connect().data("file_write", path="a", content="A\n")
    changes = show(log_in(page, server.url + "/ui", server.secret), "Changes")
    expect(changes.locator(".added span")).to_have_text(["A"])
    expect(changes).to_contain_text("only the file tools' changes")
    changes.get_by_role("button", name="Undo this step").click()
    agree(page)
    expect(changes.get_by_label("Steps")).to_contain_text("Undone")
    assert not (workspace / "a").exists()


def test_a_long_history_is_paged_and_what_was_pruned_is_said(make_http, page, task_clock):
    server = make_http(clock=task_clock, max_result_bytes=4000, session_idle_s=10**8)
    agent = server.connect()
    task = agent.data("session_manage", action="start")["session_id"]
    agent.data("run_shell", command="echo old > old", logical_session_id=task)
    task_clock.advance(31 * 86_400)
    agent = server.connect()
    for number in range(24):
        agent.data("file_write", path=f"new{number}", content="text\n" * 20, logical_session_id=task)
    agent.data("run_shell", command="touch last", logical_session_id=task)
    changes = show(log_in(page, f"{server.url}/ui?session={task}", server.secret), "Changes")
    expect(changes).to_contain_text("1 step of this history was pruned")
    expect(changes.locator(".totals")).to_have_text("25 files+480")
    for offer, items in [
        ("Show more files", changes.locator(".change")),
        ("Show more", changes.locator("aside .choice")),
    ]:
        button = changes.get_by_role("button", name=offer, exact=True)
        expect(button).to_be_visible()
        while button.count():
            before = items.count()
            button.click()
            expect(items).not_to_have_count(before)
    expect(changes.locator(".change")).to_have_count(25)
    expect(changes.locator("aside .choice").last).to_contain_text("pruned")

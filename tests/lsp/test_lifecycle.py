import sys

import pytest

from tests.support.lsp import TY, lsp_command
from tests.support.processes import is_gone, working_in
from tests.support.waiting import wait_for
from toolrig.testing import in_process, require_program
from toolrig_generated.models.lsp import Settings


@pytest.fixture(autouse=True)
def broken_file(write):
    write({"a.py": "count: int = 'three'\n"})


def problems(rig):
    return rig.data("lsp_diagnostics", file="a.py")["total"]


def test_a_server_starts_on_first_use_is_shared_and_ends_with_toolrig(language_server, workspace):
    with in_process(workspace) as rig:
        rig.data("file_write", path="notes.txt", content="")
        assert not working_in(workspace)
        calls = [rig.start("lsp_diagnostics", file="a.py") for _ in range(5)]
        assert [call.result().data["total"] for call in calls] == [1] * 5
        [server] = working_in(workspace)
    assert is_gone(server.pid)


def test_a_crashed_server_is_started_again(language_server, rig, workspace):
    assert problems(rig) == 1
    for _ in range(3):
        [server] = working_in(workspace)
        server.kill()
        assert problems(rig) == 1


def test_a_crash_during_a_request_is_retried(tap, rig, workspace):
    sent = tap()
    assert problems(rig) == 1
    processes = working_in(workspace)
    working_in(workspace, "ty")[0].suspend()
    call = rig.start("lsp_symbols", file="a.py")
    wait_for(lambda: "textDocument/documentSymbol" in sent())
    next(process for process in processes if process.name() != "ty").kill()
    assert call.result().data["total"] == 1
    assert all(is_gone(process.pid) for process in processes)


def test_an_idle_server_is_stopped_politely(tap, make_rig, workspace):
    sent, rig = tap(), make_rig(lsp_idle_s=0.1)
    assert problems(rig) == 1
    wait_for(lambda: not working_in(workspace), "the idle server to end")
    assert "shutdown" in sent()
    assert problems(rig) == 1


def test_a_hung_server_is_ended_and_replaced(language_server, rig, workspace):
    assert problems(rig) == 1
    [server] = working_in(workspace)
    server.suspend()
    # Short only while it hangs, so that a loaded machine cannot fail the other calls.
    settings = rig.runtime.configured(Settings)
    settings.lsp_timeout_s = 0.3
    assert "was stopped" in rig.fails("timeout", "lsp_diagnostics", file="a.py").message
    assert is_gone(server.pid)
    settings.lsp_timeout_s = 60
    assert problems(rig) == 1


def test_a_server_that_is_still_loading_is_left_to_finish(tap, rig, workspace, monkeypatch):
    monkeypatch.setattr("toolrig_handlers.lsp.server._PROMPT_S", 30)
    tap()
    assert problems(rig) == 1
    [server] = working_in(workspace, "ty")
    (workspace / "loading").touch()
    # The report comes with an answer.
    rig.data("lsp_symbols", file="a.py")
    rig.runtime.configured(Settings).lsp_timeout_s = 0.3
    assert "still loading" in rig.fails("timeout", "lsp_diagnostics", file="a.py").message
    assert not is_gone(server.pid)


def test_a_facade_says_that_diagnostics_are_pending(language_server, make_rig, workspace):
    mini = make_rig(profile="minicode", lsp_change_wait_s=0.1)
    assert problems(mini) == 1
    [server] = working_in(workspace)
    server.suspend()
    answer = mini.data("edit", path="a.py", oldString="'three'", newString="3")
    server.resume()
    assert answer.endswith("\nDiagnostics: pending.\nNo answer from ty yet. Ask lsp_diagnostics.")


def test_a_change_does_not_wait_for_a_slow_server(language_server, make_rig, workspace):
    rig = make_rig(lsp_change_wait_s=0.1)
    assert problems(rig) == 1
    [server] = working_in(workspace)
    server.suspend()
    for content in ("x = 1\n", "x: int = ''\ny: int = ''\n"):
        found = rig.data("file_write", path="a.py", content=content)["diagnostics"]
        assert (found["status"], found["items"]) == ("pending", [])
        assert "lsp_diagnostics" in found["note"]
    server.resume()
    assert problems(rig) == 2


def test_a_cancelled_call_leaves_no_document_open(tap, rig, workspace):
    sent = tap()
    assert problems(rig) == 1
    [server] = working_in(workspace, "ty")
    server.suspend()
    call = rig.start("lsp_symbols", file="a.py")
    wait_for(lambda: "textDocument/documentSymbol" in sent())
    call.cancel()
    wait_for(lambda: sent()[-2:] == ["$/cancelRequest", "textDocument/didClose"])
    server.resume()
    assert problems(rig) == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("import sys; sys.exit('no licence')", "exit code 1. no licence"),
        ("print('Usage: x\\r\\n\\r\\n', flush=True); import time; time.sleep(600)", "not the Language Server Protocol"),
    ],
)
def test_a_server_that_cannot_start_says_why(rig, workspace, script, cause):
    lsp_command("add", "bad", "--no-check", "--ext", "py", "--", sys.executable, "-c", script)
    assert cause in rig.fails("language_server_failed", "lsp_diagnostics", file="a.py").message
    rig.runtime.configured(Settings).lsp_change_wait_s = 60
    found = rig.data("file_write", path="a.py", content="")["diagnostics"]
    assert found["status"] == "failed"
    assert cause in found["note"]
    wait_for(lambda: not working_in(workspace))


def test_the_sandbox_confines_servers(language_server, make_rig, write, tmp_path):
    require_program("bwrap")
    write({"../other/far.py": "", "a.py": "import far\n"})
    lsp_command("add", "ty", "--", "env", f"PYTHONPATH={tmp_path / 'other'}", TY, "server")
    assert problems(make_rig()) == 0
    assert problems(make_rig(sandbox_commands=True, sandbox_readable=[TY.resolve().parent, TY.parent])) == 1
    (tmp_path / "hidden").symlink_to(TY)
    lsp_command("add", "ty", "--", tmp_path / "hidden", "server")
    hidden = make_rig(sandbox_commands=True).fails("language_server_failed", "lsp_diagnostics", file="a.py")
    assert "sandbox_readable" in hidden.message

import pytest
from click.testing import CliRunner

from tests.support.lsp import TY, lsp_command
from tests.support.processes import working_in
from tests.support.waiting import wait_for
from toolrig.cli import main


def test_a_running_toolrig_follows_the_registry(rig, write, workspace):
    write({"a.py": "x = 1\n", "b.zig": "", "c.script": "y = 1\n"})
    assert "`toolrig lsp add ty`" in rig.fails("no_language_server", "lsp_symbols", file="a.py").message
    assert "--ext .zig --" in rig.fails("no_language_server", "lsp_symbols", file="b.zig").message
    assert "toolrig lsp add" in rig.fails("no_language_server", "lsp_workspace_symbols").message
    lsp_command("add", "ty")
    assert lsp_command("list").stdout.startswith("ty  .py,.pyi  ")
    assert rig.data("lsp_symbols", file="a.py")["total"] == 1
    [first] = working_in(workspace)
    lsp_command("add", "ty", "--ext", "*.script,py", "--language-id", "python", "--", TY, "server")
    assert rig.data("lsp_symbols", file="c.script")["total"] == 1
    assert first not in working_in(workspace)
    lsp_command("remove", "ty")
    assert lsp_command("list").stdout == ""
    rig.fails("no_language_server", "lsp_symbols", file="a.py")
    wait_for(lambda: not working_in(workspace), "the removed server to end")
    assert sorted(path.name for path in workspace.iterdir()) == ["a.py", "b.zig", "c.script"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "typescrpt"], "Did you mean `typescript`?"),
        (["add", "mine", "--", TY], "--ext"),
        (["add", "mine", "--ext", ".x", "--", "no-such-program"], "`no-such-program` was not found"),
        (["add", "../up", "--ext", ".x", "--", TY], "cannot be a server's name"),
        (["add", "ty", "--init-options", "[1]"], "JSON object"),
        (["remove", "ty"], "No language server is registered as `ty`"),
    ],
)
def test_bad_commands_name_their_cause(workspace, words, cause):
    result = lsp_command(*words)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert lsp_command("list").stdout == ""


def test_a_damaged_registration_is_named_and_can_be_removed(language_server, rig, write, tmp_path):
    write({tmp_path / "config" / "language-servers" / "old.json": '{"command": []}'})
    found = rig.data("file_write", path="a.py", content="")["diagnostics"]
    assert found["status"] == "failed"
    assert "old.json" in found["note"]
    assert "toolrig lsp remove old" in rig.fails("unavailable", "lsp_diagnostics", file="a.py").message
    lsp_command("remove", "old")
    assert rig.data("lsp_diagnostics", file="a.py")["total"] == 0


def test_doctor_checks_each_server(language_server, workspace, tmp_path):
    (tmp_path / "gone").symlink_to(TY)
    lsp_command("add", "gone", "--no-check", "--ext", ".x", "--", tmp_path / "gone")
    (tmp_path / "gone").unlink()
    lines = CliRunner().invoke(main, ["doctor", "--workspace", str(workspace)]).output.splitlines()
    assert [line.split()[:4] for line in lines if " language server " in line] == [
        ["missing", "language", "server", "gone"],
        ["ok", "language", "server", "ty"],
    ]

"""Several projects and several servers in one workspace."""

import os
import subprocess
import sys

import pytest

from tests.permissions.user import User
from tests.support.lsp import TY, lsp_command
from tests.support.node import NODE_MODULES, TYPESCRIPT5_MODULES, node_command
from tests.support.processes import working_in
from tests.support.waiting import wait_for

PROJECT = '[project]\nname = "x"\nversion = "1"\n'


def test_a_rename_in_a_sub_project_reaches_its_tests(language_server, rig, write, workspace):
    api = {"pyproject.toml": PROJECT, "src/api/__init__.py": "", "src/api/core.py": "def f(): ...\n"}
    api["tests/test_core.py"] = "from api.core import f\nf()\n"
    write({f"services/api/{name}": text for name, text in api.items()})
    done = rig.data("lsp_rename", file="services/api/src/api/core.py", symbol="f", new_name="g")
    assert (workspace / "services/api/tests/test_core.py").read_text() == "from api.core import g\ng()\n"
    assert "remaining" not in done


def test_each_project_has_its_own_environment(language_server, make_rig, write, workspace, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    for name in ("one", "two"):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", workspace / name / ".venv"], check=True)
        packages = next(workspace.glob(f"{name}/.venv/lib/*/site-packages"))
        write({packages / f"lib_{name}.py": "", f"{name}/pyproject.toml": PROJECT})
        write({f"{name}/a.py": f"import lib_one\nimport lib_two\nclass Of_{name}: ...\n"})
    rig = make_rig()
    found = rig.data("lsp_diagnostics", file=".")["diagnostics"]
    assert [(each["path"], each["line"]) for each in found] == [("one/a.py", 2), ("two/a.py", 1)]
    assert [each["name"] for each in rig.data("lsp_workspace_symbols", query="Of_")["symbols"]] == ["Of_one", "Of_two"]


def test_only_so_many_servers_stay_running(language_server, rig, write, workspace, monkeypatch):
    monkeypatch.setattr("toolrig_handlers.lsp.pool.MOST_RUNNING", 2)
    for name in "abc":
        write({f"{name}/pyproject.toml": PROJECT, f"{name}/m.py": ""})
        rig.data("lsp_symbols", file=f"{name}/m.py")
    wait_for(lambda: not working_in(workspace / "a"), "the oldest server to end")
    assert working_in(workspace / "b") and working_in(workspace / "c")


def test_a_dead_server_spoils_no_other_answer(language_server, rig, write):
    lsp_command("add", "dead", "--no-check", "--ext", "ts,py", "--", sys.executable, "-c", "exit('no licence')")
    write({"a.py": "count: int = 'three'\n", "b.ts": ""})
    found = rig.call("lsp_workspace_symbols", query="count")
    assert found.data["total"] == 1 and "no licence" in found.message
    assert rig.data("lsp_symbols", file="a.py")["total"] == 1
    checked = rig.data("lsp_diagnostics", file="a.py")
    assert (checked["status"], checked["total"]) == ("failed", 1)


def test_a_tsc_that_is_no_server_is_refused(workspace, monkeypatch):
    node_command("tsc", TYPESCRIPT5_MODULES)
    monkeypatch.setenv("PATH", str(TYPESCRIPT5_MODULES / ".bin"), prepend=os.pathsep)
    refused = lsp_command("add", "typescript")
    assert refused.exit_code == 1 and "lsp add typescript-language-server" in refused.stderr
    assert lsp_command("list").stdout == ""


def test_what_is_installed_is_found(workspace, rig, write, monkeypatch):
    node_command("tsc")
    programs = {"ty": TY, "ruff": TY.with_name("ruff"), "pyright-langserver": TY, "tsc": NODE_MODULES / ".bin/tsc"}
    programs["gopls"] = "/bin/false"
    for module in ("presets", "command"):
        monkeypatch.setattr(f"toolrig_handlers.lsp.{module}.find_program", programs.get)
    write({"a.py": ""})
    assert "Found on this machine: ty, pyright" in rig.fails("no_language_server", "lsp_symbols", file="a.py").message
    output = lsp_command("add", "--found").stdout
    assert "Skipped pyright" in output and "Skipped gopls" in output
    assert [line.split()[0] for line in lsp_command("list").stdout.splitlines()] == ["ruff", "ty", "typescript"]


def test_a_position_counts_as_results_do(language_server, rig, write, workspace):
    write({"a.py": "aaa = 1\nbbb = 2\nprint('😀', bbb)\n"})
    use = rig.data("lsp_references", file="a.py", symbol="bbb")["locations"][-1]
    for tool in ("lsp_definition", "lsp_references", "lsp_hover"):
        assert rig.data(tool, file="a.py", position=f"{use['line']}:{use['column']}")["symbol"] == "bbb"
    assert rig.data("lsp_rename", file="a.py", position="1:1", new_name="ccc")["symbol"] == "aaa"
    assert (workspace / "a.py").read_text().startswith("ccc = 1\nbbb = 2")
    for address in ({"position": "0:1"}, {"position": "1:0"}, {"position": "9:1"}, {"position": "1:1", "line": 0}):
        rig.fails("invalid_argument", "lsp_hover", file="a.py", **address)


def test_a_rename_lists_what_it_left_and_warns_of_a_missing_project(typescript, rig, write, workspace):
    (workspace / "tsconfig.json").unlink()
    write({"a.js": "function area() {}\n", "z.js": "area();\n", "README.md": "Call `area`, not `areas`.\n"})
    done = rig.call("lsp_rename", file="a.js", symbol="area", new_name="size")
    assert [(each["path"], each["line"]) for each in done.data["remaining"]] == [("z.js", 1), ("README.md", 1)]
    assert "no tsconfig.json" in done.message and "Lines: 2." in done.message


PYTHON = {"pkg/__init__.py": "", "pkg/a.py": "x = 1\n", "main.py": "from pkg.a import x\r\n"}
SCRIPTS = {
    "pkg/a.ts": 'export { y } from "../y";\n',
    "y.ts": "export const y = 1;\n",
    "main.ts": 'export * from "./pkg/a";\n',
}


@pytest.mark.parametrize(
    ("server", "files", "source", "destination", "expected"),
    [
        ("language_server", PYTHON, "pkg/a.py", "pkg/b.py", {"main.py": "from pkg.b import x\r\n"}),
        ("language_server", PYTHON, "pkg", "lib", {"main.py": "from lib.a import x\r\n"}),
        (
            "typescript",
            SCRIPTS,
            "pkg/a.ts",
            "b.ts",
            {"b.ts": 'export { y } from "./y";\n', "main.ts": 'export * from "./b";\n'},
        ),
        ("typescript", SCRIPTS, "pkg", "lib", {"main.ts": 'export * from "./lib/a";\n'}),
        ("typescript5", SCRIPTS, "pkg", "lib", {"main.ts": 'export * from "./lib/a";\n'}),
    ],
)
def test_a_move_updates_imports_in_one_change(
    language_server, request, rig, write, workspace, server, files, source, destination, expected
):
    request.getfixturevalue(server)
    write(files)
    done = rig.data("file_move", source_path=source, destination_path=destination, update_imports=True)
    assert {name: (workspace / name).read_bytes().decode() for name in done["updated"]} == expected
    assert done["diagnostics"]["items"] == []
    rig.data("file_undo")
    assert {name: (workspace / name).read_bytes().decode() for name in files} == files


def test_a_move_that_cannot_update_imports_moves_nothing(rig, write, workspace):
    write(PYTHON)
    rig.fails("no_language_server", "file_move", source_path="pkg/a.py", destination_path="b.py", update_imports=True)
    assert (workspace / "pkg/a.py").exists()


def test_the_approval_of_a_move_shows_the_imports_that_it_changes(language_server, make_rig, write, workspace):
    write(PYTHON)
    user = User()
    rig = make_rig(mode="ask", client_options=user.client())
    rig.data("file_move", source_path="pkg/a.py", destination_path="pkg/b.py", update_imports=True)
    assert "+from pkg.b import x" in user.messages[0]
    assert "pkg.b" in (workspace / "main.py").read_text()

import subprocess
import sys

import pytest

from tests.support.lsp import TY, lsp_command
from tests.support.waiting import wait_for

BROKEN = "count: int = 'three'\n"
PULL = "textDocument.diagnostic"
WATCHING = "workspace.didChangeWatchedFiles"


def errors(rig, file):
    found = rig.data("lsp_diagnostics", file=file)["diagnostics"]
    return [(each["line"], each["column"]) for each in found if each["severity"] == "error"]


@pytest.mark.parametrize("hidden", ["", PULL, f"{PULL},{WATCHING}"], ids=["pull", "push", "push-without-watching"])
def test_python_answers_follow_the_disk(tap, rig, write, hidden):
    sent = tap(hidden)
    write(
        {"main.py": "from pkg.lib import size\n\ncount: int = size()\n", "pkg/lib.py": "def size() -> int: return 1\n"}
    )
    assert errors(rig, "main.py") == []
    for _ in range(2):
        rig.data("run_shell", command="echo 'def size() -> str: return str()' > pkg/lib.py")
        assert errors(rig, "main.py") == [(3, 14)]
        write({"pkg/lib.py": "def size() -> int: return int()\n"})
        assert errors(rig, "main.py") == []
    assert sent().count("initialize") == 1
    rig.data("run_shell", command="mv pkg gone")
    assert errors(rig, "main.py") == [(1, 6)]
    rig.data("run_shell", command="mv gone pkg")
    assert errors(rig, "main.py") == []
    assert ("textDocument/diagnostic" in sent()) == (not hidden)
    wait_for(lambda: sent().count("textDocument/didOpen") == sent().count("textDocument/didClose"), "closed documents")


def test_typescript_answers_follow_the_disk(typescript, rig, write):
    write({"main.ts": 'import { size } from "./pkg/lib";\nexport const count: number = size;\n'})
    assert errors(rig, "main.ts") == [(1, 22)]
    write({"pkg/lib.ts": "export const size = 1;\n"})
    assert errors(rig, "main.ts") == []
    rig.data("run_shell", command="echo 'export const size = null;' > pkg/lib.ts")
    assert errors(rig, "main.ts") == [(2, 14)]
    write({"tsconfig.json": '{"compilerOptions": {"strict": false}}'})
    assert errors(rig, "main.ts") == []
    rig.data("run_shell", command="rm -r pkg")
    assert errors(rig, "main.ts") == [(1, 22)]


def test_installed_packages_are_noticed(typescript, rig, write, workspace):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", workspace / ".venv"], check=True)
    write({"a.py": "import fresh\n", "a.ts": 'export { x } from "@new/fresh";\n'})
    assert errors(rig, "a.py")
    assert errors(rig, "a.ts")
    packages = next(workspace.glob(".venv/lib/*/site-packages"))
    write({packages / "fresh.py": "", packages / "fresh-1.dist-info/METADATA": ""})
    write({"node_modules/@new/fresh/index.d.ts": "export const x: number;\n"})
    assert errors(rig, "a.py") == errors(rig, "a.ts") == []


def test_each_kind_of_change_returns_diagnostics(language_server, rig):
    broken = rig.data("file_write", path="pkg/a.py", content=BROKEN)["diagnostics"]
    assert broken["status"] == "fresh"
    [item] = broken["items"]
    assert (item["path"], item["line"], item["column"], item["text"]) == ("pkg/a.py", 1, 14, BROKEN.strip())
    assert item["source"] == "ty invalid-assignment"
    mended = rig.data("file_edit", path="pkg/a.py", edits=[{"old": "'three'", "new": "3"}])
    assert mended["diagnostics"] == {
        "status": "fresh",
        "items": [],
        "mended": [f"pkg/a.py:1: {item['message'].splitlines()[0]}"],
    }
    assert rig.data("file_undo")["diagnostics"] == broken
    moved = rig.data("file_move", source_path="pkg", destination_path="lib")
    assert [each["path"] for each in moved["diagnostics"]["items"]] == ["lib/a.py"]
    assert "diagnostics" not in rig.data("file_delete", path="lib/a.py")
    assert "diagnostics" not in rig.data("file_write", path="notes.txt", content=BROKEN)


def test_two_servers_for_one_language_are_merged(language_server, rig, write):
    lsp_command("add", "ruff", "--", TY.with_name("ruff"), "server")
    write({"a.py": "import os\n" + BROKEN})
    found = rig.data("lsp_diagnostics", file="a.py")["diagnostics"]
    assert {"Ruff F401", "ty invalid-assignment"} <= {each["source"] for each in found}
    assert rig.data("lsp_definition", file="a.py", symbol="count")["locations"][0]["line"] == 2
    lsp_command("remove", "ty")
    assert "offers definition" in rig.fails("no_language_server", "lsp_definition", file="a.py", line=0).message


def test_many_findings_are_paged(language_server, rig):
    written = rig.data("file_write", path="a.py", content=BROKEN * 300)["diagnostics"]
    assert f"{len(written['items'])} of 300" in written["note"]
    lines, offset = [], 0
    while offset is not None:
        page = rig.data("lsp_diagnostics", file="a.py", offset=offset)
        lines += [each["line"] for each in page["diagnostics"]]
        offset = page.get("next_offset")
    assert lines == list(range(1, 301))


def test_a_change_to_many_files_says_that_some_are_unchecked(language_server, rig, write):
    write({f"old/m{number}.py": "" for number in range(30)})
    found = rig.data("file_move", source_path="old", destination_path="new")["diagnostics"]
    assert found["status"] == "pending"
    assert "25 of 30" in found["note"]


def test_a_change_loads_no_client_while_no_server_is_registered(workspace):
    script = (
        "import sys; from toolrig.cli import main\n"
        "try: main(['call', 'file_write', '--json', sys.argv[1]])\n"
        "finally: print(sorted(name for name in sys.modules if '.lsp' in name))"
    )
    argv = [sys.executable, "-c", script, '{"path": "a.py", "content": ""}']
    done = subprocess.run(argv, cwd=workspace, capture_output=True, text=True, check=True)
    loaded = [f"toolrig_handlers.{name}" for name in ("lsp", "lsp.listener", "lsp.registry_files")]
    assert done.stdout.splitlines()[-1] == str(loaded)

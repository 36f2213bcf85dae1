"""A client of `toolrig serve` refactors two published projects, led only by what its calls are told."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema

from tests.support.node import TYPESCRIPT5_MODULES, node_command


def refactor(agent, workspace, *, module, function, parameter, argument, moved_to, check):
    """Returns the places that the new signature was said to break."""
    assert agent.data("run_shell", command=check)["exit_code"] == 0
    old = agent.data("file_read", path=module, symbol=function)["content"]
    new = re.sub(rf"({function}\([^)]*)", rf"\1, {parameter}", old, count=1)
    found = agent.data("file_edit", path=module, edits=[{"symbol": function, "new": new}])["diagnostics"]
    assert found["status"] == "fresh"
    broken = [each for each in found["items"] if each["severity"] == "error" and not each.get("old")]

    mended = []
    for path, line in sorted({(each["path"], each["line"]) for each in broken}):
        caller = symbol_at(agent, path, line)
        source = agent.data("file_read", path=path, symbol=caller)["content"]
        source = re.sub(rf"(?<!def )(?<!function )({function}\(\w+)\)", rf"\1, {argument})", source)
        done = agent.data("file_edit", path=path, edits=[{"symbol": caller, "new": source}])
        mended += done.get("diagnostics", {}).get("mended", [])
    assert len(mended) == len(broken) > 0

    moved = agent.data("file_move", source_path=module, destination_path=moved_to, update_imports=True)
    assert moved["updated"] and not (workspace / module).exists()
    assert [each for each in moved["diagnostics"]["items"] if not each.get("old")] == []
    checked = agent.data("run_shell", command=check)
    assert checked["exit_code"] == 0, checked
    return sorted(each["path"] for each in broken)


def symbol_at(agent, path, line):
    for row in agent.data("file_outline", path=path, depth=1)["outline"].split("\n"):
        declared = re.match(r"(\d+)-(\d+) (?:def|function) (\w+)", row)
        if declared and int(declared[1]) <= line <= int(declared[2]):
            return f"{declared[3]}:{line}"
    raise AssertionError(f"no function holds {path}:{line}")


def test_jsonschema(language_server, workspace, serve):
    unwanted = shutil.ignore_patterns("__pycache__", "benchmarks")
    shutil.copytree(Path(jsonschema.__file__).parent, workspace / "jsonschema", ignore=unwanted)
    # An environment of its own: in toolrig's, the stubs for jsonschema would hide its source.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", workspace / ".venv"], check=True)
    # Its other suites need packages or data that it does not bring.
    suites = " ".join(f"jsonschema.tests.test_{name}" for name in ("utils", "types", "validators"))
    broken = refactor(
        serve(),
        workspace,
        module="jsonschema/_utils.py",
        function="ensure_list",
        parameter="strict",
        argument="True",
        moved_to="jsonschema/_helpers.py",
        check=f"{shlex.quote(sys.executable)} -B -m unittest {suites}",
    )
    assert broken == ["jsonschema/_keywords.py", *["jsonschema/_legacy_keywords.py"] * 2]


def test_immer(typescript5, workspace, serve):
    shutil.copytree(TYPESCRIPT5_MODULES / "immer/src", workspace / "src")
    # The package has its source, but not its compiler settings, its tests or Node's types.
    options = {"strict": True, "target": "es2020", "lib": ["es2020"], "module": "preserve", "types": []}
    (workspace / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    (workspace / "src/node.d.ts").write_text("declare const process: {env: Record<string, string>}\n")
    broken = refactor(
        serve(),
        workspace,
        module="src/utils/common.ts",
        function="isFrozen",
        parameter="deep: boolean",
        argument="false",
        moved_to="src/core/shared/common.ts",
        check=shlex.join([*node_command("tsc"), "--noEmit"]),
    )
    assert broken == ["src/core/current.ts", "src/core/finalize.ts", "src/core/finalize.ts", "src/utils/common.ts"]

import json
import shlex
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from toolrig import __version__
from toolrig.cli import main
from toolrig.testing.servers import connect


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_version():
    assert run("--version").output == f"toolrig {__version__}\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "exit_code", "code"),
    [
        ("audit_tail", "{}", 0, None),
        ("audit_tail", '{"lines": 0}', 1, "invalid_argument"),
        ("x", "{}", 1, "unknown_tool"),
    ],
)
def test_call_prints_the_envelope(workspace, tool, arguments, exit_code, code):
    result = run("call", tool, "--json", arguments, "--workspace", str(workspace))
    assert result.exit_code == exit_code
    assert json.loads(result.stdout)["data"].get("code") == code


@pytest.mark.parametrize("text", ["{", "[]"])
def test_call_refuses_what_is_not_a_json_object(workspace, text):
    result = run("call", "audit_tail", "--json", text)
    assert (result.exit_code, "--json" in result.stderr) == (2, True)


def test_tools_json_is_what_a_client_is_given(rig):
    served = [tool.model_dump(by_alias=True, exclude_none=True) for tool in rig.run(rig.client.list_tools).tools]
    printed = json.loads(run("tools", "--json").stdout)
    keys = ("name", "description", "inputSchema", "outputSchema", "annotations", "_meta")
    assert [[tool.get(key) for key in keys] for tool in printed] == [[tool.get(key) for key in keys] for tool in served]


@pytest.mark.parametrize(("command", "module"), [("doctor", "onnxruntime"), ("gen", "watchfiles")])
def test_a_missing_extra_is_installed_with_toolrigs_own_python(workspace, monkeypatch, command, module):
    """After `make run`, the `pip` on PATH belongs to another Python."""
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("TOOLRIG_MEMORY_EMBEDDINGS", "true")
    monkeypatch.setitem(sys.modules, module, None)
    assert f"{shlex.quote(sys.executable)} -m pip install" in run(command).output


def test_doctor_gives_the_command_that_mends(workspace, monkeypatch):
    monkeypatch.setenv("PATH", str(workspace))
    lines = run("doctor", "--workspace", str(workspace)).output.splitlines()
    [git] = [number for number, line in enumerate(lines) if line.split()[:2] == ["missing", "git"]]
    assert "mend:" in lines[git + 1]


def test_commands_that_need_no_mcp_do_not_import_it(workspace):
    script = """
import sys
from toolrig.cli import main
call = ["call", "run_shell", "--json", '{"command": "ls"}']
for arguments in (["--help"], ["tools"], ["doctor"], ["connect", "codex"], call):
    try:
        main(arguments)
    except SystemExit as stop:
        assert not stop.code, arguments
    assert "mcp" not in sys.modules, arguments
"""
    subprocess.run([sys.executable, "-c", script], cwd=workspace, check=True)


def test_every_clients_configuration_starts_a_server(workspace):
    folder = workspace / 'it\'s a "folder" é'
    folder.mkdir()
    (folder / "json.py").write_text("raise SystemExit('shadowed')")

    def printed(client):
        return run("connect", client, "--workspace", str(folder)).stdout

    servers = [
        tomllib.loads(printed("codex"))["mcp_servers"]["toolrig"],
        json.loads(printed("cursor"))["mcpServers"]["toolrig"],
        json.loads(printed("claude-desktop"))["mcpServers"]["toolrig"],
        json.loads(printed("vscode"))["servers"]["toolrig"],
    ]
    words = shlex.split(printed("claude-code"))
    launch = words[words.index("--") + 1 :]
    assert [[server["command"], *server["args"]] for server in servers] == [launch] * 4
    with connect(
        StdioServerParameters(command=launch[0], args=[*launch[1:], "--state-dir", str(workspace / "s")], cwd=folder),
        folder,
    ) as session:
        assert f"workspace: {folder}\n" in session.text("environment_get")


def test_connect_passes_on_a_pack_and_refuses_a_wrong_profile(workspace, probe_pack):
    assert run("connect", "claude-code", "--pack", "probe").stdout.endswith(" --pack probe\n")
    refused = run("connect", "cursor", "--profile", "ful")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "Did you mean `full`?" in refused.stderr


def test_a_command_can_be_interrupted_though_toolrig_started_with_signals_ignored(workspace):
    arguments = json.dumps(
        {"command": 'ulimit -c 0; for name in INT QUIT; do sh -c "kill -$name \\$\\$; echo ignored"; done; echo over'}
    )
    ignoring = ["sh", "-c", 'trap "" INT QUIT; exec "$@"', "sh"]
    call = [sys.executable, "-m", "toolrig", "call", "run_shell", "--json", arguments]
    printed = subprocess.run([*ignoring, *call], cwd=workspace, capture_output=True, check=True).stdout
    assert json.loads(printed)["data"]["stdout"] == "over\n"

import json
import shlex
import stat
import tomllib

import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from toolrig.cli import main
from toolrig.cli.connecting.clients import CLIENTS
from toolrig.testing.servers import connect as connect_to


@pytest.fixture
def connect(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.chdir(workspace)
    return lambda *arguments: CliRunner().invoke(main, ["connect", *arguments], catch_exceptions=False)


def test_a_setting_survives_a_client_that_passes_no_environment(connect, workspace, monkeypatch):
    monkeypatch.setenv("TOOLRIG_MODE", "readonly")
    server = tomllib.loads(connect("codex").stdout)["mcp_servers"]["toolrig"]
    assert server["startup_timeout_sec"] >= 30 and server["tool_timeout_sec"] > 3600
    monkeypatch.delenv("TOOLRIG_MODE")
    launch = StdioServerParameters(command=server["command"], args=server["args"], env=server["env"])
    with connect_to(launch, workspace) as session:
        assert session.text("file_write", path="a", content="").startswith("Error (mode_refused)")


@pytest.mark.parametrize("client", CLIENTS)
def test_settings_are_printed_and_secrets_only_named(connect, monkeypatch, client):
    secrets = {
        "TOOLRIG_AGENT_API_KEY": "hunter2",
        "TOOLRIG_NOT_A_SETTING": "hunter2",
        "TOOLRIG_AGENT_BASE_URL": "https://ada:hunter2@example.test/v1",
        "TOOLRIG_WEB_TAVILY_URL": "https://example.test/?k=hunter2",
        "TAVILY_API_KEY": "hunter2",
    }
    for name, value in {**secrets, "TOOLRIG_AGENT_MAX_TOKENS": "4321"}.items():
        monkeypatch.setenv(name, value)
    printed = connect(client)
    assert "hunter2" not in printed.output and "4321" in printed.stdout
    assert all(name in printed.stderr for name in secrets)


def test_the_users_own_choice_of_results_wins(connect, monkeypatch):
    def command(*arguments):
        return shlex.join(json.loads(connect("opencode", *arguments).stdout)["mcp"]["toolrig"]["command"])

    assert command("--without", "browser").endswith("--results text --without browser")
    assert "--results" not in connect("chatgpt").stdout
    monkeypatch.setenv("TOOLRIG_RESULTS", "json")
    assert command().endswith("--results json")


def test_an_exported_workspace_counts_unless_the_flag_is_given(connect, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLRIG_WORKSPACE", str(tmp_path))
    assert str(tmp_path) in shlex.split(connect("claude-code").stdout)
    assert str(workspace) in shlex.split(connect("claude-code", "--workspace", ".").stdout)


@pytest.mark.parametrize(
    ("client", "name", "section"),
    [
        ("claude-code", ".mcp.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("opencode", "opencode.json", "mcp"),
        ("vscode", ".vscode/mcp.json", "servers"),
    ],
)
def test_write_keeps_the_rest_and_every_backup(connect, workspace, client, name, section):
    file = workspace / name
    file.parent.mkdir(exist_ok=True)
    own = {"theme": "é", section: {"other": {"command": "x"}, "toolrig": {"command": "old", "trust": True}}}
    before = json.dumps(own, indent=4, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig")
    file.write_bytes(before)
    file.chmod(0o600)
    assert connect(client, "--write").exit_code == 0
    merged = json.loads(file.read_bytes())
    assert (merged["theme"], merged[section]["other"]) == ("é", {"command": "x"})
    assert merged[section]["toolrig"]["trust"] and "serve" in str(merged[section]["toolrig"])
    assert "already" in connect(client, "--write").stderr
    connect(client, "--write", "--profile", "coding")
    kept = sorted(file.parent.glob(f"{file.name}*"))
    assert len(kept) == 3 and kept[1].read_bytes() == before
    assert {stat.S_IMODE(one.stat().st_mode) for one in kept} == {0o600}


def test_write_keeps_comments_and_a_link_in_codexs_file(connect, tmp_path):
    before = '# Mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n[features]\nthing = true\n'
    real, file = tmp_path / "dotfile.toml", tmp_path / "codex/config.toml"
    real.write_text(before)
    file.parent.mkdir()
    file.symlink_to(real)
    connect("codex", "--write")
    connect("codex", "--write", "--mode", "plan")
    assert file.is_symlink() and set(before.splitlines()) <= set(real.read_text().splitlines())
    printed = tomllib.loads(connect("codex", "--mode", "plan").stdout)["mcp_servers"]
    assert tomllib.loads(real.read_text())["mcp_servers"] == {"other": {"command": "x"}, **printed}


@pytest.mark.parametrize("content", ['{\n// why\n"a": 1}', "[]", '{"mcp": 3}'])
def test_write_leaves_alone_a_file_that_it_would_damage(connect, workspace, content):
    (workspace / "opencode.jsonc").write_text(content)
    refused = connect("opencode", "--write")
    assert refused.exit_code == 1 and "opencode.jsonc" in refused.stderr and "left as it is" in refused.stderr
    assert [(one.name, one.read_text()) for one in workspace.iterdir()] == [("opencode.jsonc", content)]

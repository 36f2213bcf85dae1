"""Each client's own configuration for a launch. docs/clients.md has the reasons for these values."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from toolrig.base.model import JsonObject
from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.cli.connecting.launch import Launch

_START_TIMEOUT_S = 30
# A little over the longest time that a tool may be asked to take.
_CALL_TIMEOUT_S = 3700
# Claude Code takes these from its own environment only.
CLAUDE_CODE_WAITING = {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": f"{_START_TIMEOUT_S}000"}


@dataclass(frozen=True, slots=True)
class Setup:
    """What to tell the user, and what `--write` merges into which file."""

    advice: str
    file: Path | None = None
    # The key under which the file lists its servers, and this server's entry there.
    section: str = ""
    server: JsonObject = field(default_factory=dict)
    # Settings of the client as a whole. They never replace the user's own.
    extra: JsonObject = field(default_factory=dict)
    # Printed in place of the file's content.
    shell_command: str | None = None
    # Whether the server will get the secret variables from the client's environment.
    passes_secrets: bool = True

    @property
    def document(self) -> JsonObject:
        return {self.section: {product().name: self.server}, **self.extra}


def _server(launch: Launch, reference: str | None = None) -> JsonObject:
    """`reference` is how the client's file names a variable of its own environment."""
    server: JsonObject = {"command": launch.command[0], "args": launch.command[1:]}
    named = {name: reference.replace("NAME", name) for name in launch.secret_names} if reference else {}
    if variables := launch.variables | named:
        server["env"] = variables
    return server


def _claude_code(launch: Launch) -> Setup:
    """It hands its whole environment on, and its own limit on a call is long enough."""
    variables = [part for name, value in launch.variables.items() for part in ("-e", f"{name}={value}")]
    command = system.quoted(["claude", "mcp", "add", product().name, *variables, "--", *launch.command])
    file = launch.workspace / ".mcp.json"
    waiting = " ".join(f"{name}={value}" for name, value in CLAUDE_CODE_WAITING.items())
    advice = f"`claude -p` does not wait for its servers, unless you set {waiting}.\nRun this in your project:"
    return Setup(advice, file, "mcpServers", _server(launch), shell_command=command)


def _claude_desktop(launch: Launch) -> Setup:
    file = platformdirs.user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    advice = f"Merge this into {file.name} (Settings, Developer, Edit Config):"
    return Setup(advice, file, "mcpServers", _server(launch), passes_secrets=False)


def _codex(launch: Launch) -> Setup:
    server = _server(launch)
    if launch.secret_names:
        server["env_vars"] = launch.secret_names
    # Unless a server is required, Codex begins its first turn without waiting for the tools.
    server |= {"required": True, "startup_timeout_sec": _START_TIMEOUT_S, "tool_timeout_sec": _CALL_TIMEOUT_S}
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    return Setup(f"Add this to {file}:", file, "mcp_servers", server)


def _cursor(launch: Launch) -> Setup:
    file = launch.workspace / ".cursor/mcp.json"
    return Setup("Merge this into .cursor/mcp.json:", file, "mcpServers", _server(launch, "${env:NAME}"))


def _vscode(launch: Launch) -> Setup:
    server = {"type": "stdio", **_server(launch, "${env:NAME}")}
    return Setup("Merge this into .vscode/mcp.json:", launch.workspace / ".vscode/mcp.json", "servers", server)


def _gemini(launch: Launch) -> Setup:
    server = {**_server(launch, "${NAME}"), "timeout": _CALL_TIMEOUT_S * 1000}
    file = launch.workspace / ".gemini/settings.json"
    return Setup("Merge this into .gemini/settings.json:", file, "mcpServers", server)


def _opencode(launch: Launch) -> Setup:
    """It hands its whole environment on."""
    server: JsonObject = {"type": "local", "command": launch.command, "timeout": _CALL_TIMEOUT_S * 1000}
    if launch.variables:
        server["environment"] = launch.variables
    file = launch.workspace / "opencode.json"
    if not file.exists() and file.with_suffix(".jsonc").exists():
        file = file.with_suffix(".jsonc")
    # It would cut a page of over 2,000 short lines. Its limit on bytes stays.
    extra = {"tool_output": {"max_lines": 32_000}}
    return Setup(f"Merge this into {file.name}:", file, "mcp", server, extra)


def _chatgpt(launch: Launch) -> Setup:
    advice = (
        "ChatGPT needs a public HTTPS address. Point a tunnel at this server, put its host in the command, and\n"
        "add https://YOUR-HOST/mcp as a connector with OAuth. Approve with the secret that the server prints."
    )
    command = [*launch.command, "--http", "--public-url", "https://YOUR-HOST"]
    return Setup(advice, shell_command=system.quoted(command, launch.variables))


@dataclass(frozen=True, slots=True)
class Client:
    set_up: Callable[[Launch], Setup]
    results: str = "text"


CLIENTS = {
    "claude-code": Client(_claude_code),
    "claude-desktop": Client(_claude_desktop),
    "codex": Client(_codex),
    "cursor": Client(_cursor),
    "gemini": Client(_gemini),
    "opencode": Client(_opencode),
    "vscode": Client(_vscode),
    # The Live Workspace needs JSON there, whether or not ChatGPT says that it hosts MCP Apps.
    "chatgpt": Client(_chatgpt, results="json"),
}

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import click

from toolrig.catalog.catalog import Catalog
from toolrig.catalog.packs import load_packs
from toolrig.cli import options
from toolrig.settings import Settings
from toolrig.settings.sources import Sources


def _claude_code(launch: list[str]) -> tuple[str, str]:
    return "Run this in your project:", shlex.join(["claude", "mcp", "add", "toolrig", "--", *launch])


def _json_file(where: str, key: str, **extra: str) -> Callable[[list[str]], tuple[str, str]]:
    def configuration(launch: list[str]) -> tuple[str, str]:
        server = {**extra, "command": launch[0], "args": launch[1:]}
        return f"Merge this into {where}:", json.dumps({key: {"toolrig": server}}, indent=2, ensure_ascii=False)

    return configuration


def _codex(launch: list[str]) -> tuple[str, str]:
    # JSON strings and arrays of them are valid TOML.
    program, arguments = (json.dumps(part, ensure_ascii=False) for part in (launch[0], launch[1:]))
    return "Add this to ~/.codex/config.toml:", f"[mcp_servers.toolrig]\ncommand = {program}\nargs = {arguments}"


def _chatgpt(launch: list[str]) -> tuple[str, str]:
    advice = (
        "ChatGPT needs a public HTTPS address. Point a tunnel at this server, put its host in the command, and\n"
        "add https://YOUR-HOST/mcp as a connector with OAuth. Approve with the secret that the server prints."
    )
    return advice, shlex.join([*launch, "--http", "--public-url", "https://YOUR-HOST"])


_CLIENTS = {
    "claude-code": _claude_code,
    "claude-desktop": _json_file("claude_desktop_config.json (Settings, Developer, Edit Config)", "mcpServers"),
    "codex": _codex,
    "cursor": _json_file(".cursor/mcp.json", "mcpServers"),
    "vscode": _json_file(".vscode/mcp.json", "servers", type="stdio"),
    "chatgpt": _chatgpt,
}


@click.command("connect")
@click.argument("client", type=click.Choice(list(_CLIENTS), case_sensitive=False))
@options.setting("workspace", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@options.surface
@options.mode
def command(
    client: str, workspace: Path, profile: str | None, lang: str | None, packs: tuple[str, ...], mode: str | None
) -> None:
    """Print the configuration that connects a client to this installation."""
    # A wrong name is refused here, as a client would only show that its server failed to start.
    settings = Sources({"profile": profile, "lang": lang, "packs": packs}).read(Settings)
    Catalog(load_packs(settings.packs), settings.profile, settings.lang)
    # -P keeps a `toolrig` folder or a `json.py` in the client's working directory from shadowing ours.
    launch = [sys.executable, "-P", "-m", "toolrig", "serve", "--workspace", str(workspace.resolve())]
    for flag, value in (("--profile", profile), ("--lang", lang), ("--mode", mode), *(("--pack", p) for p in packs)):
        if value:
            launch += [flag, value]
    advice, configuration = _CLIENTS[client](launch)
    click.echo(advice, err=True)
    click.echo(configuration)

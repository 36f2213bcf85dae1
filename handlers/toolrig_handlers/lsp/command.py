import json
import os
import shlex
import shutil
import sysconfig

import click

from toolrig import JsonObject, ToolrigError
from toolrig.base.errors import did_you_mean
from toolrig.settings.sources import config_folder
from toolrig_handlers.lsp.presets import PRESETS, how_to_register
from toolrig_handlers.lsp.registry import Registration, Registry


@click.group("lsp")
def command() -> None:
    """Register the language servers that the lsp tools use."""


@command.command(epilog=f"Presets: {', '.join(PRESETS)}.")
@click.argument("name")
@click.argument("argv", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--ext", "extensions", multiple=True, metavar=".EXT", help="A file ending that it covers. Repeatable.")
@click.option("--language-id", help="The protocol's name for the language, if the ending does not tell it.")
@click.option("--init-options", metavar="JSON", help="The server's initializationOptions.")
def add(
    name: str, argv: tuple[str, ...], extensions: tuple[str, ...], language_id: str | None, init_options: str | None
) -> None:
    """Register a server that speaks LSP on stdio, or replace one. A preset needs only its name."""
    preset = PRESETS.get(name)
    words = list(argv) or (preset.command.split() if preset else [])
    endings = " ".join(extensions).replace(",", " ").split() or (preset.extensions.split() if preset else [])
    if not words or not endings:
        raise ToolrigError(
            f"`{name}` is not a preset, so it needs `--ext .EXT -- COMMAND...`.{did_you_mean(name, PRESETS)}"
        )
    program = shutil.which(words[0]) or shutil.which(words[0], path=sysconfig.get_path("scripts"))
    if not program:
        advice = f"Install it with `{preset.install}`." if preset and not argv else "Install it, or give its path."
        raise ToolrigError(f"The program `{words[0]}` was not found. {advice}")
    registration = Registration(
        name=name,
        # In full, so that neither a client's PATH nor the workspace decides what runs.
        command=[os.path.abspath(program), *words[1:]],
        extensions=list(dict.fromkeys("." + ending.lstrip("*.") for ending in endings)),
        language_id=language_id,
        initialization_options=_options(init_options) if init_options else preset.options if preset else None,
    )
    Registry(config_folder()).save(registration)
    click.echo(f"Registered {_line(registration)}")


@command.command("list")
def list_servers() -> None:
    """Show the registered servers."""
    registrations = Registry(config_folder()).all()
    for registration in registrations:
        click.echo(_line(registration))
    if not registrations:
        click.echo(f"No language server is registered. {how_to_register()}", err=True)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a server."""
    Registry(config_folder()).remove(name)
    click.echo(f"Removed {name}")


def _line(registration: Registration) -> str:
    return f"{registration.name}  {','.join(registration.extensions)}  {shlex.join(registration.command)}"


def _options(text: str) -> JsonObject:
    try:
        options = json.loads(text)
    except ValueError as error:
        raise ToolrigError(f"--init-options is not valid JSON: {error}.") from error
    if not isinstance(options, dict):
        raise ToolrigError("--init-options must be a JSON object.")
    return options

import json
import os
import shlex

import click

from toolrig import JsonObject, ToolError, ToolrigError
from toolrig.base.errors import did_you_mean
from toolrig.settings.sources import config_folder
from toolrig_handlers.lsp.presets import PRESETS, find_program, how_to_register, installed_presets
from toolrig_handlers.lsp.registry import Registration, Registry, require_valid_name


@click.group("lsp")
def command() -> None:
    """Register the language servers that the lsp tools use."""


@command.command(epilog=f"Presets: {', '.join(PRESETS)}.")
@click.argument("name", required=False)
@click.argument("argv", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--ext", "extensions", multiple=True, metavar=".EXT", help="A file ending that it covers. Repeatable.")
@click.option("--language-id", help="The protocol's name for the language, if the ending does not tell it.")
@click.option("--init-options", metavar="JSON", help="The server's initializationOptions.")
@click.option("--found", is_flag=True, help="Register an installed preset for each language that has none.")
@click.option("--no-check", is_flag=True, help="Do not start it to see that it speaks LSP.")
def add(
    name: str | None,
    argv: tuple[str, ...],
    extensions: tuple[str, ...],
    language_id: str | None,
    init_options: str | None,
    found: bool,
    no_check: bool,
) -> None:
    """Register a server that speaks LSP on stdio, or replace one. A preset needs only its name."""
    if found and not (name or extensions or language_id or init_options):
        _add_found(check=not no_check)
        return
    if found or not name:
        raise ToolrigError("Give a server's name, or `--found` alone.")
    registration = _registration(name, argv, extensions)
    registration.language_id = language_id
    if init_options:
        registration.initialization_options = _options(init_options)
    _register(registration, check=not no_check)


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


def _add_found(*, check: bool) -> None:
    installed = installed_presets()
    if not installed:
        raise ToolrigError(f"No preset's program was found. The presets: {', '.join(PRESETS)}.")
    registry = Registry(config_folder())
    for name in installed:
        if rival := _rival(name, registry.all()):
            click.echo(f"Skipped {name}: {rival} is registered for its files.")
            continue
        try:
            _register(_registration(name), check=check)
        except ToolrigError as error:
            click.echo(f"Skipped {name}: {error}")


def _rival(name: str, registered: list[Registration]) -> str | None:
    """A second full server for a language would only repeat the first one's findings."""
    preset = PRESETS[name]
    for other in registered:
        either_lints = preset.only_lints or (other.name in PRESETS and PRESETS[other.name].only_lints)
        if other.name == name or (other.covers(preset.extensions.split()[0]) and not either_lints):
            return other.name
    return None


def _registration(name: str, argv: tuple[str, ...] = (), extensions: tuple[str, ...] = ()) -> Registration:
    preset = PRESETS.get(name)
    words = list(argv) or (preset.command.split() if preset else [])
    endings = " ".join(extensions).replace(",", " ").split() or (preset.extensions.split() if preset else [])
    if not words or not endings:
        raise ToolrigError(
            f"`{name}` is not a preset, so it needs `--ext .EXT -- COMMAND...`.{did_you_mean(name, PRESETS)}"
        )
    program = find_program(words[0])
    if not program:
        advice = f"Install it with `{preset.install}`." if preset and not argv else "Install it, or give its path."
        raise ToolrigError(f"The program `{words[0]}` was not found. {advice}")
    return Registration(
        name=name,
        # In full, so that neither a client's PATH nor the workspace decides what runs.
        command=[os.path.abspath(program), *words[1:]],
        extensions=list(dict.fromkeys("." + ending.lstrip("*.") for ending in endings)),
        initialization_options=preset.options if preset else None,
    )


def _register(registration: Registration, *, check: bool) -> None:
    require_valid_name(registration.name)
    if check:
        _check(registration)
    Registry(config_folder()).save(registration)
    click.echo(f"Registered {_line(registration)}")


def _check(registration: Registration) -> None:
    # Imported late, as listing the commands must not load the process engine.
    from toolrig_handlers.lsp.probe import probe

    try:
        objection = probe(registration)
    except ToolError as error:
        preset = PRESETS.get(registration.name)
        advice = preset.otherwise if preset else ""
        raise ToolrigError(f"Nothing was registered. {error.message} {advice}".rstrip()) from error
    if objection:
        click.echo(f"It speaks LSP, but did not start in an empty folder. {objection}", err=True)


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

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from toolrig.catalog.catalog import Catalog
from toolrig.cli import options
from toolrig.cli.connecting.clients import CLIENTS
from toolrig.cli.connecting.files import as_text, merge_into
from toolrig.cli.connecting.launch import plan_launch
from toolrig.settings import Settings
from toolrig.settings.sources import Sources


@click.command("connect")
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
@options.setting("workspace", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@options.surface
@options.listing
@options.mode
@options.sandbox
@click.option("--write", is_flag=True, help="Merge it into the client's own file, keeping the rest and a backup.")
def command(client: str, write: bool, **flags: Any) -> None:
    """Print the configuration that connects a client to this installation."""
    if click.get_current_context().get_parameter_source("workspace") is ParameterSource.DEFAULT:
        # So that a workspace which is set in another way counts.
        flags["workspace"] = None
    # A wrong name is refused here, as a client would only show that its server failed to start.
    settings = Sources(flags).read(Settings)
    launch = plan_launch(flags, settings, Catalog.of(settings), CLIENTS[client].results)
    setup = CLIENTS[client].set_up(launch)
    if write and setup.file is None:
        raise click.UsageError(f"{client} has no configuration file. Leave out --write.")
    if write and setup.file:
        click.echo(merge_into(setup.file, setup), err=True)
    else:
        click.echo(setup.advice, err=True)
        click.echo(setup.shell_command or as_text(setup.document, setup.file or Path()).rstrip("\n"))
    if launch.secret_names:
        how = f"Start {client} with them set." if setup.passes_secrets else "Add them under `env` yourself."
        click.echo(
            f"These may be secret, so their values are left out: {', '.join(launch.secret_names)}. {how}", err=True
        )

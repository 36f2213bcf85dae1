from typing import Any

import click

from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.core.call import Caller
from toolrig.core.permissions.grants import Grants
from toolrig.core.runtime import Runtime

_PERSON = Caller(client="cli", actor="person")


@click.group("grants")
def command() -> None:
    """List and revoke what you have allowed beyond one call."""


@command.command("list")
@options.place
def list_grants(**flags: Any) -> None:
    """Print each standing grant: its id, what it allows, and its Logical Session."""

    async def show(runtime: Runtime) -> None:
        grants = await runtime.store.run(runtime.services.get(Grants).all)
        for grant in grants:
            task = f" ({grant.logical_session_id})" if grant.logical_session_id else ""
            click.echo(f"{grant.id}  {grant.description}{task}")
        if not grants:
            click.echo("There are no grants.", err=True)

    run_with_runtime(flags, show)


@command.command("revoke")
@click.argument("grant_id", metavar="ID")
@options.place
def revoke(grant_id: str, **flags: Any) -> None:
    """End a grant at once, so that such calls are asked about again."""

    async def end(runtime: Runtime) -> None:
        grant = await runtime.store.run(runtime.services.get(Grants).revoke, grant_id, _PERSON)
        click.echo(f"Revoked: {grant.description}.")

    run_with_runtime(flags, end)

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar

import click

from toolrig.base.errors import ToolrigError, did_you_mean
from toolrig.base.product import product
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.core.runtime import Runtime
from toolrig.http.auth.owner import Owner
from toolrig.http.auth.scopes import known_scopes
from toolrig.http.auth.tokens import Tokens

Outcome = TypeVar("Outcome")

_DAY_S = 86400


@click.group("token")
def command() -> None:
    """Manage who may call `serve --http`."""


@command.command()
@click.option("--scopes", required=True, metavar="A,B", help="What the token may do, or `all`.")
@click.option("--name", default="script", show_default=True, help="Its name in the audit log.")
@click.option("--days", type=click.IntRange(0, 36500), default=90, show_default=True, help="Lifetime; 0 is forever.")
@options.place
@options.setting("packs", "--pack", multiple=True, metavar="NAME")
def create(scopes: str, name: str, days: int, **flags: Any) -> None:
    """Print a new bearer token for a script. It cannot be shown again."""
    if not (name.strip() and name.isprintable()):
        raise click.BadParameter("must be one line of text", param_hint="--name")

    def issue(runtime: Runtime) -> str:
        tokens = runtime.services.get(Tokens)
        with tokens.granting(name, _chosen(scopes, known_scopes(runtime.catalog.packs))) as grant:
            _say_whose(runtime)
            return tokens.issue(grant, "access", days * _DAY_S or None)

    click.echo(_run(flags, issue))


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@options.place
def list_grants(as_json: bool, **flags: Any) -> None:
    """List scripts' tokens and approved OAuth clients."""
    records: list[dict[str, Any]] = [
        {
            "id": grant.id,
            "kind": "oauth" if grant.client_id else "script",
            "name": grant.name,
            "client_id": grant.client_id,
            "scopes": grant.scopes,
            "created_at": grant.created_at,
            "expires_at": expires_at,
        }
        for grant, expires_at in _run(flags, lambda runtime: runtime.services.get(Tokens).grants())
    ]
    if as_json:
        click.echo(json.dumps(records, ensure_ascii=False, indent=2))
        return
    for one in records:
        end = f"until {datetime.fromtimestamp(one['expires_at']):%Y-%m-%d %H:%M}" if one["expires_at"] else "forever"
        click.echo(f"{one['id']}  {one['kind']:<6}  {end:<22}  {one['name']}  {','.join(one['scopes'])}")


@command.command()
@click.argument("id_or_token")
@options.place
def revoke(id_or_token: str, **flags: Any) -> None:
    """End a token, or all tokens of one approval, at once. Takes an id from `token list`, or the token."""

    def end(runtime: Runtime) -> str:
        tokens = runtime.services.get(Tokens)
        token = tokens.find("access", id_or_token) or tokens.find("refresh", id_or_token)
        grant_id = token.grant.id if token else id_or_token
        if not tokens.revoke(grant_id):
            raise ToolrigError(f"{runtime.state_dir} has no such token. `{product().name} token list` shows the ids.")
        return grant_id

    click.echo(f"Revoked {_run(flags, end)}.")


@command.command()
@click.option("--rotate", is_flag=True, help="Replace it first. Clients that are approved stay approved.")
@options.place
def secret(rotate: bool, **flags: Any) -> None:
    """Print the owner's secret, which the consent page asks for."""

    def read(runtime: Runtime) -> str:
        owner = runtime.services.get(Owner)
        if rotate:
            _say_whose(runtime)
            return owner.rotate()
        # In the wrong folder, a new secret would pass for the running server's.
        if not owner.has_secret:
            raise ToolrigError(
                f"No HTTP server has run on {runtime.workspace.root} with the state folder {runtime.state_dir}. "
                "Pass your server's --workspace or --state-dir, or --rotate to make a secret ahead of its start."
            )
        return owner.secret()

    click.echo(_run(flags, read))


def _say_whose(runtime: Runtime) -> None:
    click.echo(f"For the server whose state is in {runtime.state_dir}:", err=True)


def _chosen(text: str, known: Mapping[str, str]) -> list[str]:
    names = list(known) if text == "all" else text.replace(",", " ").split()
    for name in names or [""]:
        if name not in known:
            raise ToolrigError(f"Unknown scope `{name}`.{_advice(name, known)} Known: {', '.join(known)}.")
    return list(dict.fromkeys(names))


def _advice(scope: str, known: Mapping[str, str]) -> str:
    if product().is_standalone:
        return did_you_mean(scope, known)
    return did_you_mean(scope, known, cutoff=0.8) or " If it belongs to a pack, name the pack with --pack NAME."


def _run(flags: Mapping[str, Any], work: Callable[[Runtime], Outcome]) -> Outcome:
    async def main(runtime: Runtime) -> Outcome:
        return await runtime.store.run(work, runtime)

    return run_with_runtime(flags, main)

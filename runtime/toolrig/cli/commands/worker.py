import asyncio
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from toolrig.base.errors import ToolrigError
from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.base.signals import on_stop_signals
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.core.runtime import Runtime
from toolrig.remote.worker import identity as identities
from toolrig.remote.worker.identity import Identity
from toolrig.remote.worker.units import Unit, unit_for
from toolrig.settings import Settings
from toolrig.settings.sources import Sources

_packs = options.setting("packs", "--pack", multiple=True, metavar="NAME")


@click.group("worker")
def command() -> None:
    """Run tools on this machine for a controller elsewhere."""


@command.command()
@click.argument("url")
@click.option("--code", required=True, help="The code of an invite, from `worker invite` or remote_manage.")
@click.option("--allow-http", is_flag=True, help="Accept plain http to a host other than this one.")
@click.option("--service", is_flag=True, help="Install a service instead of running in the foreground.")
@options.place
@options.mode
@options.sandbox
@_packs
def join(url: str, code: str, allow_http: bool, service: bool, **flags: Any) -> None:
    """Enrol with a controller, and serve it."""
    from toolrig.remote.worker import enrolment

    url, code = enrolment.controller_url(url, allow_http=allow_http), code.strip()
    sources = Sources(flags)
    settings = sources.read(Settings)
    offered = enrolment.read_invite(url, code)["workdir"]
    workspace = settings.workspace if sources.gives_any(["workspace"]) or not offered else _made(offered)
    workspace = workspace.expanduser().resolve()
    state_dir = identities.state_dir_for(settings, workspace)
    unit = unit_for(state_dir) if service else None

    # The runtime comes first: what is wrong with this machine should show before the invite is used up.
    async def enrol(runtime: Runtime) -> None:
        with identities.exclusively(state_dir):
            name, token = await asyncio.to_thread(enrolment.enrol, url, code)
            identity = Identity(
                url=url,
                name=name,
                token=token,
                workspace=str(workspace),
                mode=settings.mode,
                packs=settings.packs,
                sandbox=settings.sandbox,
                sandbox_allow_hosts=settings.sandbox_allow_hosts if settings.sandbox else [],
            )
            identities.save(identity, state_dir)
            again = [*product().launch, "worker", "run", "--state-dir", str(state_dir)]
            _say(f"Joined as {name}. To start it again later: {system.quoted(again)}")
            if unit is None:
                await _serve(runtime, identity)

    run_with_runtime({**flags, "workspace": workspace, "state_dir": state_dir}, enrol)
    if unit:
        _install(unit)


@command.command()
@options.place
@options.mode
@options.sandbox
@_packs
def run(**flags: Any) -> None:
    """Serve the controller that this machine has joined."""
    sources = Sources(flags)
    state_dir = identities.find_state_dir(sources)
    identity = identities.load(state_dir)
    # Only a flag changes what was chosen at joining, so that a stray variable cannot widen the jail or the mode.
    kept = {"workspace": Path(identity.workspace), "mode": identity.mode, "packs": tuple(identity.packs)}
    chosen = {name: flags[name] or value for name, value in kept.items()}
    chosen["sandbox"] = flags["sandbox"] or identity.sandbox or None
    # A service does not have the variables of the shell that joined.
    if not sources.gives_any(["sandbox_allow_hosts"]):
        chosen["sandbox_allow_hosts"] = tuple(identity.sandbox_allow_hosts)
    with identities.exclusively(state_dir):
        run_with_runtime({**chosen, "state_dir": state_dir}, lambda runtime: _serve(runtime, identity))


@command.command()
@click.option("--name", help="The worker's name. Default: its host name.")
@click.option("--workdir", help="Its workspace. Default: the folder that it joins from.")
@click.option("--minutes", type=click.IntRange(1, 10080), default=10, show_default=True, help="The invite's lifetime.")
@options.place
def invite(name: str | None, workdir: str | None, minutes: int, **flags: Any) -> None:
    """On the controller: print the command that makes another computer a worker."""
    from toolrig.http.listener import Listener
    from toolrig.remote.controller.join_commands import JoinCommands
    from toolrig.remote.controller.registry import Registry

    async def issue(runtime: Runtime) -> JoinCommands:
        url = await runtime.services.get(Listener).of_another_server(http_only=True)
        if url is None:
            raise ToolrigError(
                f"No `{product().name} serve --http` is running with the state folder {runtime.state_dir}. "
                "Start one, or pass its --workspace or --state-dir."
            )
        code, _ = await runtime.store.run(runtime.services.get(Registry).invite, name, workdir, minutes * 60, 1)
        return JoinCommands(url, code)

    commands = run_with_runtime(flags, issue)
    _say(f"Run this on the other computer, which needs Python 3.11 or newer. {commands.caveat}".strip())
    click.echo(commands.posix())


@command.command("list")
@options.place
def list_workers(**flags: Any) -> None:
    """On the controller: list the workers that have joined."""
    from toolrig.remote.controller.registry import Registry

    for worker in run_with_runtime(flags, lambda runtime: runtime.store.read(runtime.services.get(Registry).all)):
        seen = datetime.fromtimestamp(worker.last_seen)
        click.echo(f"{worker.name}  last seen {seen:%Y-%m-%d %H:%M}  {worker.workdir}")


@command.command()
@click.argument("name")
@options.place
def revoke(name: str, **flags: Any) -> None:
    """On the controller: disconnect a worker for good."""
    from toolrig.remote.controller.fleet import Fleet

    run_with_runtime(flags, lambda runtime: runtime.services.get(Fleet).revoke(name))
    click.echo(f"Revoked {name}.")


@command.group("service")
def service_group() -> None:
    """Keep the worker running with systemd or launchd."""


@service_group.command()
@options.place
def install(**flags: Any) -> None:
    """Start the worker now, and at every login."""
    unit = _unit(flags)
    identities.load(unit.state_dir)
    if identities.is_running(unit.state_dir) and not unit.path.exists():
        raise ToolrigError("This worker is running in the foreground. Stop it first.")
    _install(unit)


@service_group.command()
@options.place
def status(**flags: Any) -> None:
    """Say whether the service runs. Exits with 1 if it does not."""
    unit = _unit(flags)
    if not unit.path.exists():
        click.echo(f"{unit.name} is not installed.")
        sys.exit(1)
    active = unit.is_active()
    state = "running" if active else "installed, but not running"
    click.echo(f"{unit.name} is {state}. {unit.advice}")
    sys.exit(0 if active else 1)


@service_group.command()
@options.place
def uninstall(**flags: Any) -> None:
    """Stop and remove the service. The worker stays enrolled."""
    unit = _unit(flags)
    if not unit.path.exists():
        raise ToolrigError(f"No service is installed for the worker in {unit.state_dir}.")
    unit.uninstall()
    click.echo(f"Removed {unit.path}.")


def _unit(flags: dict[str, Any]) -> Unit:
    return unit_for(identities.find_state_dir(Sources(flags)))


def _install(unit: Unit) -> None:
    try:
        unit.install()
    except OSError as error:
        raise ToolrigError(f"Cannot write {unit.path}: {error.strerror}.") from error
    click.echo(f"Installed and started {unit.path}. {unit.advice}")


def _made(workdir: str) -> Path:
    try:
        folder = Path(workdir).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise ToolrigError(f"Cannot create the invite's workdir {workdir}: {error}. Pass --workspace.") from error
    return folder


async def _serve(runtime: Runtime, identity: Identity) -> None:
    from toolrig.remote.transfer.service import TransferService
    from toolrig.remote.worker.dialer import Dialer, Refused

    await runtime.started()
    runtime.spawn(runtime.services.get(TransferService).sweep())
    dialing = runtime.spawn(Dialer(runtime, identity, _say).run())
    on_stop_signals(lambda _: dialing.cancel())
    try:
        with suppress(asyncio.CancelledError):
            await dialing
    except Refused as refusal:
        if refusal.code == "revoked":
            identities.identity_file(runtime.state_dir).unlink(missing_ok=True)
        raise


def _say(line: str) -> None:
    # A worker outlives the terminal that it was started from.
    with suppress(OSError):
        click.echo(line, err=True)

import asyncio
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import click

from toolrig import Runtime
from toolrig.base.platforms import system
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.engines.sessions.sessions import Sessions
from toolrig.http.auth.owner import Owner
from toolrig.http.listener import Listener
from toolrig_handlers.live.address import page_url
from toolrig_handlers.live.credentials import Credentials


@click.command("ui")
@click.option("--session", "session_id", metavar="ID", help="The Logical Session to show first.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.place
@options.mode
def command(session_id: str | None, no_browser: bool, **flags: Any) -> None:
    """Open the Live Workspace in a browser. If no server is listening, serve it until interrupted."""

    async def show(runtime: Runtime) -> None:
        if session_id is not None:
            await runtime.store.run(runtime.services.get(Sessions).get, session_id)
        listener = runtime.services.get(Listener)
        elsewhere = await listener.of_another_server()
        url = page_url(elsewhere or await listener.ensure(), session_id)
        runtime.services.get(Owner).secret()
        if not no_browser:
            # The ticket goes to the browser alone: an agent may be reading our output.
            ticket = await runtime.store.run(runtime.services.get(Credentials).issue, "ticket")
            # Some browsers' commands return only when their window closes.
            threading.Thread(target=webbrowser.open, args=[f"{url}#ticket={ticket}"], daemon=not elsewhere).start()
        showing = system.quoted(["toolrig", "token", "secret", "--state-dir", str(runtime.state_dir)])
        click.echo(url)
        click.echo(f"If it asks for the owner's secret, run: {showing}", err=True)
        if not elsewhere:
            click.echo(f"Serving it until you press Ctrl-C. Your actions obey the {runtime.mode} mode.", err=True)
            with suppress(asyncio.CancelledError):
                await asyncio.Future()

    run_with_runtime(flags, show)

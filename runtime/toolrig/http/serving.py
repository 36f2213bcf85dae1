"""`toolrig serve --http`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.routing import Route

from toolrig.base.errors import ToolrigError
from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.base.signals import on_stop_signals
from toolrig.core.runtime import Runtime
from toolrig.http.app import build_app, common_endpoints
from toolrig.http.auth.owner import Owner
from toolrig.http.endpoints import Endpoint
from toolrig.http.listener import Listener
from toolrig.http.mcp_endpoint import McpEndpoint
from toolrig.http.oauth.routes import oauth_endpoints
from toolrig.http.site import MCP_PATH, Site, bind, listen
from toolrig.http.web_server import WebServer

# With the clean-up that follows, this stays under the ten seconds that container runtimes allow.
_GRACE_S = 5


async def serve_http(runtime: Runtime) -> None:
    """Serve until a signal asks us to stop."""
    stop = asyncio.Event()
    on_stop_signals(lambda _: stop.set())
    async with serving(runtime) as (site, _):
        print("\n".join(_greeting(runtime, site)), file=sys.stderr, flush=True)
        runtime.spawn(runtime.started())
        with suppress(asyncio.CancelledError):
            await stop.wait()


@asynccontextmanager
async def serving(runtime: Runtime) -> AsyncIterator[tuple[Site, list[Endpoint]]]:
    settings = runtime.settings
    oauth = settings.http_auth == "oauth"
    if settings.oauth_issuer and not oauth:
        raise ToolrigError("--auth none would let in everyone, though `oauth_issuer` is set. Remove one of them.")
    with bind(settings.http_host, settings.http_port) as bound:
        site = Site.of(settings.http_host, bound, settings.public_url)
        if not (oauth or site.is_loopback):
            raise ToolrigError(
                f"--auth none would open every tool to everyone who reaches {site.host}. "
                "Leave OAuth on, or listen on loopback."
            )
        listening = listen(bound)
        await runtime.services.get(Listener).announce(site)
        mcp = McpEndpoint(runtime, site)
        endpoints = [
            Endpoint(Route(MCP_PATH, mcp, methods=["GET", "POST", "DELETE"]), "token"),
            *(oauth_endpoints(runtime, site) if oauth else ()),
            *common_endpoints(runtime),
        ]
        app = build_app(runtime, site, endpoints, check_tokens=oauth)
        async with mcp.sessions.run():
            server = WebServer(app, listening)
            try:
                yield site, endpoints
            finally:
                runtime.stopping = True
                await server.stop(_GRACE_S)


def _greeting(runtime: Runtime, site: Site) -> list[str]:
    lines = []
    if runtime.settings.oauth_issuer:
        audience = runtime.settings.oauth_audience or site.resource
        lines.append(f"Accepting tokens that {runtime.settings.oauth_issuer} issues for {audience}")
    elif runtime.settings.http_auth == "oauth":
        owner = runtime.services.get(Owner)
        # A log file gets the secret only once.
        if sys.stderr.isatty() or not owner.has_secret:
            lines.append(f"Owner's secret, for approving clients: {owner.secret()}")
        else:
            showing = system.quoted([product().name, "token", "secret", "--state-dir", str(runtime.state_dir)])
            lines.append(f"To see the owner's secret, for approving clients, run: {showing}")
    # A page such as /ui asks for the secret however clients are admitted, so `token secret` must find one.
    runtime.services.get(Owner).secret()
    if runtime.settings.http_auth == "oauth" and site.is_exposed_in_the_clear:
        lines.append("WARNING: tokens cross the network in the clear. Put an HTTPS proxy in front; see --public-url.")
    if runtime.settings.http_auth == "none" and site.public_url:
        lines.append(
            f"WARNING: AUTHENTICATION IS OFF. Anyone who reaches {site.public_url} can run commands as you. "
            "Remove --auth none, unless your proxy checks who is calling."
        )
    if site.public_url:
        lines.append(f"Clients connect to {site.resource}")
    return [*lines, f"Listening on {site.local_url}{MCP_PATH}"]

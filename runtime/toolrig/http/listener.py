"""This server's HTTP listener, if it has one. Importing this module loads no web library."""

import asyncio
import socket
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolrigError
from toolrig.core.call import Call
from toolrig.core.instances import Instance
from toolrig.core.services import Service
from toolrig.http.site import Site, bind, listen
from toolrig.state.store import Tables

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime
    from toolrig.http.web_server import WebServer

_TABLES = Tables(
    "listeners",
    [
        """CREATE TABLE listeners (
            port INTEGER PRIMARY KEY,
            instance TEXT NOT NULL,
            base_url TEXT NOT NULL,
            on_demand INTEGER NOT NULL,
            opened_at REAL NOT NULL
        )"""
    ],
)
_LOOPBACK = "127.0.0.1"
_GRACE_S = 1


class Listener(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        # Set by `toolrig serve`. Any other command ends too soon for a URL of its own to be of use.
        self.resident = False
        self._site: Site | None = None
        self._on_demand: WebServer | None = None
        self._opening = asyncio.Lock()

    @property
    def base_url(self) -> str | None:
        """The base URL of `serve --http`, without a slash at the end. None on stdio."""
        return self._site.base_url if self._site and not self._on_demand else None

    @property
    def site(self) -> Site | None:
        """The listener that is open, of either kind."""
        return self._site

    async def reachable_url(self, call: Call) -> str | None:
        """A base URL that serves the `on_demand` endpoints after this call has ended, or None."""
        # A command that is about to exit cannot serve anything itself.
        if self.resident or self._site or call.caller.mcp_request:
            return await self.ensure()
        return await self.of_another_server()

    async def ensure(self) -> str:
        """A base URL that serves the `on_demand` endpoints. On stdio, the first use opens a loopback listener."""
        async with self._opening:
            site = self._site or await self._open_on_demand()
        return site.base_url

    async def of_another_server(self, *, http_only: bool = False) -> str | None:
        """The base URL of a live server on the same state folder. It serves the `on_demand` endpoints.

        With `http_only`, it is a `serve --http`, which serves them all.
        """
        store, instance = self.runtime.store, self.runtime.services.get(Instance)
        for row in await store.read(store.rows, _TABLES, "SELECT * FROM listeners ORDER BY on_demand, opened_at DESC"):
            if http_only and row["on_demand"]:
                continue
            if row["instance"] != instance.id and instance.is_alive(row["instance"]):
                return str(row["base_url"])
        return None

    async def announce(self, site: Site) -> None:
        """Make this the open listener, and let other servers on the state folder find it."""
        self._site = site
        await self.runtime.store.run(self._record, site)

    async def close(self) -> None:
        if self._on_demand:
            await self._on_demand.stop(_GRACE_S)

    async def _open_on_demand(self) -> Site:
        from toolrig.http.app import build_app, common_endpoints
        from toolrig.http.web_server import WebServer

        endpoints = [endpoint for endpoint in common_endpoints(self.runtime) if endpoint.on_demand]
        listening = await self._loopback_socket()
        site = Site.of(_LOOPBACK, listening)
        self._on_demand = WebServer(build_app(self.runtime, site, endpoints), listening)
        await self.announce(site)
        return site

    def _record(self, site: Site) -> None:
        instance = self.runtime.services.get(Instance)
        with self.runtime.store.transaction(_TABLES) as database:
            for row in database.execute("SELECT port, instance FROM listeners WHERE NOT on_demand").fetchall():
                if not instance.is_alive(row["instance"]):
                    database.execute("DELETE FROM listeners WHERE port = ?", (row["port"],))
            record = (site.port, instance.id, site.base_url, self._on_demand is not None, self.runtime.clock())
            database.execute("REPLACE INTO listeners VALUES (?, ?, ?, ?, ?)", record)

    async def _loopback_socket(self) -> socket.socket:
        """On the port of an earlier run if that is free, so that the URLs which it gave out work again."""
        store, query = self.runtime.store, "SELECT port FROM listeners WHERE on_demand ORDER BY opened_at DESC"
        for row in await store.read(store.rows, _TABLES, query):
            try:
                return listen(bind(_LOOPBACK, row["port"]))
            except ToolrigError:
                continue
        return listen(bind(_LOOPBACK, 0))

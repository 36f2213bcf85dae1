"""This server's HTTP listener, if it has one. Importing this module loads no web library."""

import socket
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolrigError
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

    @property
    def base_url(self) -> str | None:
        """The base URL of `serve --http`, without a slash at the end. None on stdio."""
        return self._site.base_url if self._site and not self._on_demand else None

    @property
    def site(self) -> Site | None:
        """The listener that is open, of either kind."""
        return self._site

    def ensure(self) -> str:
        """A base URL that serves the `on_demand` endpoints. On stdio, the first use opens a loopback listener."""
        if self._site is None:
            from toolrig.http.app import build_app, common_endpoints
            from toolrig.http.web_server import WebServer

            endpoints = [endpoint for endpoint in common_endpoints(self.runtime) if endpoint.on_demand]
            listening = self._loopback_socket()
            site = Site.of(_LOOPBACK, listening)
            self._on_demand = WebServer(build_app(self.runtime, site, endpoints), listening)
            self.announce(site)
            return site.base_url
        return self._site.base_url

    def of_another_server(self) -> str | None:
        """The base URL of a live server on the same state folder. It serves the `on_demand` endpoints."""
        instance = self.runtime.services.get(Instance)
        for row in self.runtime.store.rows(_TABLES, "SELECT * FROM listeners ORDER BY on_demand, opened_at DESC"):
            if row["instance"] != instance.id and instance.is_alive(row["instance"]):
                return str(row["base_url"])
        return None

    def announce(self, site: Site) -> None:
        self._site = site
        instance = self.runtime.services.get(Instance)
        with self.runtime.store.transaction(_TABLES) as database:
            for row in database.execute("SELECT port, instance FROM listeners WHERE NOT on_demand").fetchall():
                if not instance.is_alive(row["instance"]):
                    database.execute("DELETE FROM listeners WHERE port = ?", (row["port"],))
            record = (site.port, instance.id, site.base_url, self._on_demand is not None, self.runtime.clock())
            database.execute("REPLACE INTO listeners VALUES (?, ?, ?, ?, ?)", record)

    async def close(self) -> None:
        if self._on_demand:
            await self._on_demand.stop(_GRACE_S)

    def _loopback_socket(self) -> socket.socket:
        """On the port of an earlier run if that is free, so that the URLs which it gave out work again."""
        for row in self.runtime.store.rows(
            _TABLES, "SELECT port FROM listeners WHERE on_demand ORDER BY opened_at DESC"
        ):
            try:
                return listen(bind(_LOOPBACK, row["port"]))
            except ToolrigError:
                continue
        return listen(bind(_LOOPBACK, 0))

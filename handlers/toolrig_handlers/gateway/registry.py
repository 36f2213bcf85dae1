"""The registered servers. They live in the state folder, which holds their secrets out of the workspace."""

from collections.abc import Callable
from datetime import UTC, datetime

from toolrig import JsonObject, Model, Service, Tables, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.text.secrets import redact
from toolrig.text.urls import without_keys_in_urls
from toolrig_generated.models.gateway import DownstreamServer, Transport

OWNERS_COMMAND = "toolrig call mcp_manage --profile full"

_TABLES = Tables("gateway", ["CREATE TABLE gateway_servers (name TEXT PRIMARY KEY, record TEXT NOT NULL)"])


class Launch(Model):
    """How a server is reached. A kept connection serves only while this is unchanged."""

    transport: Transport
    command: str | None = None
    args: list[str]
    cwd: str
    url: str | None = None
    env: dict[str, str]
    headers: dict[str, str]


class Offer(Model):
    """What a server listed when it was last refreshed, as MCP descriptors."""

    tools: list[JsonObject]
    resources: list[JsonObject]
    prompts: list[JsonObject]
    refreshed_at: float
    fell_back_to_sse: bool = False


class Server(Model):
    name: str
    launch: Launch
    enabled: bool
    keep_alive: bool
    updated_at: float
    offer: Offer | None = None

    def public(self) -> DownstreamServer:
        launch = self.launch
        return DownstreamServer(
            name=self.name,
            transport="sse" if self.offer and self.offer.fell_back_to_sse else launch.transport,
            enabled=self.enabled,
            keep_alive=self.keep_alive,
            command=launch.command,
            args=[without_keys_in_urls(redact(argument)) for argument in launch.args],
            cwd=launch.cwd,
            url=launch.url and without_keys_in_urls(redact(launch.url)),
            env_keys=sorted(launch.env),
            header_keys=sorted(launch.headers),
            tool_count=len(self.offer.tools) if self.offer else 0,
            refreshed_at=_iso(self.offer.refreshed_at) if self.offer else None,
            updated_at=_iso(self.updated_at),
        )


class Registry(Service):
    async def all(self) -> list[Server]:
        store = self.runtime.store
        rows = await store.read(store.rows, _TABLES, "SELECT record FROM gateway_servers ORDER BY name")
        return [Server.model_validate_json(row["record"]) for row in rows]

    async def find(self, name: str) -> Server | None:
        return await self.runtime.store.read(self._find, name)

    async def get(self, name: str) -> Server:
        return await self.runtime.store.read(self._get, name)

    async def enabled(self, name: str) -> Server:
        server = await self.get(name)
        if not server.enabled:
            raise ToolError("server_disabled", f"The server `{name}` is disabled. {self.advice('enable')}")
        return server

    def advice(self, action: str) -> str:
        """The next step, also under a profile that does not list mcp_manage."""
        if "mcp_manage" in self.runtime.catalog.listed:
            return f"Use mcp_manage's `{action}`."
        return f"The owner can {action} a server with `{OWNERS_COMMAND}`, in the workspace."

    async def check_free(self, name: str) -> None:
        await self.runtime.store.read(self._check_free, name)

    async def put(self, server: Server, *, overwrite: bool) -> None:
        await self.runtime.store.run(self._put, server, overwrite=overwrite)

    async def change(self, name: str, edit: Callable[[Server], None]) -> Server:
        """Apply `edit` to the stored server in one transaction. It runs in the store's thread."""

        def change() -> Server:
            with self.runtime.store.transaction(_TABLES):
                server = self._get(name)
                edit(server)
                server.updated_at = self.runtime.clock()
                self._put(server, overwrite=True)
            return server

        return await self.runtime.store.run(change)

    async def remove(self, name: str) -> None:
        def remove() -> None:
            with self.runtime.store.transaction(_TABLES) as database:
                database.execute("DELETE FROM gateway_servers WHERE name = ?", (self._get(name).name,))

        await self.runtime.store.run(remove)

    def _find(self, name: str) -> Server | None:
        row = self.runtime.store.row(_TABLES, "SELECT record FROM gateway_servers WHERE name = ?", (name,))
        return Server.model_validate_json(row["record"]) if row else None

    def _get(self, name: str) -> Server:
        if server := self._find(name):
            return server
        names = [row["name"] for row in self.runtime.store.rows(_TABLES, "SELECT name FROM gateway_servers")]
        advice = did_you_mean(name, names) or f" {self.advice('register')}"
        raise ToolError("not_found", f"No downstream server is named `{name}`.{advice}")

    def _check_free(self, name: str) -> None:
        if self._find(name):
            raise ToolError("already_exists", f"A server is named `{name}` already. Pass overwrite to replace it.")

    def _put(self, server: Server, *, overwrite: bool) -> None:
        with self.runtime.store.transaction(_TABLES) as database:
            if not overwrite:
                self._check_free(server.name)
            database.execute("REPLACE INTO gateway_servers VALUES (?, ?)", (server.name, server.model_dump_json()))


def split_name(name: str) -> tuple[str, str]:
    server, _, tool = name.partition(":")
    if not (server and tool):
        raise ToolError("invalid_argument", f"`name` must be `server:tool`, not `{name}`. mcp_tool_search gives these.")
    return server, tool


def _iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")

"""Connections to downstream servers: for one call, or kept between calls."""

import asyncio
from collections.abc import Awaitable, Callable

from mcp import Client

from toolrig import Runtime, Service
from toolrig.engines.processes import Processes
from toolrig_generated.models.gateway import Settings
from toolrig_handlers.gateway.connection import Answer, Connection, StaleError
from toolrig_handlers.gateway.registry import Registry, Server

_RECHECK_S = 5


class Connections(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        # Built first, so that it is closed after the servers have had their chance to exit.
        runtime.services.get(Processes)
        self._kept: dict[str, Connection] = {}
        self._newest: dict[str, Connection] = {}
        self._ended_after_a_change: set[str] = set()

    def fell_back_to_sse(self, server: Server) -> bool:
        """Ask after an exchange with it."""
        return self._newest[server.name].fell_back_to_sse

    def has_lost_state(self, server: Server) -> bool:
        """Whether an earlier call may have left state that ended with its connection."""
        return not server.keep_alive and server.name in self._ended_after_a_change

    async def exchange(
        self,
        server: Server,
        work: Callable[[Client], Awaitable[Answer]],
        *,
        timeout_s: float | None = None,
        changes: bool = False,
    ) -> Answer:
        """`changes` says that the request may have effects, so that a lost answer leaves its outcome unknown."""
        timeout_s = timeout_s or self.runtime.configured(Settings).gateway_call_timeout_s
        if server.keep_alive:
            try:
                return await (await self._kept_for(server)).exchange(work, timeout_s, changes)
            except StaleError:
                if not await self._is_wanted(server):
                    raise
                return await (await self._kept_for(server)).exchange(work, timeout_s, changes)
        connection = self._connect(server)
        try:
            return await connection.exchange(work, timeout_s, changes)
        finally:
            if changes and connection.may_hold_state:
                self._ended_after_a_change.add(server.name)
            await connection.close()

    async def drop(self, name: str) -> None:
        if connection := self._kept.pop(name, None):
            await connection.close()

    async def close(self) -> None:
        await asyncio.gather(*map(self.drop, list(self._kept)))

    def _connect(self, server: Server) -> Connection:
        self._newest[server.name] = Connection(self.runtime, server)
        return self._newest[server.name]

    async def _kept_for(self, server: Server) -> Connection:
        while (kept := self._kept.get(server.name)) and not kept.serves(server):
            await self.drop(server.name)
        if kept is None:
            kept = self._kept[server.name] = self._connect(server)
            self.runtime.spawn(self._keep_while_wanted(server, kept))
        return kept

    async def _keep_while_wanted(self, server: Server, kept: Connection) -> None:
        """Another toolrig on this state folder, such as `toolrig call`, may change or remove the server."""
        while kept.serves(server) and await self._is_wanted(server):
            await asyncio.sleep(_RECHECK_S)
        await kept.close()

    async def _is_wanted(self, server: Server) -> bool:
        now = await self.runtime.services.get(Registry).find(server.name)
        return now is not None and now.enabled and now.keep_alive and now.launch == server.launch

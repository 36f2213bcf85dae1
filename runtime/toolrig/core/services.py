"""What lives longer than a call: built on first use, closed at shutdown."""

import asyncio
import logging
import threading
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

logger = logging.getLogger(__name__)

_CLOSE_DEADLINE_S = 10


class Service:
    """Subclass this and ask for it with `call.service(YourService)`. Keep `__init__` quick."""

    def __init__(self, runtime: "Runtime") -> None:
        self.runtime = runtime

    async def close(self) -> None:
        """Release what the service holds."""


AService = TypeVar("AService", bound=Service)


class Services:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._built: dict[type[Service], Service] = {}
        # Work in the store's thread asks for services too. A service's `__init__` may ask for another.
        self._building = threading.RLock()

    def get(self, kind: type[AService]) -> AService:
        """The one instance of this service. The first use builds it."""
        with self._building:
            if kind not in self._built:
                self._built[kind] = kind(self._runtime)
        return cast(AService, self._built[kind])

    def running(self, kind: type[AService]) -> AService | None:
        """The service if something has used it already."""
        return cast(AService | None, self._built.get(kind))

    async def close(self) -> None:
        """Newest first, so that a service can still use those that it was built on."""
        closed: set[type[Service]] = set()
        while remaining := [kind for kind in list(self._built) if kind not in closed]:
            closed.add(remaining[-1])
            try:
                async with asyncio.timeout(_CLOSE_DEADLINE_S):
                    await self._built[remaining[-1]].close()
            except Exception:
                logger.exception("%s did not close cleanly", remaining[-1].__name__)

"""Bounds on the requests that are open, and so on the memory that a client can make the server hold."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import mcp_types as types

from toolrig.core.runtime import Runtime

MOST_OPEN_REQUESTS = 4_096
MOST_OPEN_BYTES = 64 * 1024 * 1024
# How many calls with large results one client may have running or unread.
MOST_LARGE_READS = 4
MOST_LARGE_OTHERS = 16
_MOST_USUAL_ITEMS = 500

BUSY = types.ErrorData(
    # Outside the range that JSON-RPC reserves.
    code=-31429,
    message=f"The server is busy: it holds at most {MOST_OPEN_REQUESTS} open requests, or {MOST_OPEN_BYTES >> 20} MB "
    "of them. This one was not run. Send it again when others have been answered, or cancel some.",
    data={"code": "server_busy"},
)


class Admission:
    """One server's open requests. Pings, notifications and answers to the server's questions are not counted."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.requests = 0
        self.bytes = 0
        self._reads: defaultdict[str, asyncio.Semaphore] = defaultdict(partial(asyncio.Semaphore, MOST_LARGE_READS))
        self._others: defaultdict[str, asyncio.Semaphore] = defaultdict(partial(asyncio.Semaphore, MOST_LARGE_OTHERS))

    @property
    def is_overfull(self) -> bool:
        return self.requests > MOST_OPEN_REQUESTS or self.bytes > MOST_OPEN_BYTES

    def places_for(self, client: str, method: str, params: Mapping[str, Any] | None) -> asyncio.Semaphore | None:
        """The places that a request must wait for. None, unless it is a call that asks for a large result."""
        if method != "tools/call" or not params:
            return None
        name, arguments = params.get("name"), params.get("arguments")
        tool = self._runtime.catalog.listed.get(name) if isinstance(name, str) else None
        if tool is None or not isinstance(arguments, dict):
            return None
        is_read = tool.spec.policy_for(arguments).effect == "read"
        if not (is_read and tool.spec.images) and not any(self._asks_for_more(*each) for each in arguments.items()):
            return None
        # A call that runs or waits for long must not keep quick reads from their turn.
        return self._reads[client] if is_read and not arguments.get("wait_s") else self._others[client]

    def _asks_for_more(self, name: str, value: object) -> bool:
        if not name.startswith("max_") or not isinstance(value, int | float):
            return False
        is_size = name.endswith(("bytes", "chars"))
        return value > (self._runtime.settings.max_result_bytes if is_size else _MOST_USUAL_ITEMS)


class OpenRequest:
    """Counts from its making until each holder has released it. Refuse it if the admission is then overfull."""

    def __init__(self, admission: Admission, size: int = 0) -> None:
        self._admission = admission
        self._size = 0
        self._holders = 1
        self._places: asyncio.Semaphore | None = None
        admission.requests += 1
        self.grow(size)

    @property
    def is_large(self) -> bool:
        return self._places is not None

    def grow(self, size: int) -> None:
        self._size += size
        self._admission.bytes += size

    async def wait_for_turn(self, client: str, method: str, params: Mapping[str, Any] | None) -> None:
        """A large result keeps its place until the release, which should wait until the client has read it."""
        if not self._places and (places := self._admission.places_for(client, method, params)):
            await places.acquire()
            self._places = places

    def hold(self) -> None:
        if not self._holders:
            self._admission.requests += 1
            self._admission.bytes += self._size
        self._holders += 1

    def release(self) -> None:
        self._holders -= 1
        if self._holders:
            return
        self._admission.requests -= 1
        self._admission.bytes -= self._size
        if self._places:
            self._places.release()
            self._places = None

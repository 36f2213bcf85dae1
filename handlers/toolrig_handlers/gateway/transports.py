"""The ways to reach a server, as transports for the SDK's client."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types as types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from toolrig.engines.processes import Child
from toolrig.text.surrogates import without_surrogates
from toolrig_handlers.gateway.registry import Launch

Outcome = TypeVar("Outcome")

GOODBYE_S = 1

_LARGEST_MESSAGE_MB = 32
# The protocol says 404, but many servers follow an example of the TypeScript SDK that says 400.
_UNKNOWN_SESSION = (404, 400)
# The SDK sends each request in its caller's context, so calls that share a connection each get their own.
_DELIVERY: ContextVar["Delivery"] = ContextVar("delivery")


@dataclass(slots=True)
class Delivery:
    """What a transport saw, and the SDK's errors do not tell."""

    # The HTTP status of the newest request, if that was an error.
    refusal: int | None = None
    session_lost: bool = False
    # The server gave a session id, so it may keep state for this connection.
    has_session: bool = False
    # Why toolrig stopped listening, as a sentence with a leading space.
    breach: str = ""

    async def of(self, work: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """Run this as a task of its own."""
        _DELIVERY.set(self)
        return await work()


def was_never_sent(error: Exception) -> bool:
    return isinstance(error.__cause__, httpx2.ConnectError)


@asynccontextmanager
async def over_pipes(child: Child, delivery: Delivery) -> AsyncIterator[tuple[Any, Any]]:
    """The SDK's own stdio transport starts the process itself, and would leave its detached children behind."""
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()

    async def read() -> None:
        with deliver, suppress(anyio.BrokenResourceError):
            try:
                while line := await child.stdout.readline():
                    if message := _parsed(line):
                        await deliver.send(SessionMessage(message))
            except ValueError:
                delivery.breach = f" It sent a message of over {_LARGEST_MESSAGE_MB} MB: ask it for less."

    async def write() -> None:
        with to_send, suppress(ConnectionError):
            async for item in to_send:
                child.stdin.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                await child.stdin.drain()

    async def end_with_the_process() -> None:
        # A descendant may hold the pipe open after the server itself has died.
        await child.wait()
        await child.end()

    with incoming, outgoing:
        async with anyio.create_task_group() as tasks:
            for task in (read, write, end_with_the_process):
                tasks.start_soon(task)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


@asynccontextmanager
async def over_http(launch: Launch) -> AsyncIterator[tuple[Any, Any]]:
    assert launch.url
    hooks: dict[str, list[Any]] = {"request": [_bound_the_goodbye], "response": [_note_status]}
    async with (
        httpx2.AsyncClient(headers=launch.headers, timeout=None, event_hooks=hooks) as client,
        streamable_http_client(
            launch.url,
            http_client=client,
            max_sse_event_size=_LARGEST_MESSAGE_MB << 20,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


@asynccontextmanager
async def over_sse(launch: Launch, delivery: Delivery) -> AsyncIterator[tuple[Any, Any]]:
    """The older HTTP transport. It fails when its stream ends or a message is refused, which the SDK only logs."""
    assert launch.url
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    broken = anyio.Event()

    async def note_refusal(response: httpx2.Response) -> None:
        if not response.is_error:
            return
        if response.request.method == "POST":
            delivery.breach = f" It answered HTTP {response.status_code}."
            broken.set()
        # After a refusal of the newer transport, only a demand for credentials is news.
        if delivery.refusal is None or response.status_code in (401, 403):
            delivery.refusal = response.status_code

    def new_client(*_: Any, **__: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(headers=launch.headers, timeout=None, event_hooks={"response": [note_refusal]})

    async def relay(received: AsyncIterable[SessionMessage | Exception]) -> None:
        async for message in received:
            await deliver.send(message)
        broken.set()

    async def fail_when_broken() -> None:
        await broken.wait()
        raise ConnectionError("its event stream has ended")

    transport = sse_client(launch.url, httpx_client_factory=new_client, max_sse_event_size=_LARGEST_MESSAGE_MB << 20)
    with deliver, incoming:
        async with transport as (received, outgoing), anyio.create_task_group() as tasks:
            delivery.refusal = None
            delivery.has_session = True
            tasks.start_soon(relay, received)
            tasks.start_soon(fail_when_broken)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


def _parsed(line: bytes) -> types.JSONRPCMessage | None:
    """None for a line that is no message, such as a banner. An answer is never dropped, as its caller would wait."""
    with suppress(ValidationError):
        return types.jsonrpc_message_adapter.validate_json(line, by_name=False)
    with suppress(ValueError, RecursionError):
        # JavaScript cuts text between the halves of an emoji.
        value = without_surrogates(json.loads(line.decode(errors="replace")))
        with suppress(ValidationError):
            return types.jsonrpc_message_adapter.validate_python(value, by_name=False)
        if isinstance(value, dict) and "id" in value and value.keys() & {"result", "error"}:
            error = types.ErrorData(code=types.PARSE_ERROR, message="Its answer is not valid JSON-RPC.")
            return types.JSONRPCError(jsonrpc="2.0", id=value["id"], error=error)
    return None


async def _bound_the_goodbye(request: httpx2.Request) -> None:
    """The SDK ends a session on its way out, even when cancelled, and would wait for a hung server for ever."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(GOODBYE_S).as_dict()


async def _note_status(response: httpx2.Response) -> None:
    if response.request.method == "POST":
        delivery = _DELIVERY.get()
        delivery.refusal = response.status_code if response.is_error else None
        delivery.has_session |= MCP_SESSION_ID in response.headers
        delivery.session_lost = response.status_code in _UNKNOWN_SESSION and MCP_SESSION_ID in response.request.headers

"""One connection to a downstream server, and what each way of failing means for the caller."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar

import mcp_types as types
from mcp import Client, MCPError
from mcp.client import Transport
from pydantic import ValidationError

from toolrig import Runtime, ToolError, __version__
from toolrig.engines.processes import Child, Processes
from toolrig.text.secrets import redact
from toolrig.text.urls import without_keys_in_urls
from toolrig_generated.models.gateway import Settings
from toolrig_handlers.gateway.malformed import leave_out_malformed
from toolrig_handlers.gateway.masking import Mask
from toolrig_handlers.gateway.registry import Server
from toolrig_handlers.gateway.transports import GOODBYE_S, Delivery, over_http, over_pipes, over_sse, was_never_sent

Answer = TypeVar("Answer")

_STDERR_SHOWN = 1_000
# What a server of the older transport answers to the newer one's first request.
_MAY_BE_SSE = (400, 404, 405)


class StaleError(ToolError):
    """The connection was past its use, so the server did not act on the request. A new one may do."""


class Connection:
    """One task holds the client from start to end, as the SDK's context managers require."""

    def __init__(self, runtime: Runtime, server: Server) -> None:
        self.fell_back_to_sse = False
        self._server = server
        self._runtime = runtime
        self._mask = Mask(server.launch)
        self._child: Child | None = None
        self._handshake = Delivery()
        self._failure: BaseException | None = None
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()
        self._is_hung = False
        self._answers: set[asyncio.Task[Any]] = set()
        self._holder = runtime.spawn(self._handshake.of(self._hold))

    @property
    def may_hold_state(self) -> bool:
        """Whether the server can remember anything that ends with this connection."""
        return self._child is not None or self._handshake.has_session

    def serves(self, server: Server) -> bool:
        return self._is_open and self._server.launch == server.launch

    async def exchange(self, work: Callable[[Client], Awaitable[Answer]], timeout_s: float, changes: bool) -> Answer:
        client, delivery = await self._connected(), Delivery()
        answer = asyncio.create_task(delivery.of(lambda: work(client)))
        self._answers.add(answer)
        answer.add_done_callback(self._answers.discard)
        try:
            await asyncio.wait([answer, self._holder], timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                return answer.result()
        except MCPError as error:
            if was_never_sent(error):
                await self.close(at_once=True)
                raise self._unreachable(f"could not be reached: {error.__cause__!r}") from error
            if error.code != types.CONNECTION_CLOSED:
                raise await self._refusal(error, delivery, changes) from error
        except (ValueError, RuntimeError) as error:
            raise self._error("downstream_error", f"gave an answer that cannot be used: {_flaw(error)}") from error
        finally:
            is_late = answer.cancel() and self._is_open
        await self.close(at_once=True)
        if is_late:
            raise self._no_answer("timeout", f"did not answer within {timeout_s:g} s, and was disconnected.", changes)
        raise self._no_answer("connection_failed", "went away before it answered.", changes)

    async def close(self, *, at_once: bool = False) -> None:
        """The holder does the work, so a caller that is cancelled meanwhile leaves nothing running."""
        self._is_hung |= at_once or not self._client.done()
        self._closing.set()
        if self._is_hung:
            self._holder.cancel()
        await asyncio.wait([self._holder])
        if self._child:
            await self._child.end()

    @property
    def _is_open(self) -> bool:
        exited = self._child is not None and self._child.exit_code is not None
        return not (self._holder.done() or self._closing.is_set() or exited)

    async def _connected(self) -> Client:
        timeout_s = self._runtime.configured(Settings).gateway_connect_timeout_s
        await asyncio.wait([self._client, self._holder], timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        if self._client.done() and not self._closing.is_set():
            return self._client.result()
        silent = not (self._holder.done() or self._closing.is_set())
        await self.close()
        if isinstance(self._failure, ToolError):
            raise self._failure
        if silent:
            raise self._unreachable(f"did not start within {timeout_s:g} s")
        if self._client.done() or not self._failure:
            raise StaleError("connection_failed", self._unreachable("was being disconnected").message)
        if self._child and (self._child.exit_code or 0) > 0:
            raise self._unreachable(f"ended at its start, with exit code {self._child.exit_code}")
        if self._handshake.refusal:
            raise self._unreachable(f"refused to connect, with HTTP {self._handshake.refusal}")
        raise self._unreachable(f"could not be reached: {_flaw(self._failure)}")

    async def _hold(self) -> None:
        launch = self._server.launch
        try:
            if launch.command is not None:
                processes = self._runtime.services.get(Processes)
                folder = self._runtime.workspace.folder(launch.cwd).absolute
                environment = processes.environment() | launch.env
                self._child = processes.spawn([launch.command, *launch.args], cwd=folder, env=environment)
                await self._stay_connected(over_pipes(self._child, self._handshake))
            elif launch.transport == "sse":
                await self._stay_connected(over_sse(launch, self._handshake), "legacy")
            else:
                await self._stay_connected_over_http()
        except Exception as error:
            self._failure = _innermost(error)
        finally:
            if self._child:
                async with self._child:
                    # The protocol's way to stop a stdio server, which lets it save its work.
                    self._child.stdin.close()
                    await self._child.exits_within(0 if self._is_hung else GOODBYE_S)

    async def _stay_connected_over_http(self) -> None:
        try:
            await self._stay_connected(over_http(self._server.launch))
        except Exception:
            if self._client.done() or self._handshake.refusal not in _MAY_BE_SSE:
                raise
            self.fell_back_to_sse = True
            await self._stay_connected(over_sse(self._server.launch, self._handshake), "legacy")

    async def _stay_connected(self, transport: Transport, mode: Literal["auto", "legacy"] = "auto") -> None:
        async with Client(
            transport,
            mode=mode,
            client_info=types.Implementation(name="toolrig", version=__version__),
            cache=None,
            validate_tool_results=False,
            middleware=[leave_out_malformed],
        ) as client:
            self._client.set_result(client)
            await self._closing.wait()

    async def _refusal(self, error: MCPError, delivery: Delivery, changes: bool) -> ToolError:
        status = delivery.refusal
        if not status:
            return self._error("downstream_error", f"answered with error {error.code}: {error.message}")
        what = f"answered HTTP {status}: {error.message.rstrip('.')}."
        if delivery.session_lost and error.code not in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND):
            # Calls that went out with this one get to hear the same, and so can be sent again too.
            with suppress(TimeoutError):
                async with asyncio.timeout(GOODBYE_S):
                    while self._answers:
                        await asyncio.wait(self._answers)
            await self.close(at_once=True)
            return StaleError("downstream_error", self._error("downstream_error", what).message)
        # A proxy answers so when it has given up waiting, while the server may work on.
        return self._no_answer("downstream_error", what, changes and status >= 500)

    def _unreachable(self, what: str) -> ToolError:
        return self._error("connection_failed", f"{what}. Nothing was sent.{self._last_words()}")

    def _no_answer(self, code: str, what: str, may_have_acted: bool) -> ToolError:
        if may_have_acted:
            code = "outcome_unknown"
            what += " The call was sent, so its outcome is unknown: check before a retry."
        return self._error(code, what + self._last_words())

    def _last_words(self) -> str:
        stderr = self._mask(self._child.stderr_tail).strip() if self._child else ""
        return self._handshake.breach + (f" Its stderr ends: {stderr[-_STDERR_SHOWN:]}" if stderr else "")

    def _error(self, code: str, what: str) -> ToolError:
        return ToolError(code, f"The server `{self._server.name}` {without_keys_in_urls(redact(self._mask(what)))}")


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _flaw(error: BaseException) -> str:
    if not isinstance(error, ValidationError):
        return str(error) or type(error).__name__
    # Its own text quotes a part of the input, and half a secret cannot be masked.
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"

"""JSON-RPC over a child's pipes, framed as the Language Server Protocol frames it."""

import asyncio
import itertools
import json
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from toolrig import JsonObject, ToolError
from toolrig.engines.processes import Child
from toolrig.text.secrets import redact

logger = logging.getLogger(__name__)

METHOD_NOT_FOUND = -32601

_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_LARGEST_MESSAGE_BYTES = 128 * 1024 * 1024
_LAST_WORDS_S = 1


class ServerGoneError(ToolError):
    def __init__(self, message: str) -> None:
        super().__init__("language_server_failed", message)


class RefusedError(ToolError):
    def __init__(self, server: str, error: JsonObject) -> None:
        reason = redact(str(error.get("message")))[:500]
        super().__init__("language_server_failed", f"The language server `{server}` refused: {reason}")
        self.rpc_code = error.get("code")


class Connection:
    def __init__(
        self, name: str, child: Child, on_message: Callable[[str, Any], Any], on_close: Callable[[], None]
    ) -> None:
        """`on_message` gets requests and notifications, and raises NotImplementedError for unknown ones."""
        self._name = name
        self._child = child
        self._on_message = on_message
        self._on_close = on_close
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[JsonObject | None]] = {}
        self._farewell: str | None = None
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._end_with_the_process())]

    @property
    def is_open(self) -> bool:
        return self._farewell is None and self._child.exit_code is None

    def raise_if_closed(self) -> None:
        if self._farewell:
            raise ServerGoneError(self._farewell)

    def notify(self, method: str, params: JsonObject | None = None) -> None:
        self._send({"method": method}, params)

    async def request(self, method: str, params: JsonObject | None = None) -> Any:
        self.raise_if_closed()
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method}, params)
        try:
            reply = await self._waiting[number]
        except asyncio.CancelledError:
            self.notify("$/cancelRequest", {"id": number})
            raise
        finally:
            del self._waiting[number]
        if reply is None:
            raise ServerGoneError(str(self._farewell))
        if reply.get("error"):
            raise RefusedError(self._name, reply["error"])
        return reply.get("result")

    async def close(self) -> None:
        await self._child.end(grace_s=_LAST_WORDS_S / 2)
        await asyncio.wait(self._tasks)

    def _send(self, message: JsonObject, params: JsonObject | None = None) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message, **({} if params is None else {"params": params})}).encode()
        self._child.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def _listen(self) -> None:
        try:
            while True:
                self._dispatch(await self._receive())
        except asyncio.IncompleteReadError:
            await self._child.exits_within(_LAST_WORDS_S)
            cause = f"ended with exit code {self._child.exit_code}"
        except Exception:
            logger.debug("Bad message from the language server %s", self._name, exc_info=True)
            cause = "sent something that is not the Language Server Protocol"
        last_words = redact(self._child.stderr_tail).strip()[-600:]
        self._farewell = f"The language server `{self._name}` {cause}. {last_words or 'Check its command.'}"
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)
        self._on_close()
        await self._child.end()

    async def _end_with_the_process(self) -> None:
        # A descendant may hold the pipe open after the server itself has died.
        await self._child.wait()
        await self._child.end()

    async def _receive(self) -> JsonObject:
        header = _CONTENT_LENGTH.search(await self._child.stdout.readuntil(b"\r\n\r\n"))
        if not header or int(header[1]) > _LARGEST_MESSAGE_BYTES:
            raise ValueError("no usable Content-Length")
        message: JsonObject = json.loads(
            (await self._child.stdout.readexactly(int(header[1]))).decode(errors="replace")
        )
        return message

    def _dispatch(self, message: JsonObject) -> None:
        if "method" not in message:
            waiting = self._waiting.get(message.get("id", 0))
            if waiting and not waiting.done():
                waiting.set_result(message)
            return
        answer: JsonObject = {"error": {"code": METHOD_NOT_FOUND, "message": "Not supported."}}
        with suppress(NotImplementedError):
            answer = {"result": self._on_message(message["method"], message.get("params"))}
        if "id" in message:
            self._send({"id": message["id"], **answer})

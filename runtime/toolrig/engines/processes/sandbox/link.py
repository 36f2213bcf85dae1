"""A server's connection to the warden of the shared sandbox."""

import asyncio
import itertools
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.engines.processes.sandbox.layout import Entrance
from toolrig.engines.processes.sandbox.warden.orders import socket_address

_LONGEST_LINE_BYTES = 16 * 1024 * 1024
_GONE = {"error": "its warden process has ended"}


class WardenLink:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        entrance: Entrance,
        on_question: Callable[["WardenLink", JsonObject], object],
    ) -> None:
        self.entrance = entrance
        self._writer = writer
        self._on_question = on_question
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[JsonObject]] = {}
        self._listening = asyncio.create_task(self._listen(reader))

    @classmethod
    async def connect(cls, folder: Path, on_question: Callable[["WardenLink", JsonObject], object]) -> Self | None:
        """None if no warden runs there."""
        if sys.platform == "win32":
            return None
        with suppress(FileNotFoundError, ConnectionError), socket_address(folder) as address:
            reader, writer = await asyncio.open_unix_connection(address, limit=_LONGEST_LINE_BYTES)
            if greeting := await reader.readline():
                return cls(reader, writer, Entrance(**json.loads(greeting)), on_question)
            writer.close()
        return None

    @property
    def is_open(self) -> bool:
        return not self._listening.done()

    async def request(self, do: str, **details: object) -> JsonObject:
        """Raises `ToolrigError` with the warden's reason."""
        answer: JsonObject = _GONE
        if self.is_open:
            number = next(self._numbers)
            self._waiting[number] = asyncio.get_running_loop().create_future()
            self.send({"id": number, "do": do, **details})
            answer = await asyncio.shield(self._waiting[number])
        if "error" in answer:
            raise ToolrigError(answer["error"])
        return answer

    def send(self, message: JsonObject) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")

    async def close(self) -> None:
        self._writer.close()
        await self._listening

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with suppress(ConnectionError):
            while (line := await reader.readline()).endswith(b"\n"):
                message = json.loads(line)
                if "question" in message:
                    self._on_question(self, message)
                else:
                    self._waiting.pop(message["id"]).set_result(message)
        self._writer.close()
        for waiting in self._waiting.values():
            waiting.set_result(_GONE)

"""The warden's end of its connection with one server."""

import itertools
import json
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress

from toolrig.base.model import JsonObject


class Peer:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._sending = threading.Lock()
        self._numbers = itertools.count()
        self._questions: dict[int, Future[str | None]] = {}
        self._gone = False

    def requests(self) -> Iterator[JsonObject]:
        """Until the server goes. Its answers to `ask` are delivered on the way."""
        try:
            with self._connection.makefile("rb") as lines:
                for line in lines:
                    message = json.loads(line)
                    if "question" in message:
                        self._questions.pop(message["question"]).set_result(message["refusal"])
                    else:
                        yield message
        finally:
            with self._sending:
                self._gone = True
            for answer in self._questions.values():
                answer.set_result("")

    def send(self, message: JsonObject) -> None:
        with self._sending, suppress(OSError):
            self._connection.sendall(json.dumps(message).encode() + b"\n")

    def ask(self, address: str, host: str, port: int) -> str | None:
        """Put a host to the server for the visitor with this proxy address. None if it is allowed, else why not."""
        answer: Future[str | None] = Future()
        with self._sending:
            if self._gone:
                return ""
            number = next(self._numbers)
            self._questions[number] = answer
        self.send({"question": number, "address": address, "host": host, "port": port})
        return answer.result()

"""The start and the end of a stream, in constant memory."""


class Capture:
    def __init__(self, head_bytes: int, tail_bytes: int) -> None:
        self.total = 0
        self.head = bytearray()
        self.tail = bytearray()
        self._head_bytes = head_bytes
        self._tail_bytes = tail_bytes

    @property
    def dropped(self) -> int:
        """How many bytes came between `head` and `tail`."""
        return self.total - len(self.head) - len(self.tail)

    def feed(self, chunk: bytes) -> None:
        self.total += len(chunk)
        room = self._head_bytes - len(self.head)
        self.head += chunk[:room]
        self.tail += chunk[room:]
        del self.tail[: max(0, len(self.tail) - self._tail_bytes)]

import math
from collections import deque
from collections.abc import Callable

from toolrig.base.errors import ToolrigError


class TooManyAttempts(ToolrigError):
    def __init__(self, retry_after_s: int) -> None:
        super().__init__(f"Too many attempts. Try again in {retry_after_s} seconds.")
        self.retry_after_s = retry_after_s


class RateLimit:
    """A sliding window with one allowance per peer, and one for all of them, since addresses are cheap."""

    def __init__(self, clock: Callable[[], float], *, per_peer: int, overall: int, window_s: float = 60) -> None:
        self._clock = clock
        self._per_peer = per_peer
        self._overall = overall
        self._window_s = window_s
        self._attempts: deque[tuple[float, str]] = deque()

    def check(self, peer: str) -> None:
        """Raise `TooManyAttempts` if this peer has to wait."""
        horizon = self._clock() - self._window_s
        while self._attempts and self._attempts[0][0] <= horizon:
            self._attempts.popleft()
        own = [time for time, who in self._attempts if who == peer]
        if len(own) >= self._per_peer:
            raise TooManyAttempts(math.ceil(own[0] - horizon))
        if len(self._attempts) >= self._overall:
            raise TooManyAttempts(math.ceil(self._attempts[0][0] - horizon))

    def count(self, peer: str) -> None:
        self.check(peer)
        self._attempts.append((self._clock(), peer))

"""The signals that ask a process to stop."""

import asyncio
import signal
from collections.abc import Callable

from toolrig.base.platforms import system


def on_stop_signals(stop: Callable[[signal.Signals], object]) -> None:
    """Under nohup, a hang-up stays ignored. On Windows, asyncio's own handling of Ctrl-C cancels the main task."""
    for number in system.stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, stop, number)

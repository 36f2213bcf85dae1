"""The signals that ask a process to stop."""

import asyncio
import signal
import sys
from collections.abc import Callable


def on_stop_signals(stop: Callable[[signal.Signals], object]) -> None:
    """Under nohup, a hang-up stays ignored. On Windows, asyncio's own handling of Ctrl-C cancels the main task."""
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, stop, number)

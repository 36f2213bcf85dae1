"""How a command gets a runtime and an event loop."""

import asyncio
import gc
import logging
import signal
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from toolrig.assembly import build_runtime
from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.base.signals import on_stop_signals
from toolrig.core.runtime import Runtime
from toolrig.settings.sources import Sources

Outcome = TypeVar("Outcome")


def run_with_runtime(flags: Mapping[str, Any], work: Callable[[Runtime], Awaitable[Outcome]]) -> Outcome:
    async def main() -> Outcome:
        async with build_runtime(Sources(flags)) as runtime:
            line = f"{product().name}: %(levelname)s %(message)s"
            logging.basicConfig(level=runtime.settings.log_level.upper(), format=line)
            return await work(runtime)

    system.let_children_be_interrupted()
    with asyncio.Runner(loop_factory=system.new_event_loop) as runner:
        return runner.run(main())


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For large imports. What they create stays, so the garbage collector need not walk it: now, later or at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def cancel_on_signals(task: asyncio.Task[Any], received: list[signal.Signals]) -> None:
    """Only the first signal cancels: a second would interrupt the handler while it ends its processes."""

    def cancel(number: signal.Signals) -> None:
        if not received:
            task.cancel()
        received.append(number)

    on_stop_signals(cancel)

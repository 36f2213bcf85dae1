from collections.abc import Awaitable, Callable
from typing import Protocol, TypeAlias

from toolrig.base.results import Result
from toolrig.core.call import Call

Next: TypeAlias = Callable[[Call], Awaitable[Result]]


class Stage(Protocol):
    """A stage refuses a call by raising `ToolError`, or passes it on with `proceed`."""

    async def __call__(self, call: Call, proceed: Next) -> Result: ...

"""Typed calls to a tool, wherever it runs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from pydantic import TypeAdapter

from toolrig.base.model import JsonObject, Model
from toolrig.base.results import Reply, Result

if TYPE_CHECKING:
    from toolrig.core.call import Call

Input = TypeVar("Input", bound=Model)
Output = TypeVar("Output")


class Channel(Protocol):
    """A way into a pipeline: a `Call` leads into this server's, a worker's link into that worker's."""

    async def invoke(self, tool: str, arguments: JsonObject) -> Result: ...


class Stub(Generic[Input, Output]):
    """One tool's name and types. Calling it raises `ToolError` when the tool fails."""

    def __init__(self, name: str, input_type: type[Input], output_type: Any) -> None:
        self.name = name
        self.input_type = input_type
        self._output_type = output_type

    async def __call__(self, channel: Channel, args: Input) -> Output:
        return (await self.reply(channel, args)).output

    async def reply(self, channel: Channel, args: Input) -> Reply[Output]:
        """Like a call, but with the tool's message and images."""
        result = await self.send(channel, args.model_dump(exclude_unset=True))
        result.raise_if_failed()
        # A result that the pipeline has cut has a `truncated` key, which its type may lack.
        output = self._output.validate_python(result.data, extra="ignore")
        return Reply(output, result.message, result.images, result.meta)

    def parse(self, data: object) -> Output:
        """A result's data as its type. Keys that a newer server has added are kept."""
        return self._output.validate_python(data, extra="allow")

    async def send(self, channel: Channel, arguments: JsonObject) -> Result:
        """Pass on arguments that are valid already, and leave the result as it comes."""
        return await channel.invoke(self.name, arguments)

    @cached_property
    def _output(self) -> TypeAdapter[Output]:
        return TypeAdapter(self._output_type)


@dataclass(frozen=True, slots=True)
class Binding:
    stub: Stub[Any, Any]
    handler: Callable[["Call", Any], Awaitable[Any]]


def bind(stub: Stub[Input, Output], handler: Callable[["Call", Input], Awaitable[Output | Reply[Output]]]) -> Binding:
    """Pair a tool with its handler, so that mypy checks the handler against the spec."""
    return Binding(stub, handler)

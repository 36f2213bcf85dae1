"""A blocking face on the SDK's MCP client, which holds every result to its tool's contract."""

import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import mcp_types as types
from anyio.from_thread import BlockingPortal
from jsonschema import Draft202012Validator
from mcp import Client

from toolrig.base.model import JsonObject
from toolrig.catalog.packs import Tool, load_packs
from toolrig.core.runtime import Runtime
from toolrig.testing import offers

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Outcome:
    """A tool's result. For a flat result `data` is the whole object; for a text result, the text."""

    ok: bool
    message: str
    data: Any
    code: str | None
    raw: types.CallToolResult

    @property
    def images(self) -> list[types.ImageContent]:
        return [block for block in self.raw.content if isinstance(block, types.ImageContent)]


@dataclass(frozen=True)
class Session:
    client: Client
    portal: BlockingPortal
    workspace: Path
    packs: tuple[str, ...] = ()
    # Only for a server in this process. Touch it through `run`, as it lives on the portal's event loop.
    runtime: Runtime | None = None

    def call(self, tool: str, /, **arguments: Any) -> Outcome:
        return self.start(tool, **arguments).result()

    def data(self, tool: str, /, **arguments: Any) -> Any:
        """The data of a call that must succeed."""
        outcome = self.call(tool, **arguments)
        assert outcome.ok, f"{tool} failed with {outcome.code}: {outcome.message}"
        return outcome.data

    def fails(self, code: str, tool: str, /, **arguments: Any) -> Outcome:
        """A call that must fail with this code."""
        outcome = self.call(tool, **arguments)
        assert outcome.code == code, f"{tool} gave {outcome.code or 'success'}, not {code}: {outcome.message}"
        return outcome

    def text(self, tool: str, /, **arguments: Any) -> str:
        """What a server with `results="text"` answers, for a success or a failure."""
        raw = self.run(self.client.call_tool, tool, arguments)
        [text] = [block.text for block in raw.content if isinstance(block, types.TextContent)]
        assert raw.structured_content is None, f"{tool} answered in JSON"
        assert raw.is_error == text.startswith("Error ("), text
        return text

    def start(self, tool: str, /, **arguments: Any) -> Future[Outcome]:
        """Begin a call without waiting. Cancelling the future cancels the call."""
        return self.portal.start_task_soon(self.call_async, tool, arguments)

    def run(self, function: Callable[..., Awaitable[Value]], /, *args: Any, **kwargs: Any) -> Value:
        """Await something on the client's event loop, such as `session.client.list_tools`."""
        return self.portal.call(partial(function, *args, **kwargs))

    async def call_async(self, tool: str, arguments: JsonObject, **options: Any) -> Outcome:
        known = _tools(self.packs).get(tool)
        if known and known.spec.kind != "tool":
            result = await offers.request(self.client, known, arguments)
            return Outcome(result.ok, result.message, result.data, result.code, types.CallToolResult(content=[]))
        raw = await self.client.call_tool(tool, arguments, **options)
        return _checked(_tools(self.packs)[tool], raw)


@cache
def _tools(packs: tuple[str, ...]) -> Mapping[str, Tool]:
    tools = [tool for pack in load_packs(packs) for tool in pack.operations]
    return {name: tool for tool in tools for name in (tool.spec.name, *tool.spec.aliases)}


def _checked(tool: Tool, raw: types.CallToolResult) -> Outcome:
    spec = tool.spec
    text = "".join(block.text for block in raw.content if isinstance(block, types.TextContent))
    if spec.result in ("text", "content"):
        code = text.removeprefix("Error (").partition(")")[0] if raw.is_error else None
        outcome = Outcome(not raw.is_error, text, text, code, raw)
    else:
        body = json.loads(text)
        data = body if spec.result == "flat" else body["data"]
        outcome = Outcome(body["ok"], body["message"], data, None if body["ok"] else data["code"], raw)
        assert raw.is_error != outcome.ok
        assert raw.structured_content == (None if outcome.images else body)
        schema = spec.descriptor.get("outputSchema") or contract_of(tool)["result_schema"]
        Draft202012Validator(schema).validate(body)
    if outcome.code is not None:
        assert outcome.code != "internal", outcome.message
        declared = {*spec.errors, *tool.pack.read("vocabulary.json")["every_tool_errors"]}
        assert outcome.code in declared, f"{spec.name} gave `{outcome.code}`, not in its spec's errors: {text}"
    return outcome


def contract_of(tool: Tool) -> JsonObject:
    contract: JsonObject = tool.pack.read(f"contracts/{tool.group}.json")[tool.spec.name]
    return contract

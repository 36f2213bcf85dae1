"""The client's side of a spec's resources and prompts."""

from collections.abc import Iterator
from contextlib import contextmanager

import mcp_types as types
from mcp import Client, MCPError
from mcp.shared.uri_template import UriTemplate

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.mcp.offers import as_text


async def read_resource(
    client: Client, template: str, arguments: JsonObject
) -> types.TextResourceContents | types.BlobResourceContents:
    values: dict[str, str | list[str]] = {}
    for name, value in arguments.items():
        if isinstance(value, list) and f"{name}*" in template:
            values[name] = [as_text(item) for item in value]
        elif value is not None:
            values[name] = as_text(value)
    with coded_errors():
        return (await client.read_resource(UriTemplate.parse(template).expand(values))).contents[0]


async def get_prompt(client: Client, name: str, arguments: JsonObject) -> list[types.PromptMessage]:
    texts = {key: as_text(value) for key, value in arguments.items() if value is not None}
    with coded_errors():
        return (await client.get_prompt(name, texts)).messages


@contextmanager
def coded_errors() -> Iterator[None]:
    """Raise `ToolError` for a protocol error that carries one of the spec's codes."""
    try:
        yield
    except MCPError as error:
        if isinstance(error.data, dict) and "code" in error.data:
            raise ToolError(error.data["code"], error.message, **error.data) from error
        raise

"""The base of every generated client: a connection to a server, with models in and out."""

import base64
import json
import os
import re
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from toolrig.base.errors import ToolError, ToolrigError
from toolrig.base.model import JsonObject, to_arguments
from toolrig.base.results import Image, Result
from toolrig.catalog.specs import RESULTS_KEY
from toolrig.catalog.stubs import Input, Output, Stub

# A server imports this module with its stubs, and a worker has no SDK. So the SDK is imported where it is used.
if TYPE_CHECKING:
    import httpx2
    import mcp
    import mcp_types as types

__all__ = ["Connection", "ToolError"]

_TEXT_FAILURE = re.compile(r"Error \((\w+)\): (.*)", re.DOTALL)
_CONNECT_S = 30


class Connection:
    """Each method of a subclass is one tool, resource or prompt. A failure raises `ToolError`, which has its `code`."""

    # The arguments with which this Python runs the server.
    _SERVE: ClassVar[tuple[str, ...]] = ()

    def __init__(self, session: "mcp.Client") -> None:
        """`session` is a connected client of the MCP SDK. `stdio` and `http` make one."""
        self._session = session
        # The message and the images of the latest call to a tool.
        self.last_result: Result | None = None

    @classmethod
    @asynccontextmanager
    async def stdio(
        cls, *command: str | Path, env: Mapping[str, str] | None = None, cwd: str | Path | None = None, **options: Any
    ) -> AsyncIterator[Self]:
        """Start a server with `command`, or else the one that is installed with this client.

        It gets this process's variables, and `env`. `options` go to the SDK's `Client`.
        """
        from mcp import StdioServerParameters

        program, *arguments = map(str, command or (sys.executable, *cls._SERVE))
        launch = StdioServerParameters(command=program, args=arguments, env={**os.environ, **(env or {})}, cwd=cwd)
        async with _connected(launch, program, options) as session:
            yield cls(session)

    @classmethod
    @asynccontextmanager
    async def http(
        cls, url: str, token: str | None = None, *, auth: "httpx2.Auth | None" = None, **options: Any
    ) -> AsyncIterator[Self]:
        """Connect to a server's /mcp URL, with a bearer token, or with `auth` such as the SDK's OAuth provider."""
        import httpx2
        from mcp.client.streamable_http import streamable_http_client

        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # A call may rightly take any time. `read_timeout_seconds` among the options sets a limit.
        timeout = httpx2.Timeout(_CONNECT_S, read=None)
        statuses: list[int] = []

        async def note_status(response: httpx2.Response) -> None:
            statuses[:] = [response.status_code]

        hooks = {"response": [note_status]}
        async with httpx2.AsyncClient(headers=headers, auth=auth, timeout=timeout, event_hooks=hooks) as http:
            try:
                async with _connected(streamable_http_client(url, http_client=http), url, options) as session:
                    yield cls(session)
            except _NotConnected as error:
                if statuses == [401]:
                    raise ToolError("unauthorized", f"{url} needs a valid token.") from error
                raise

    async def _call(self, stub: Stub[Input, Output], args: Input, form: str, **mixed_in: object) -> Output:
        from toolrig.mcp.offer_requests import coded_errors

        arguments = to_arguments(args) | {name: value for name, value in mixed_in.items() if value is not None}
        meta: Any = {RESULTS_KEY: "json"}
        with coded_errors():
            answer = await self._session.call_tool(stub.name, arguments, meta=meta)
        self.last_result = result = _result(answer, form)
        result.raise_if_failed()
        return stub.parse(result.data)

    async def _read(self, stub: Stub[Input, Output], args: Input, form: str, uri: str) -> Output:
        import mcp_types as types

        from toolrig.mcp.offer_requests import read_resource

        content = await read_resource(self._session, uri, to_arguments(args))
        if isinstance(content, types.BlobResourceContents):
            return stub.parse(base64.b64decode(content.blob))
        return stub.parse(content.text if form == "text" else json.loads(content.text))

    async def _prompt(self, stub: Stub[Input, Any], args: Input) -> "list[types.PromptMessage]":
        from toolrig.mcp.offer_requests import get_prompt

        return await get_prompt(self._session, stub.name, to_arguments(args))


class _NotConnected(ToolError):
    pass


@asynccontextmanager
async def _connected(server: Any, name: str, options: JsonObject) -> AsyncIterator["mcp.Client"]:
    from mcp import Client

    failure: Exception | None = None
    async with AsyncExitStack() as stack:
        try:
            session = await stack.enter_async_context(Client(server, **{"validate_tool_results": False, **options}))
        except Exception as error:
            raise _NotConnected("unavailable", f"Cannot connect to {name}: {_innermost(error)}") from error
        try:
            yield session
        except Exception as error:
            # The SDK's task groups would wrap it in exception groups on its way out.
            failure = error
    if failure:
        raise failure


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _result(answer: "types.CallToolResult", form: str) -> Result:
    """`form` is the `result` key of the tool's spec."""
    text = "".join(block.text for block in answer.content if block.type == "text")
    images = [Image(base64.b64decode(one.data), one.mime_type) for one in answer.content if one.type == "image"]
    if form in ("text", "content") and answer.is_error:
        coded = _TEXT_FAILURE.fullmatch(text)
        return Result.failure(ToolError(coded[1], coded[2]) if coded else ToolError("internal", text))
    if form == "text":
        return Result(True, "", text, images)
    if form == "content":
        return Result(True, "", [block.model_dump(by_alias=True, exclude_none=True) for block in answer.content])
    try:
        body = answer.structured_content or json.loads(text)
        ok, message = body.pop("ok"), body.pop("message")
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise ToolrigError(f"This is not an answer of the server that the client is for: {text[:200]}") from error
    return Result(ok, message, body if form == "flat" else body["data"], images)

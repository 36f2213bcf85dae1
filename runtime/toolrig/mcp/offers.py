"""The resources and prompts of the specs. Each passes through the pipeline, as a tool that only reads."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.uri_template import UriTemplate
from pydantic import ValidationError
from pydantic_core import to_json

from toolrig.base.model import JsonObject
from toolrig.catalog.packs import Tool
from toolrig.core.call import Call, Caller
from toolrig.core.runtime import Runtime

Context: TypeAlias = ServerRequestContext[Any, Any]
Answer = TypeVar("Answer")

_PROTOCOL_CODES = {
    "invalid_argument": types.INVALID_PARAMS,
    "not_found": types.INVALID_PARAMS,
    "internal": types.INTERNAL_ERROR,
}
_MOST_COMPLETIONS = 100


class Offers:
    """The resources and prompts that the profile lists."""

    def __init__(self, runtime: Runtime, identify: Callable[[Context], Caller]) -> None:
        self._runtime = runtime
        self._identify = identify
        offered = runtime.catalog.offered
        self._prompts = {name: tool for name, tool in offered.items() if tool.spec.kind == "prompt"}
        resources = [tool for tool in offered.values() if tool.spec.kind == "resource"]
        self._fixed = {_uri(tool): tool for tool in resources if not UriTemplate.is_template(_uri(tool))}
        self._templates = {_uri(tool): tool for tool in resources if _uri(tool) not in self._fixed}

    def add_to(self, server: Server[Any]) -> None:
        if self._fixed or self._templates:
            server.add_request_handler("resources/list", types.PaginatedRequestParams, self._list_resources)
            server.add_request_handler("resources/templates/list", types.PaginatedRequestParams, self._list_templates)
            server.add_request_handler("resources/read", types.ReadResourceRequestParams, self._read)
        if self._prompts:
            server.add_request_handler("prompts/list", types.PaginatedRequestParams, self._list_prompts)
            server.add_request_handler("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        if self._templates or self._prompts:
            server.add_request_handler("completion/complete", types.CompleteRequestParams, self._complete)

    def find(self, method: str, params: JsonObject) -> tuple[Tool, JsonObject] | None:
        """What a `resources/read` or a `prompts/get` asks for, with its arguments as text."""
        uri, name = params.get("uri"), params.get("name")
        if method == "prompts/get" and isinstance(name, str) and name in self._prompts:
            return self._prompts[name], params.get("arguments") or {}
        if method != "resources/read" or not isinstance(uri, str):
            return None
        if uri in self._fixed:
            return self._fixed[uri], {}
        for template, tool in self._templates.items():
            if (arguments := UriTemplate.parse(template).match(uri)) is not None:
                return tool, arguments
        return None

    async def _list_resources(self, context: Context, params: object) -> JsonObject:
        return {"resources": self._described(self._fixed.values(), "uri")}

    async def _list_templates(self, context: Context, params: object) -> JsonObject:
        return {"resourceTemplates": self._described(self._templates.values(), "uriTemplate")}

    def _described(self, resources: Iterable[Tool], uri_key: str) -> list[JsonObject]:
        descriptors = [self._runtime.catalog.descriptor(tool.spec) for tool in resources]
        return [{**_names(one), uri_key: one["uri"], "mimeType": one["mimeType"]} for one in descriptors]

    async def _list_prompts(self, context: Context, params: object) -> JsonObject:
        prompts = []
        for tool in self._prompts.values():
            descriptor = self._runtime.catalog.descriptor(tool.spec)
            schema = descriptor["inputSchema"]
            arguments = [
                {**_names(shape), "name": name, "required": name in schema.get("required", ())}
                for name, shape in schema["properties"].items()
            ]
            prompts.append({**_names(descriptor), "arguments": arguments})
        return {"prompts": prompts}

    async def _read(self, context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        found = self.find("resources/read", {"uri": params.uri})
        if found is None:
            raise MCPError(code=types.INVALID_PARAMS, message="Unknown resource.", data={"uri": params.uri})
        tool, arguments = found
        data = await self._run(context, tool, arguments, uri=params.uri)
        if tool.spec.result != "text":
            data = to_json(data, inf_nan_mode="null").decode()
        body = data if isinstance(data, dict) else {"text": data}
        content = {"uri": params.uri, "mimeType": tool.spec.descriptor["mimeType"], **body}
        return _checked(tool, types.ReadResourceResult.model_validate, {"contents": [content]})

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        tool = self._prompts[params.name]
        messages = await self._run(context, tool, params.arguments or {})
        if isinstance(messages, str):
            messages = [{"role": "user", "content": {"type": "text", "text": messages}}]
        description = self._runtime.catalog.descriptor(tool.spec)["description"]
        return _checked(tool, types.GetPromptResult.model_validate, {"description": description, "messages": messages})

    async def _complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        """The values of an enum parameter that start with what was typed."""
        if isinstance(params.ref, types.PromptReference):
            tool = self._prompts.get(params.ref.name)
        else:
            tool = self._templates.get(params.ref.uri)
        shape = tool.spec.input_schema["properties"].get(params.argument.name, {}) if tool else {}
        texts = [as_text(value) for value in shape.get("enum", ())]
        values = [text for text in texts if text.startswith(params.argument.value)]
        return types.CompleteResult(completion=types.Completion(values=values[:_MOST_COMPLETIONS], total=len(values)))

    async def _run(self, context: Context, tool: Tool, texts: JsonObject, **about: str) -> Any:
        caller = replace(self._identify(context), mcp_request=context)
        call = Call(self._runtime, tool, caller, from_texts(tool.spec.input_schema, texts))
        # Neither has a place to say that it was cut, so both are sent whole.
        call.result_limit = sys.maxsize
        await self._runtime.started()
        result = await self._runtime.pipeline.run(call)
        if not result.ok:
            code = _PROTOCOL_CODES.get(result.data["code"], types.INVALID_REQUEST)
            raise MCPError(code=code, message=result.message, data={**result.data, **about})
        return result.data


def as_text(value: object) -> str:
    """An argument as a URI or a prompt carries it."""
    return value if isinstance(value, str) else json.dumps(value)


def from_texts(schema: JsonObject, texts: JsonObject) -> JsonObject:
    """Arguments that came as text, in their parameters' types. One that is not JSON is left for validation."""
    return {name: _from_text(text, schema["properties"].get(name, {})) for name, text in texts.items()}


def _from_text(text: Any, shape: JsonObject) -> Any:
    if isinstance(text, list):
        return [_from_text(item, shape.get("items", {})) for item in text]
    if not any("string" in option.get("type", "string") for option in shape.get("anyOf", [shape])):
        with suppress(ValueError, TypeError, RecursionError):
            return json.loads(text)
    return text


def _uri(resource: Tool) -> str:
    return str(resource.spec.descriptor["uri"])


def _names(descriptor: JsonObject) -> JsonObject:
    return {key: descriptor[key] for key in ("name", "title", "description") if key in descriptor}


def _checked(tool: Tool, validate: Callable[[JsonObject], Answer], answer: JsonObject) -> Answer:
    try:
        return validate(answer)
    except ValidationError as error:
        message = f"{tool.spec.name} hit a bug: its handler returned what a {tool.spec.kind} cannot hold."
        raise MCPError(code=types.INTERNAL_ERROR, message=message, data={"code": "internal"}) from error

"""What a handler may ask of the MCP client itself: a form, a model's reply, or its roots."""

from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from pydantic import ValidationError

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.asking import nobody_to_ask
from toolrig.core.call import Call

_REQUESTS: Mapping[str, type[types.InputRequest]] = {
    "elicitation/create": types.ElicitRequest,
    "sampling/createMessage": types.CreateMessageRequest,
    "roots/list": types.ListRootsRequest,
}
_RESPONSES: Mapping[str, tuple[type[types.InputResponse], ...]] = {
    "elicitation/create": (types.ElicitResult,),
    "sampling/createMessage": (types.CreateMessageResultWithTools, types.CreateMessageResult),
    "roots/list": (types.ListRootsResult,),
}


def parse(requests: Mapping[str, JsonObject]) -> types.InputRequests:
    return {key: _REQUESTS[request["method"]].model_validate(request) for key, request in requests.items()}


def answering(requests: types.InputRequests, responses: types.InputResponses) -> types.InputResponses:
    """Those of the responses that were asked for, and are of the right kind."""
    return {
        key: responses[key]
        for key, request in requests.items()
        if isinstance(responses.get(key), _RESPONSES[request.method])
    }


def require_support(context: ServerRequestContext[Any, Any], call: Call, requests: types.InputRequests) -> None:
    lacking: dict[str, JsonObject] = {}
    for name, features in map(_capability, requests.values()):
        if not context.session.check_client_capability(types.ClientCapabilities.model_validate({name: features})):
            lacking.setdefault(name, {}).update(features)
    if lacking:
        raise ToolError(
            "nobody_to_ask",
            f"{call.name} needs a client that supports {' and '.join(lacking)}.",
            required_capabilities=lacking,
        )


def refuse_if_unsupported(result: Result) -> None:
    """The 2026-07-28 protocol has an error of its own for a call that failed for want of a capability."""
    if result.code == "nobody_to_ask" and (lacking := result.data.get("required_capabilities")):
        raise MCPError(
            code=types.MISSING_REQUIRED_CLIENT_CAPABILITY,
            message=result.message,
            data={"requiredCapabilities": lacking},
        )


async def by_request(
    context: ServerRequestContext[Any, Any], call: Call, request: types.InputRequest
) -> types.InputResponse:
    """Before 2026-07-28 the server sends a request of its own."""
    beside = ServerMessageMetadata(related_request_id=context.request_id)
    try:
        return await context.session.send_request(request, _RESPONSES[request.method][0], metadata=beside)
    except MCPError as error:
        raise nobody_to_ask(call, f"the client failed to ask: {error.message[:200]}") from error
    except ValidationError as error:
        raise nobody_to_ask(call, f"the client's reply was no result of {request.method}") from error


def _capability(request: types.InputRequest) -> tuple[str, JsonObject]:
    if isinstance(request, types.ElicitRequest):
        return "elicitation", {request.params.mode or "form": {}}
    if isinstance(request, types.CreateMessageRequest):
        return "sampling", {"tools": {}} if request.params.tools else {}
    return "roots", {}

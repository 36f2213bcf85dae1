"""One OpenTelemetry span for each call, if the process has a tracer provider. It holds no arguments and no results."""

import sys
from collections.abc import Mapping

from toolrig.base.product import product
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next

# By the tool's kind: the MCP method, and the attribute for its name. Both follow OpenTelemetry's conventions.
_NAMES = {
    "tool": ("tools/call", "gen_ai.tool.name"),
    "resource": ("resources/read", "mcp.resource.name"),
    "prompt": ("prompts/get", "gen_ai.prompt.name"),
}


async def trace_call(call: Call, proceed: Next) -> Result:
    # Whoever sets a provider has imported the API. A worker may not even have it.
    api = sys.modules.get("opentelemetry.trace")
    if api is None or isinstance(api.get_tracer_provider(), api.ProxyTracerProvider):
        return await proceed(call)
    return await _in_span(call, proceed)


async def _in_span(call: Call, proceed: Next) -> Result:
    from opentelemetry import propagate, trace

    method, name_attribute = _NAMES[call.spec.kind]
    known = {
        "mcp.method.name": method,
        name_attribute: call.name,
        "gen_ai.operation.name": "execute_tool" if call.spec.kind == "tool" else None,
        "gen_ai.tool.call.id": call.id,
        "enduser.id": call.caller.subject,
    }
    parent = _trace_headers(call)
    with trace.get_tracer(product().name, product().version).start_as_current_span(
        f"{method} {call.name}",
        context=propagate.extract(parent) if "traceparent" in parent else None,
        kind=trace.SpanKind.INTERNAL if call.parent else trace.SpanKind.SERVER,
        attributes={key: value for key, value in known.items() if value is not None},
    ) as span:
        result = await proceed(call)
        if result.code:
            span.set_attribute("error.type", result.code)
            span.set_status(trace.StatusCode.ERROR)
        return result


def _trace_headers(call: Call) -> dict[str, str]:
    """What the client sent in the request's `_meta`. An inner call belongs under the outer one's span instead."""
    meta = None if call.parent else getattr(call.caller.mcp_request, "meta", None)
    if not isinstance(meta, Mapping):
        return {}
    return {key: value for key, value in meta.items() if isinstance(value, str)}

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next


async def check_scopes(call: Call, proceed: Next) -> Result:
    if refusal := scope_refusal(call):
        raise refusal
    return await proceed(call)


def scope_refusal(call: Call) -> ToolError | None:
    """The error for a caller who lacks a scope that the call needs, or None."""
    granted = call.caller.scopes
    if granted is None:
        return None
    needed = call.spec.scopes_for(call.arguments)
    missing = [scope for scope in needed if scope not in granted]
    if not missing:
        return None
    return ToolError(
        "insufficient_scope",
        f"{call.name} needs the scope {' and '.join(missing)}. Authorize the client again with it.",
        required_scopes=list(needed),
    )

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next


async def check_scopes(call: Call, proceed: Next) -> Result:
    granted = call.caller.scopes
    if granted is not None:
        needed = call.spec.scopes_for(call.arguments)
        if missing := [scope for scope in needed if scope not in granted]:
            raise ToolError(
                "insufficient_scope",
                f"{call.name} needs the scope {' and '.join(missing)}. Authorize the client again with it.",
                required_scopes=list(needed),
            )
    return await proceed(call)

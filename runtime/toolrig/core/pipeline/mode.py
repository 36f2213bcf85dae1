"""What each permission mode refuses outright. What it lets through may still need an approval."""

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.permissions import allowlist
from toolrig.core.pipeline.stage import Next


async def check_mode(call: Call, proceed: Next) -> Result:
    if call.mode == "plan":
        call.arguments |= call.spec.in_plan_mode
    if reason := _objection(call):
        raise ToolError(
            "mode_refused",
            f"The {call.mode} mode refuses this {call.name} call: {reason}. Only the server's owner can change that.",
        )
    return await proceed(call)


def _objection(call: Call) -> str | None:
    match call.mode:
        case "readonly" if call.policy.effect != "read":
            return "it allows only reading"
        case "plan" if call.policy.effect not in ("read", "note"):
            return "it allows only reading and taking notes"
        case "allowlist" if call.policy.gated:
            return "it allows nothing that needs an approval"
        case "allowlist" if call.policy.effect == "execute":
            command = call.arguments.get(call.spec.command_parameter or "")
            if not isinstance(command, str):
                return "it names no command to match against allowed_commands"
            return allowlist.objection(command, call.settings.allowed_commands)
    return None

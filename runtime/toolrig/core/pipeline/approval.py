"""Asking a person first. Nothing is remembered, so one approval covers one call."""

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.core.asking import Question
from toolrig.core.call import Call
from toolrig.core.permissions.approval_text import approval_text
from toolrig.core.pipeline.stage import Next


async def approve(call: Call, proceed: Next) -> Result:
    if _needs_approval(call) and not _approved(call.parent):
        answer = await call.ask(Question("approval", approval_text(call)))
        if not answer.accepted:
            raise ToolError("declined", f"The user declined {call.name}. Do not repeat it unasked.")
    return await proceed(call)


def _needs_approval(call: Call) -> bool:
    if call.mode == "auto" or call.caller.is_proven_person:
        return False
    return call.policy.gated or (call.mode == "ask" and call.policy.effect in ("write", "execute"))


def _approved(call: Call | None) -> bool:
    # A parent is in its handler, so it has any approval that it needed. One that needed none has none to pass on.
    return call is not None and (_needs_approval(call) or _approved(call.parent))

"""A question as an MCP elicitation form, and the form's result as an answer."""

from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from toolrig.base.model import JsonObject
from toolrig.core.asking import Answer, Offer, Question
from toolrig.core.permissions.offers import describe

_FIELD = "answer"
_ONCE = "Yes, this once"
_NO = "No"


def asks_by_reply(context: ServerRequestContext[Any, Any]) -> bool:
    """From 2026-07-28 a server sends no requests: it replies with its question, and the client calls again."""
    return context.protocol_version in MODERN_PROTOCOL_VERSIONS


def can_elicit(context: ServerRequestContext[Any, Any]) -> bool:
    """The SDK would send a form to any client, even to one that never declared support."""
    capabilities = context.session.client_capabilities
    declared = capabilities.elicitation if capabilities else None
    # Declaring neither mode is how clients from before the URL mode say "forms".
    if declared is None or (declared.form is None and declared.url is not None):
        return False
    return asks_by_reply(context) or context.session.can_send_request


def to_request(question: Question) -> types.ElicitRequest:
    form = types.ElicitRequestFormParams(message=question.text, requested_schema=_schema(question))
    return types.ElicitRequest(params=form)


def to_answer(question: Question, result: types.InputResponse) -> Answer:
    if not isinstance(result, types.ElicitResult) or result.action == "cancel":
        return Answer(accepted=False, dismissed=True)
    content = result.content or {}
    reason = str(content.get("reason") or "").strip()
    # Clients send a form's fields only with "accept", so that is also how a refusal with a reason arrives.
    if result.action == "decline" or reason:
        return Answer(accepted=False, text=reason)
    if question.kind == "approval":
        decision = str(content.get("decision") or _ONCE)
        yeses = _yeses(question)
        return Answer(accepted=decision in yeses, offer=yeses.get(decision))
    text = content.get(_FIELD)
    return Answer(accepted=False) if text is None else Answer(accepted=True, text=str(text))


def _yeses(question: Question) -> dict[str, Offer | None]:
    return {_ONCE: None, **{f"Yes, and allow {describe(offer)}": offer for offer in question.offers}}


def _schema(question: Question) -> JsonObject:
    if question.kind == "approval":
        # Neither field is required, so a plain accept is a yes for this once.
        decision = {"type": "string", "title": "Allow it?", "enum": [*_yeses(question), _NO], "default": _ONCE}
        reason = {"type": "string", "title": "Or refuse, and tell the agent why"}
        return {"type": "object", "properties": {"decision": decision, "reason": reason}}
    field = {"type": "string", "title": "Answer", **({"enum": list(question.choices)} if question.choices else {})}
    return {"type": "object", "properties": {_FIELD: field}, "required": [_FIELD]}

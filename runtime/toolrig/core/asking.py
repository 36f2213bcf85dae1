"""Putting a question to the person behind a call."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject

if TYPE_CHECKING:
    from toolrig.core.call import Call


@dataclass(frozen=True, slots=True)
class Offer:
    """A wider yes that an approval offers. It becomes a grant if the person takes it."""

    kind: Literal["command", "folder", "host"]
    # A pattern such as `git diff *`, a folder of the workspace, or `host:port`.
    value: str
    lasts: Literal["session", "server"]


@dataclass(frozen=True, slots=True)
class Question:
    kind: Literal["approval", "question"]
    text: str
    choices: tuple[str, ...] = ()
    offers: tuple[Offer, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """`accepted` is false when the person declined or dismissed the question."""

    accepted: bool
    text: str = ""
    # The one of the question's offers that the person took.
    offer: Offer | None = None


Asker: TypeAlias = Callable[["Call", Question], Awaitable[Answer]]
ClientAsker: TypeAlias = Callable[["Call", Mapping[str, JsonObject]], Awaitable[dict[str, JsonObject]]]
Awaited = TypeVar("Awaited")


async def ask(call: "Call", question: Question) -> Answer:
    """Ask through the caller's own channel, else through the runtime's (a connected viewer). Never waits on nobody."""
    # What a call leaves running, such as a job, may ask after the caller's request is over.
    own_asker = None if call.ended.is_set() else call.caller.asker
    asker = own_asker or call.runtime.fallback_asker
    if asker is None:
        raise no_way_to_ask(call)
    if call.ended.is_set():
        return await _in_time(call, asker(call, question))
    return await _in_time(call, _while_running(call, asker(call, question)))


async def _while_running(call: "Call", answer: Awaitable[Answer]) -> Answer:
    asking = asyncio.ensure_future(answer)
    ending = asyncio.ensure_future(call.ended.wait())
    try:
        await asyncio.wait([asking, ending], return_when=asyncio.FIRST_COMPLETED)
    finally:
        ending.cancel()
        asking.cancel()
        # The asker withdraws its question as it is cancelled.
        await asyncio.wait([asking])
    if asking.cancelled():
        raise nobody_to_ask(call, "the call ended before one came")
    return asking.result()


async def ask_client(call: "Call", requests: Mapping[str, JsonObject]) -> dict[str, JsonObject]:
    if call.caller.client_asker is None:
        raise ToolError("nobody_to_ask", f"{call.name} needs an MCP client's answer, and no client made this call.")
    return await _in_time(call, call.caller.client_asker(call, requests))


async def _in_time(call: "Call", answer: Awaitable[Awaited]) -> Awaited:
    patience = call.settings.ask_timeout_s
    try:
        async with asyncio.timeout(patience):
            return await answer
    except TimeoutError:
        raise nobody_to_ask(call, f"none came within {patience:g} s. Try again when the user is there") from None


def no_way_to_ask(call: "Call") -> ToolError:
    return nobody_to_ask(call, "this client cannot ask. Use one that supports elicitation, or open the Live Workspace")


def nobody_to_ask(call: "Call", reason: str) -> ToolError:
    return ToolError("nobody_to_ask", f"{call.name} needs a person's answer, and {reason}.")

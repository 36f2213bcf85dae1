"""Putting a network host to a person, on behalf of the call whose command tries to reach it."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from toolrig.base.errors import ToolError
from toolrig.core.asking import Offer, Question
from toolrig.core.call import Call
from toolrig.core.permissions.approval_text import approval_text, visible
from toolrig.core.permissions.grants import Grants
from toolrig.core.services import Service

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


@dataclass(frozen=True, slots=True)
class HostVerdict:
    """`reason` is a sentence for the agent. A host that is allowed has none."""

    allowed: bool
    reason: str = ""


async def ask_for_host(call: Call, host: str, port: int) -> HostVerdict:
    """Whether a person lets this call's command reach a host that no setting allows. Never raises `ToolError`.

    A grant for the host answers without a question. Otherwise the person is asked, and may give such a grant. A plain
    yes or no holds for the rest of the call, and for a job or terminal that it started, so call this for every
    connection. Where nobody can be asked, the refusal comes at once.

    The call may have ended, as a job's has. Then only the Live Workspace can ask. A question that is open when its
    call ends is withdrawn, and the host is refused that time.
    """
    name = host.lower().removesuffix(".")
    address = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
    try:
        return await call.service(_HostQuestions).verdict(call, address)
    except ToolError as error:
        return HostVerdict(allowed=False, reason=error.message)


class _HostQuestions(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._turns: WeakKeyDictionary[Call, asyncio.Lock] = WeakKeyDictionary()
        self._answered: WeakKeyDictionary[Call, dict[str, HostVerdict]] = WeakKeyDictionary()

    async def verdict(self, call: Call, address: str) -> HostVerdict:
        answered = self._answered.setdefault(call, {})
        if known := await self._known(call, address):
            return known
        # A package manager opens many connections at once, and one answer settles them all.
        async with self._turns.setdefault(call, asyncio.Lock()):
            if known := await self._known(call, address):
                return known
            answer = await call.ask(_question(call, address))
            if answer.offer:
                await call.service(Grants).give(call, answer.offer)
                return HostVerdict(allowed=True)
            reason = "" if answer.accepted else f"The user did not allow {address}."
            answered[address] = HostVerdict(answer.accepted, reason)
            return answered[address]

    async def _known(self, call: Call, address: str) -> HostVerdict | None:
        grants = await call.service(Grants).in_force(call, "host")
        if any(grant.offer.value == address for grant in grants):
            return HostVerdict(allowed=True)
        return self._answered[call].get(address)


def _question(call: Call, address: str) -> Question:
    _, *arguments = approval_text(call).split("\n")
    text = "\n".join([f"Allow {call.name} to connect to {visible(address)}?", *arguments])
    offers = [Offer("host", address, "server")]
    if call.logical_session_id:
        offers.insert(0, Offer("host", address, "session"))
    return Question("approval", text, offers=tuple(offers))

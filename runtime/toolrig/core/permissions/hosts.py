"""Putting a network host to a person, on behalf of the call whose command tries to reach it."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from toolrig.base.errors import ToolError
from toolrig.core.asking import Question, why_refused
from toolrig.core.call import Call
from toolrig.core.permissions.approval_text import approval_text, visible
from toolrig.core.permissions.grants import Grants
from toolrig.core.permissions.offers import lasting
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
            question = _question(call, address)
            answer = await call.ask(question)
            if answer.accepted and answer.offer and answer.offer in question.offers:
                await call.store.run(call.service(Grants).give, call, answer.offer)
                return HostVerdict(allowed=True)
            reason = "" if answer.accepted else why_refused(answer, f"the connection to {address}")
            answered[address] = HostVerdict(answer.accepted, reason)
            return answered[address]

    async def _known(self, call: Call, address: str) -> HostVerdict | None:
        grants = await call.store.run(call.service(Grants).in_force, call)
        if any((grant.offer.kind, grant.offer.value) == ("host", address) for grant in grants):
            return HostVerdict(allowed=True)
        return self._answered[call].get(address)


def _question(call: Call, address: str) -> Question:
    heading = f"Allow {call.name} to connect to {visible(address)}?"
    try:
        _, *arguments = approval_text(call).split("\n")
    except ToolError:
        arguments = ["<the command is too long to show>"]
    return Question("approval", "\n".join([heading, *arguments]), offers=lasting(call, "host", address))

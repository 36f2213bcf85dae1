"""Standing approvals: what a person has allowed beyond one call."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from toolrig.core.asking import Offer
from toolrig.core.call import Call
from toolrig.core.services import Service

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    offer: Offer
    machine: str | None
    # None for a grant that lasts until the server ends.
    logical_session_id: str | None


class Grants(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._given: list[Grant] = []

    async def give(self, call: Call, offer: Offer) -> Grant:
        session_id = call.logical_session_id if offer.lasts == "session" else None
        grant = Grant("g_" + os.urandom(6).hex(), offer, call.machine, session_id)
        self._given.append(grant)
        return grant

    async def in_force(self, call: Call, kind: str) -> list[Grant]:
        """The grants of one kind that hold for this call's machine and Logical Session."""
        return [
            grant
            for grant in self._given
            if grant.offer.kind == kind
            and grant.machine == call.machine
            and grant.logical_session_id in (None, call.logical_session_id)
        ]

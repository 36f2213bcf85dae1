"""The start of an audit entry, for all that writes one."""

import os
from typing import TYPE_CHECKING

from toolrig.base.model import JsonObject
from toolrig.text.loggable import clip

if TYPE_CHECKING:
    from toolrig.core.call import Caller
    from toolrig.core.runtime import Runtime


def new_entry(runtime: "Runtime", event: str, caller: "Caller", entry_id: str | None = None) -> JsonObject:
    """The keys that every audit entry has."""
    entry: JsonObject = {
        "id": entry_id or "e_" + os.urandom(8).hex(),
        "ts": round(runtime.clock(), 3),
        "event": event,
        "client": clip(caller.client),
        "actor": caller.actor,
    }
    if caller.subject:
        entry["subject"] = clip(caller.subject)
    return entry

"""Tells the checkpoints which terminals may have made a change that no call made."""

from contextlib import suppress

from toolrig import JsonObject, ToolError
from toolrig.core.events import ChangedOutside
from toolrig_handlers.terminals.service import SOCKET_NAME, Terminals


async def name_terminals(event: ChangedOutside) -> JsonObject | None:
    runtime = event.call.runtime
    if runtime.services.running(Terminals) or (runtime.state_dir / SOCKET_NAME).exists():
        with suppress(ToolError):
            terminals = await runtime.services.get(Terminals).all()
            if running := [terminal.origin.id for terminal in terminals if terminal.running]:
                return {"terminals": running}
    return None

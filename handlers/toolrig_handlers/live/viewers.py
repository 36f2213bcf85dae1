"""Who is behind a call to the page's tools, and the record of what they watch.

Any MCP client can reach these tools, and a host that hides `_meta` from its model is still a client itself.
"""

from dataclasses import replace

from toolrig import Call, Caller, JsonObject, Runtime, Service, ToolError
from toolrig.core.entries import new_entry
from toolrig.text.loggable import clip
from toolrig_handlers.live.credentials import Credentials

_RECORD_EVERY_S = 3600
_MOST_REMEMBERED = 2000


async def viewer_of(call: Call, key: str) -> Caller:
    """The caller, as a person. These tools have no audit entry of their own, so a refusal writes one."""
    caller = call.caller
    if caller.actor == "person":
        return caller
    if await call.store.run(call.service(Credentials).is_app_key, key):
        return replace(caller, client=f"{caller.client} (app)", actor="person", unproven=True)
    wanted = {"tool": call.arguments["tool"]} if "tool" in call.arguments else {}
    refused = {"tool": call.name, "ok": False, "code": "not_a_viewer", "arguments": wanted}
    call.runtime.audit.append(new_entry(call.runtime, "tool_call", caller, call.id) | refused)
    raise not_a_viewer(call)


def not_a_viewer(call: Call) -> ToolError:
    return ToolError("not_a_viewer", f"{call.name} is for the person in the Live Workspace. Use the ordinary tools.")


class Watching(Service):
    """One audit entry an hour for each thing that the app polls, so that its key buys no unseen read."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._recorded_at: dict[tuple[str, str, str | None], float] = {}

    def record(self, viewer: Caller, subject: str, machine: str | None = None) -> None:
        if viewer.is_proven_person:
            return
        now, subject, machine = self.runtime.clock(), clip(subject), machine and clip(machine)
        watch = (viewer.client, subject, machine)
        if watch in self._recorded_at and now - self._recorded_at[watch] < _RECORD_EVERY_S:
            return
        if len(self._recorded_at) >= _MOST_REMEMBERED:
            self._recorded_at.clear()
        self._recorded_at[watch] = now
        details: JsonObject = {"ok": True, "message": subject, **({"machine": machine} if machine else {})}
        self.runtime.audit.append(new_entry(self.runtime, "ui_watch", viewer) | details)

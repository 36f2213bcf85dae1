"""Runs at every file change, so it imports nothing more until a server is registered."""

from toolrig import Call, FilesChanged, JsonObject
from toolrig.core.events import FilesChanging
from toolrig_handlers.lsp.registry_files import registry_files


async def files_changing(event: FilesChanging) -> None:
    if _has_servers(event.call):
        from toolrig_handlers.lsp.changes import ChangeChecks

        await event.call.service(ChangeChecks).before(event.call, event.change_id, event.locations)


async def files_changed(event: FilesChanged) -> JsonObject | None:
    if not _has_servers(event.call):
        return None
    from toolrig_handlers.lsp.changes import ChangeChecks

    found = await event.call.service(ChangeChecks).after(event.call, event.change_id, event.locations)
    return {"diagnostics": found.model_dump()} if found else None


def _has_servers(call: Call) -> bool:
    return bool(registry_files(call.runtime.sources.file.parent))

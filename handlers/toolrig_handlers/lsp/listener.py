"""Runs at every file change, so it imports nothing more until a server is registered."""

from toolrig import FilesChanged, JsonObject
from toolrig_handlers.lsp.registry_files import registry_files


async def files_changed(event: FilesChanged) -> JsonObject | None:
    if not registry_files(event.call.runtime.sources.file.parent):
        return None
    from toolrig_handlers.lsp.diagnostics import after_change

    found = await after_change(event.call, event.locations)
    return {"diagnostics": found.model_dump()} if found else None

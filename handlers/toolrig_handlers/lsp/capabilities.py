"""What toolrig tells a language server when it starts one."""

from pathlib import Path

from toolrig import JsonObject, __version__
from toolrig_handlers.lsp.registry import Registration

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
        "workspaceEdit": {"documentChanges": True},
        "fileOperations": {"willRename": True},
        "symbol": {},
    },
    "textDocument": {
        "synchronization": {},
        "publishDiagnostics": {"versionSupport": True},
        "diagnostic": {"dynamicRegistration": True},
        "definition": {"linkSupport": True},
        "references": {},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
    },
}


def initialize_params(registration: Registration, root: Path) -> JsonObject:
    return {
        # In a sandbox our pid means nothing, and a server that cannot find it exits.
        "processId": None,
        "clientInfo": {"name": "toolrig", "version": __version__},
        "rootUri": root.as_uri(),
        "workspaceFolders": workspace_folders(root),
        "capabilities": _CAPABILITIES,
        "initializationOptions": registration.initialization_options or {},
    }


def workspace_folders(root: Path) -> list[JsonObject]:
    return [{"uri": root.as_uri(), "name": root.name}]

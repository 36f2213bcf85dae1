"""The public API for tool handlers. Everything else in this package may change between releases."""

from toolrig.base.errors import ToolError, ToolrigError
from toolrig.base.model import JsonObject, Model
from toolrig.base.results import Image, Reply, Result
from toolrig.catalog.hooks import Check
from toolrig.core.call import Call, Caller
from toolrig.core.events import CallEnded, Event, FilesChanged
from toolrig.core.runtime import Runtime
from toolrig.core.services import Service
from toolrig.jail.workspace import Location, Workspace
from toolrig.state.store import Tables
from toolrig.version import __version__

__all__ = [
    "Call",
    "CallEnded",
    "Caller",
    "Check",
    "Event",
    "FilesChanged",
    "Image",
    "JsonObject",
    "Location",
    "Model",
    "Reply",
    "Result",
    "Runtime",
    "Service",
    "Tables",
    "ToolError",
    "ToolrigError",
    "Workspace",
    "__version__",
]

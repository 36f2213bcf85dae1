"""The first message each way on a new socket, and the addresses that a worker uses."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.catalog.catalog import Catalog
from toolrig.catalog.packs import Tool
from toolrig.remote.link.messages import Body
from toolrig.version import __version__

# The versions of the link's protocol that this release speaks. Raise the newest for a change that an older peer would
# misread, and use it only where `Welcome.protocol` allows. Raising the oldest would lock out released workers.
OLDEST_PROTOCOL = 1
NEWEST_PROTOCOL = 1
# A worker names its range in these. One of the first release sends only the first, and speaks only that version.
OLDEST_PROTOCOL_HEADER = "Toolrig-Protocol"
NEWEST_PROTOCOL_HEADER = "Toolrig-Protocol-Newest"
# Tells the controller's own refusal, which is final, from that of a proxy on the way.
REFUSAL_HEADER = "Toolrig-Refusal"

LINK_PATH = "/worker/link"
INVITE_PATH = "/worker/invite"
SCRIPT_PATH = "/worker/join.py"

# The WebSocket close code for a worker whose identity another process has just connected with.
REPLACED = 4000


class Greeting(Body):
    # Names the `Peer` on both sides. A worker offers its last one, and the controller keeps it or starts another.
    peer: str
    received: int


class Hello(Greeting):
    workdir: str
    info: JsonObject
    tools: dict[str, str]


class Welcome(Greeting):
    name: str
    silence_s: float
    # The controller's tools that the worker lacks.
    mismatched: list[str]
    # Those that it has in another version.
    differing: list[str] = Field(default_factory=list)
    protocol: int = 1


def offered_protocols() -> dict[str, str]:
    """The headers in which a worker names the versions that it speaks."""
    return {OLDEST_PROTOCOL_HEADER: str(OLDEST_PROTOCOL), NEWEST_PROTOCOL_HEADER: str(NEWEST_PROTOCOL)}


def agreed_protocol(headers: Mapping[str, str]) -> int:
    """The newest version that both this controller and the worker speak. Raises `ToolError` if there is none."""
    try:
        their_oldest = int(headers[OLDEST_PROTOCOL_HEADER])
        their_newest = int(headers.get(NEWEST_PROTOCOL_HEADER, their_oldest))
    except (KeyError, ValueError):
        raise ToolError("protocol", "The worker names no protocol version. Join it with a new invite.") from None
    if their_oldest > NEWEST_PROTOCOL:
        raise ToolError("protocol", f"The controller's toolrig {__version__} is too old for this worker. Upgrade it.")
    if their_newest < OLDEST_PROTOCOL:
        raise ToolError("protocol", f"The controller needs toolrig {__version__} here. Join with a new invite.")
    return min(their_newest, NEWEST_PROTOCOL)


def fingerprints(catalog: Catalog) -> dict[str, str]:
    """For each remote tool, a digest of the shapes that it takes and gives. Prose does not count."""
    return {name: _fingerprint(tool) for name, tool in catalog.tools.items() if tool.spec.remote}


def _fingerprint(tool: Tool) -> str:
    spec = tool.spec
    # A tool with images publishes no output schema, but its contract has one.
    output = spec.descriptor.get("outputSchema") or tool.pack.read(f"contracts/{tool.group}.json")[spec.name].get(
        "result_schema"
    )
    shapes = _without_prose([spec.input_schema, output, spec.result])
    return hashlib.sha256(json.dumps(shapes, sort_keys=True).encode()).hexdigest()[:16]


def _without_prose(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_prose(item)
            for key, item in value.items()
            if not (key == "description" and isinstance(item, str))
        }
    return [_without_prose(item) for item in value] if isinstance(value, list) else value

"""The first message each way on a new socket, and the addresses that a worker uses."""

import hashlib
import json
from typing import Any

from pydantic import ConfigDict

from toolrig.base.model import JsonObject, Model
from toolrig.catalog.catalog import Catalog
from toolrig.catalog.packs import Tool

# Raise this when the two sides of different releases could no longer understand each other.
PROTOCOL = 1
PROTOCOL_HEADER = "Toolrig-Protocol"
# Tells the controller's own refusal, which is final, from that of a proxy on the way.
REFUSAL_HEADER = "Toolrig-Refusal"

LINK_PATH = "/worker/link"
INVITE_PATH = "/worker/invite"
SCRIPT_PATH = "/worker/join.py"

# The WebSocket close code for a worker whose identity another process has just connected with.
REPLACED = 4000


class Greeting(Model):
    model_config = ConfigDict(extra="ignore")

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
    mismatched: list[str]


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

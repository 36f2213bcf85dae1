"""Diagnostics from typescript-language-server.

Its pushes come in parts, with no version and no sign of the last. But it passes requests on to TypeScript's own
server, whose answers are whole.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from toolrig import JsonObject, ToolError

COMMAND = "typescript.tsserverRequest"

_REQUESTS = ("syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync")
_SEVERITIES = {"error": 1, "warning": 2, "message": 3, "suggestion": 4}


async def diagnose(ask: Callable[[str, JsonObject], Awaitable[Any]], uri: str) -> list[JsonObject]:
    """The findings in an open document, in the protocol's form."""
    findings: list[JsonObject] = []
    for request in _REQUESTS:
        answer = await ask("workspace/executeCommand", {"command": COMMAND, "arguments": [request, {"file": uri}]})
        if not answer or not isinstance(answer.get("body"), list):
            raise ToolError("language_server_failed", "TypeScript's server did not check the file. Try again.")
        findings += map(_converted, answer["body"])
    return findings


def _converted(finding: JsonObject) -> JsonObject:
    start, end = ({"line": at["line"] - 1, "character": at["offset"] - 1} for at in (finding["start"], finding["end"]))
    return {
        "range": {"start": start, "end": end},
        "severity": _SEVERITIES.get(finding["category"]),
        "message": finding["text"],
        "source": "typescript",
        "code": finding.get("code"),
    }

"""A worker's first contact: an invite code is traded for a name and a token."""

import json
import re
import socket
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit, urlunsplit

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.remote.bootstrap import ALLOW_HTTP, is_exposed, open_url
from toolrig.remote.link.handshake import INVITE_PATH, SCRIPT_PATH


def controller_url(text: str, *, allow_http: bool) -> str:
    """The controller's base URL, from that or from another of its addresses that someone may paste."""
    try:
        parts = urlsplit(text.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ToolrigError(f"`{text}` is not an http or https URL. Use the `join_url` of the invite.")
    path = parts.path.rstrip("/").removesuffix("/mcp").removesuffix(SCRIPT_PATH)
    url = urlunsplit((parts.scheme, parts.netloc, path, "", ""))
    if is_exposed(url) and not allow_http:
        raise ToolrigError(
            f"{url} is plain http: anyone on the way could read the link, and run commands here. "
            f"Use https, or pass {ALLOW_HTTP} on a network that you trust."
        )
    return url


def read_invite(url: str, code: str) -> JsonObject:
    """What the invite offers. This uses nothing up, so the worker can get ready before it enrols."""
    return _exchange(url, code, None, "workdir")


def enrol(url: str, code: str) -> tuple[str, str]:
    """The worker's name and token."""
    answer = _exchange(url, code, json.dumps({"hostname": socket.gethostname()}).encode(), "token")
    return answer["name"], answer["token"]


def _exchange(url: str, code: str, body: bytes | None, expected_key: str) -> JsonObject:
    if not re.fullmatch(r"[!-~]+", code):
        raise ToolrigError("That is not an invite code. Copy `code` from the invite.")
    try:
        with open_url(url + INVITE_PATH, code, body) as response:
            answer = _json(response.read())
    except HTTPError as error:
        with error:
            answer = _json(error.read())
        cause = answer.get("error_description") or f"It answered {error.code}. Is it a toolrig controller?"
        raise ToolrigError(f"Cannot join {url}. {cause}") from None
    except (OSError, HTTPException) as error:
        raise ToolrigError(f"Cannot reach {url}: {getattr(error, 'reason', error)}") from None
    if expected_key not in answer:
        raise ToolrigError(f"{url} does not answer like a toolrig controller. Use the `join_url` of the invite.")
    return answer


def _json(data: bytes) -> JsonObject:
    try:
        found = json.loads(data)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}

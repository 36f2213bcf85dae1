"""Keys that travel in a URL. They have no telling form, so they are known by where they stand."""

import re

from toolrig.text.secrets import MARKER

_URL = re.compile(r"""(?:https?|wss?)://[^\s"'<>`]+""", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&#;])(?P<name>[\w.%-]+)=(?P<value>[^&#;]+)")
_KEY_NAME = re.compile(
    r"(?:key|token|secret|password|passwd|pwd|auth|authorization|sig|signature|credentials?|jwt)$", re.IGNORECASE
)
# A whole path segment or value that is long and mixes letters with digits.
_OPAQUE = re.compile(r"(?<=[/=])(?=[\w+%=-]{0,40}\d[A-Za-z]+\d)[\w+%=-]{20,}+(?![^/?&#;])", re.ASCII)
# Hosted MCP servers put keys anywhere in their URLs. Elsewhere such a segment is mostly a commit or a document.
_MCP_SERVER = re.compile(r"\bmcp\b|/sse\b", re.IGNORECASE)


def keys_in_urls(text: str) -> list[str]:
    """The keys in every URL of `text`, as they are written there."""
    return [url[start:end] for url in _URL.findall(text) for start, end in _key_spans(url)]


def without_keys_in_urls(text: str) -> str:
    return _URL.sub(lambda match: _without_keys(match[0]), text)


def _without_keys(url: str) -> str:
    pieces = []
    kept_from = 0
    for start, end in _key_spans(url):
        if start >= kept_from:
            pieces += [url[kept_from:start], MARKER]
        kept_from = max(kept_from, end)
    return "".join([*pieces, url[kept_from:]])


def _key_spans(url: str) -> list[tuple[int, int]]:
    spans = [found.span("value") for found in _PARAMETER.finditer(url) if _KEY_NAME.search(found["name"])]
    if _MCP_SERVER.search(url):
        spans += [found.span() for found in _OPAQUE.finditer(url)]
    return sorted(spans)

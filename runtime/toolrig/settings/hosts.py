"""The entries of `sandbox_allow_hosts`, and which hosts they allow."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

# They have no fixed hosts: the sandbox asks the user's package tool when it starts.
REGISTRY_PRESETS = ("pypi", "npm", "go")
PRESETS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(REGISTRY_PRESETS, ()),
    "github": ("github.com", "*.github.com", "*.githubusercontent.com"),
    "gitlab": ("gitlab.com", "*.gitlab.com"),
    "bitbucket": ("bitbucket.org", "*.bitbucket.org"),
    "codeberg": ("codeberg.org",),
}

_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63}){0,20}")
_HOST_AND_PORT = re.compile(r"(?P<host>\[.+\]|[^:]+)(?::(?P<port>[0-9]{1,5}))?")
_WEB_PORTS = (80, 443)


@dataclass(frozen=True, slots=True)
class HostRule:
    """`host` is a name, an address, or `*.` and a suffix. Without a port, the rule holds for every port."""

    host: str
    port: int | None

    def matches(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if self.host.startswith("*."):
            return host.endswith(self.host[1:]) and not is_address(host)
        return host == self.host


def parse_rules(entries: Iterable[str]) -> list[HostRule]:
    """Raises `ValueError`, naming the entry that is wrong."""
    rules = []
    for entry in entries:
        for text in PRESETS.get(entry.strip().lower(), [entry.strip()]):
            try:
                rules.append(_rule(text))
            except ValueError:
                raise ValueError(
                    f"`{entry}` is not a host. Give a name, `*.suffix` or an address, with or without `:port`, "
                    f"or one of the presets {', '.join(PRESETS)}"
                ) from None
    return rules


def registry_presets(entries: Iterable[str]) -> list[str]:
    named = {entry.strip().lower() for entry in entries}
    return [preset for preset in REGISTRY_PRESETS if preset in named]


def split_authority(text: str) -> tuple[str, int | None]:
    """The host of `host:port` in its one spelling, and the port if there is one. Raises `ValueError`."""
    if is_address(text):
        return str(ip_address(text)), None
    parts = _HOST_AND_PORT.fullmatch(text)
    if parts is None:
        raise ValueError("not a host")
    port = int(parts["port"]) if parts["port"] else None
    if port is not None and not 0 < port < 65_536:
        raise ValueError("not a port")
    with suppress(ValueError):
        return str(ip_address(parts["host"].strip("[]"))), port
    name = parts["host"].removesuffix(".").encode("idna").decode().lower()
    if not _NAME.fullmatch(name):
        raise ValueError("not a host")
    return name, port


def entry_for(host: str, port: int) -> str:
    """An entry that would allow this connection."""
    if port in _WEB_PORTS:
        return host
    return authority(host, port)


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return "%" not in host


def _rule(text: str) -> HostRule:
    wildcard = "*." if text.startswith("*.") else ""
    host, port = split_authority(text.removeprefix(wildcard))
    return HostRule(wildcard + host, port)

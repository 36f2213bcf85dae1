"""Deciding where a command may connect, and recording it."""

import asyncio
import json
import os
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import httpx2

from toolrig.base.model import JsonObject
from toolrig.engines.public_web import NotPublic, Route, checked_addresses, checked_route, proxy_for
from toolrig.settings.hosts import HostRule, entry_for, is_address
from toolrig.state.audit import AuditLog

_CONNECT_TIMEOUT_S = 30
_MOST_RECORDED = 200


class Blocked(Exception):
    """Its text is for the program that was refused."""


@dataclass(slots=True)
class Visitor:
    """One command, job or terminal, as the proxy knows it."""

    # The keys that its audit entries share.
    audited_as: JsonObject
    # Returns None if a person allows the host, and else why not.
    ask: Callable[[str, int], str | None] = lambda host, port: ""
    # The file that gets a line for each blocked host.
    blocked_file: str | None = None
    recorded: set[tuple[str, int, bool]] = field(default_factory=set)


class Gate:
    def __init__(self, rules: Sequence[HostRule], audit: AuditLog) -> None:
        self._rules = rules
        self._audit = audit

    def route(self, visitor: Visitor, scheme: str, host: str, port: int) -> Route:
        """Raises `Blocked`, or `OSError` if the host is allowed but there is no way to it."""
        # A name is not even looked up until it is allowed, as the lookup would carry it out.
        if not self._is_listed(host, port) and (reason := visitor.ask(host, port)) is not None:
            raise self._block(visitor, host, port, reason)
        try:
            route = asyncio.run(self._checked(scheme, host, port))
        except NotPublic:
            reason = f"{host} leads to a private address, which must itself be listed."
            raise self._block(visitor, host, port, reason) from None
        except (OSError, httpx2.ProxyError) as error:
            self.record(visitor, host, port, allowed=True)
            raise OSError(str(error)) from error
        self.record(visitor, host, port, allowed=True)
        return route

    def record(self, visitor: Visitor, host: str, port: int, *, allowed: bool, reason: str = "") -> None:
        """Once for each visitor and host. A flood of refusals is cut short, or it would push older entries out."""
        if (host, port, allowed) in visitor.recorded or (not allowed and len(visitor.recorded) >= _MOST_RECORDED):
            return
        visitor.recorded.add((host, port, allowed))
        message = f"{'Allowed' if allowed else 'Blocked'} {entry_for(host, port)}. {reason}".strip()
        outcome = {"ok": True} if allowed else {"ok": False, "code": "blocked"}
        self.audit(visitor, "sandbox_host", host=host, port=port, message=message, **outcome)
        if visitor.blocked_file and not allowed:
            with suppress(OSError), open(visitor.blocked_file, "a", encoding="ascii") as file:
                file.write(json.dumps({"host": entry_for(host, port), "reason": reason}) + "\n")

    def audit(self, visitor: Visitor, event: str, **details: object) -> None:
        entry = {"id": "e_" + os.urandom(8).hex(), "ts": round(time.time(), 3), "event": event}
        self._audit.append({**entry, **visitor.audited_as, **details})

    async def _checked(self, scheme: str, host: str, port: int) -> Route:
        proxy = proxy_for(scheme, host, port)
        try:
            return await checked_route(host, proxy, [host] if is_address(host) else [])
        except NotPublic:
            addresses = []
            with suppress(OSError):
                addresses = await checked_addresses(host, [host])
            listed = [address for address in addresses if self._is_listed(str(address), port)]
            if not listed:
                raise
            return Route(proxy, listed)

    def _is_listed(self, host: str, port: int) -> bool:
        return any(rule.matches(host, port) for rule in self._rules)

    def _block(self, visitor: Visitor, host: str, port: int, reason: str) -> Blocked:
        self.record(visitor, host, port, allowed=False, reason=reason)
        entry = entry_for(host, port)
        return Blocked(f"toolrig's sandbox blocked {entry}. {reason or 'It is not in `sandbox_allow_hosts`.'}")


def connect(route: Route, port: int) -> socket.socket:
    """A connection to the route's proxy, or else to the first of its addresses that answers."""
    places = [(str(address), port) for address in route.addresses]
    if route.proxy:
        if route.proxy.url.scheme != "http":
            raise OSError(f"it can chain only to an http:// proxy, and the user's is {route.proxy.url.scheme}://")
        places = [(route.proxy.url.host, route.proxy.url.port or 80)]
    *others, last = places
    for place in others:
        with suppress(OSError):
            return _connect(place)
    return _connect(last)


def _connect(place: tuple[str, int]) -> socket.socket:
    connection = socket.create_connection(place, _CONNECT_TIMEOUT_S)
    connection.settimeout(None)
    return connection

"""HTTP to public addresses only, for URLs that somebody else chose.

Each request's host is resolved once, every answer is checked, and the connection goes to a checked address, so a
name cannot point somewhere else in between.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, TypeAlias

import httpx2

from toolrig.base.errors import ToolrigError

Address: TypeAlias = IPv4Address | IPv6Address
Resolver: TypeAlias = Callable[[str], Awaitable[Sequence[str]]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# What `is_global` lets through, in some or all versions of Python. The single address is Azure's host agent.
_ALSO_PRIVATE = tuple(
    map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20"])
)


class NotPublic(ToolrigError):
    """The URL leads to this machine or a private network."""


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _ALSO_PRIVATE)


async def system_resolver(host: str) -> Sequence[str]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


async def checked_addresses(
    host: str, allowed_hosts: Iterable[str] = (), resolve: Resolver = system_resolver
) -> list[Address]:
    """Where to connect. Raises `NotPublic` if any answer is private, and `OSError` if there is none."""
    literal = _literal(host)
    addresses = [literal] if literal else [ip_address(text) for text in dict.fromkeys(await resolve(host))]
    if not addresses:
        raise socket.gaierror(socket.EAI_NONAME, "No address")
    if _plain(host) not in map(_plain, allowed_hosts) and not all(map(is_public, addresses)):
        raise NotPublic(f"{host} is not a public address.")
    return addresses


def public_client(
    allowed_hosts: Iterable[str] = (), *, resolve: Resolver = system_resolver, **options: Any
) -> httpx2.AsyncClient:
    """A client whose every request, redirected ones too, raises `NotPublic` or goes to a checked address.

    `allowed_hosts` are exact names or addresses that need not be public. Proxy variables are ignored, because a
    proxy would resolve the name again. Other failures are httpx2's; a name without an address is a `ConnectError`.
    """
    return httpx2.AsyncClient(transport=_PinningTransport(tuple(allowed_hosts), resolve), trust_env=False, **options)


class _PinningTransport(httpx2.AsyncBaseTransport):
    def __init__(self, allowed_hosts: Sequence[str], resolve: Resolver) -> None:
        self._allowed_hosts = allowed_hosts
        self._resolve = resolve
        # A kept connection would serve another name on the same address without a new certificate check.
        self._network = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_keepalive_connections=0))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.url.scheme not in ("http", "https") or not request.url.raw_host:
            raise httpx2.UnsupportedProtocol("The URL must start with http:// or https:// and a host.", request=request)
        host = request.url.raw_host.decode("ascii")
        try:
            *others, last = await checked_addresses(host, self._allowed_hosts, self._resolve)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(f"Cannot find the address of {host}: {error}", request=request) from error
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await self._send(request, host, address)
        return await self._send(request, host, last)

    async def aclose(self) -> None:
        await self._network.aclose()

    async def _send(self, request: httpx2.Request, host: str, address: Address) -> httpx2.Response:
        # The Host header and the certificate check keep the name.
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=str(address)),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host.rstrip(".")},
        )
        return await self._network.handle_async_request(pinned)


def _literal(host: str) -> Address | None:
    """The address, in any spelling that the system would take: `2130706433`, `0x7f.1` and `0177.0.0.1` too."""
    with suppress(ValueError):
        return ip_address(_plain(host))
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(_plain(host)))
    return None


def _plain(host: str) -> str:
    return host.strip("[]").rstrip(".").lower()

"""HTTP to public addresses only, for URLs that somebody else chose.

Each request's host is resolved once, every answer is checked, and the connection goes to a checked address, so a
name cannot point somewhere else in between. The user's proxy is given the name, after the same check.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, TypeAlias
from urllib.request import getproxies, proxy_bypass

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
# Endings that are reserved for private networks, or in common use there.
_PRIVATE_DOMAINS = (".localhost", ".localdomain", ".local", ".internal", ".intranet", ".lan", ".corp", ".home", ".arpa")


class NotPublic(ToolrigError):
    """The URL leads to this machine or a private network."""


@dataclass(frozen=True, slots=True)
class Route:
    """How to reach a checked host: by name through `proxy`, or else directly at one of `addresses`."""

    proxy: httpx2.Proxy | None
    addresses: Sequence[Address] = ()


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


def proxy_for(scheme: str, host: str, port: int | None = None) -> httpx2.Proxy | None:
    """The proxy that the user's variables, such as HTTPS_PROXY and NO_PROXY, choose.

    Raises `httpx2.ProxyError` if the variable is not a proxy's URL.
    """
    proxies = getproxies()
    kind = scheme if scheme in proxies else "all"
    url = proxies.get(kind)
    if not url or _is_in_a_network(host, proxies.get("no", "")) or proxy_bypass(f"{host}:{port}" if port else host):
        return None
    try:
        return httpx2.Proxy(url if "://" in url else f"http://{url}")
    except (ValueError, httpx2.InvalidURL):
        # The library's own error quotes the value, which may hold a password.
        raise httpx2.ProxyError(f"{kind.upper()}_PROXY is not an http, https or socks5 URL.") from None


def transport_to(url: httpx2.URL) -> httpx2.AsyncHTTPTransport:
    """For a URL that the owner chose: unchecked, and through the proxy that `proxy_for` gives."""
    return httpx2.AsyncHTTPTransport(proxy=proxy_for(url.scheme, url.host, url.port))


async def checked_route(
    host: str, proxy: httpx2.Proxy | None, allowed_hosts: Sequence[str] = (), resolve: Resolver = system_resolver
) -> Route:
    """`checked_addresses`, for a caller that honours `proxy_for`. It raises the same errors.

    On many networks only the proxy can look up outside names. So a name without an address here is left to the proxy,
    unless its form shows that it is private.
    """
    if proxy is None:
        return Route(None, await checked_addresses(host, allowed_hosts, resolve))
    try:
        await checked_addresses(host, allowed_hosts, resolve)
    except OSError:
        name = _plain(host)
        looks_private = "." not in name or name.endswith(_PRIVATE_DOMAINS)
        if looks_private and name not in map(_plain, allowed_hosts):
            raise NotPublic(f"{host} is not a public name.") from None
    return Route(proxy)


def public_client(
    allowed_hosts: Iterable[str] = (), *, resolve: Resolver = system_resolver, use_proxy: bool = False, **options: Any
) -> httpx2.AsyncClient:
    """A client whose every request, redirected ones too, raises `NotPublic` or takes a checked route.

    `allowed_hosts` are exact names or addresses that need not be public. `use_proxy` honours the user's proxy, which
    looks the name up again. Other failures are httpx2's; a name without an address is a `ConnectError`.
    """
    transport = _CheckingTransport(tuple(allowed_hosts), resolve, use_proxy)
    return httpx2.AsyncClient(transport=transport, trust_env=False, **options)


class _CheckingTransport(httpx2.AsyncBaseTransport):
    def __init__(self, allowed_hosts: Sequence[str], resolve: Resolver, use_proxy: bool) -> None:
        self._allowed_hosts = allowed_hosts
        self._resolve = resolve
        self._use_proxy = use_proxy
        # A kept connection would serve another name on the same address without a new certificate check.
        self._network = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_keepalive_connections=0))
        self._proxied: dict[str, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.url.scheme not in ("http", "https") or not request.url.raw_host:
            raise httpx2.UnsupportedProtocol("The URL must start with http:// or https:// and a host.", request=request)
        host = request.url.raw_host.decode("ascii")
        proxy = proxy_for(request.url.scheme, host, request.url.port) if self._use_proxy else None
        try:
            route = await checked_route(host, proxy, self._allowed_hosts, self._resolve)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(f"Cannot find the address of {host}: {error}", request=request) from error
        if route.proxy:
            return await self._send_through(route.proxy, request)
        *others, last = route.addresses
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await self._send(request, host, address)
        return await self._send(request, host, last)

    async def aclose(self) -> None:
        for transport in (self._network, *self._proxied.values()):
            await transport.aclose()

    async def _send_through(self, proxy: httpx2.Proxy, request: httpx2.Request) -> httpx2.Response:
        scheme = request.url.scheme
        if scheme not in self._proxied:
            self._proxied[scheme] = httpx2.AsyncHTTPTransport(proxy=proxy)
        try:
            return await self._proxied[scheme].handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            message = f"No connection through the proxy at {proxy.url.netloc.decode()}: {error}"
            raise httpx2.ProxyError(message, request=request) from error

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


def _is_in_a_network(host: str, no_proxy: str) -> bool:
    """urllib reads the names in NO_PROXY, but not networks such as `10.0.0.0/8`."""
    address = _literal(host)
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if address and address in ip_network(entry.strip(), strict=False):
                return True
    return False


def _literal(host: str) -> Address | None:
    """The address, in any spelling that the system would take: `2130706433`, `0x7f.1` and `0177.0.0.1` too."""
    with suppress(ValueError):
        return ip_address(_plain(host))
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(_plain(host)))
    return None


def _plain(host: str) -> str:
    return host.strip("[]").rstrip(".").lower()

"""The guard as a pure function with a fake resolver, and end to end against a site of our own on loopback."""

import asyncio
from ipaddress import ip_address

import httpx2
import pytest

from toolrig.engines.public_web import NotPublic, checked_addresses, public_client


def check(host, answers=None, allowed=()):
    """Opens no socket."""

    async def resolve(name):
        assert answers is not None, f"{name} is an address, and needs no look-up"
        return answers

    return asyncio.run(checked_addresses(host, allowed, resolve))


def get(url, allowed=(), lookups=None):
    async def resolve(name):
        if lookups is not None:
            lookups.append(name)
        return [] if name == "nowhere.test" else ["127.0.0.1"]

    async def fetch():
        async with public_client(allowed, resolve=resolve, follow_redirects=True, timeout=60) as client:
            return await client.get(url)

    return asyncio.run(fetch())


PRIVATE = """
    127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0x7F000001 127.0.0.1. 0 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1
    169.254.7.7 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 [::1] ::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1
    fe80::1 fe80::1%lo fc00::1 fec0::1 ff0e::1 2001:db8::1
"""


@pytest.mark.parametrize("host", PRIVATE.split())
def test_private_addresses_are_refused_in_every_spelling(host):
    with pytest.raises(NotPublic):
        check(host)


@pytest.mark.parametrize("host", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"])
def test_public_addresses_pass(host):
    assert check(host) == check("site.test", [host]) == [ip_address(host)]


def test_one_private_answer_spoils_a_name():
    with pytest.raises(NotPublic, match=r"site\.test"):
        check("site.test", ["93.184.216.34", "10.0.0.1"])


def test_only_the_exact_allowed_name_passes():
    assert check("Site.Test.", ["10.0.0.1"], ["site.test"]) == [ip_address("10.0.0.1")]
    for host in ("evil.site.test", "site.test.evil.test"):
        with pytest.raises(NotPublic):
            check(host, ["10.0.0.1"], ["site.test"])


def test_the_request_goes_to_the_one_answer_and_keeps_its_name(tls_site):
    tls_site.pages["/a?b=1"] = (200, {}, b"hello")
    url, lookups = f"https://site.test:{tls_site.server_port}/a?b=1", []
    response = get(url, ["site.test"], lookups)
    assert (response.text, str(response.url), lookups) == ("hello", url, ["site.test"])
    assert tls_site.seen == [(f"site.test:{tls_site.server_port}", "/a?b=1")]


def test_the_certificate_is_checked_against_each_hops_name(tls_site):
    tls_site.pages["/"] = (302, {"Location": f"https://other.test:{tls_site.server_port}/next"}, b"")
    with pytest.raises(httpx2.ConnectError, match="certificate"):
        get(f"https://site.test:{tls_site.server_port}/", ["site.test", "other.test"])


def test_a_redirect_is_checked_too(tls_site):
    tls_site.pages["/"] = (302, {"Location": f"https://localhost:{tls_site.server_port}/next"}, b"")
    with pytest.raises(NotPublic, match="localhost"):
        get(f"https://site.test:{tls_site.server_port}/", ["site.test"])
    assert [path for _, path in tls_site.seen] == ["/"]


def test_other_failures_name_their_cause():
    with pytest.raises(httpx2.ConnectError, match=r"address of nowhere\.test"):
        get("http://nowhere.test/")
    with pytest.raises(httpx2.UnsupportedProtocol):
        get("ftp://site.test/")

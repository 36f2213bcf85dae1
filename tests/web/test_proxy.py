"""web_fetch behind a proxy. The proxy is a site on loopback that answers for every host, and passes nothing on."""

import pytest

from toolrig.engines import public_web


@pytest.fixture
def proxy(web_site, monkeypatch):
    """No name has an address here but `wiki.example.test`, as on a network where only the proxy looks names up."""
    check = public_web.checked_addresses

    async def resolve(host):
        return ["127.0.0.1"] if host == "wiki.example.test" else []

    monkeypatch.setattr(public_web, "checked_addresses", lambda host, allowed, _: check(host, allowed, resolve))
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.delenv("TOOLRIG_WEB_ALLOW_HOSTS")
    monkeypatch.setenv("HTTP_PROXY", web_site["url"].replace("http://", "me:pass@"))
    web_site.put("http://tea.example.test/", b"Through the proxy.", "text/plain")
    return web_site


def test_a_page_is_fetched_by_name_with_the_proxys_password(proxy, rig):
    assert "Through the proxy." in str(rig.data("web_fetch", url="http://tea.example.test/"))
    [(_, headers, _)] = proxy.requests
    assert headers["Proxy-Authorization"] == "Basic bWU6cGFzcw=="


@pytest.mark.parametrize("host", ["127.0.0.1", "wiki.example.test", "wiki", "wiki.internal"])
def test_a_private_host_is_refused_directly_and_after_a_redirect(proxy, rig, host):
    target = f"http://{host}:{proxy['url'].rpartition(':')[2]}/hello"
    proxy.put("http://tea.example.test/away", status=302, Location=target)
    rig.fails("not_public", "web_fetch", url=target)
    rig.fails("not_public", "web_fetch", url="http://tea.example.test/away")
    assert [path for path, _, _ in proxy.requests] == ["http://tea.example.test/away"]


@pytest.mark.parametrize("no_proxy", ["other.test, 127.0.0.1", "127.0.0.0/8", "*"])
def test_no_proxy_goes_direct(proxy, make_rig, monkeypatch, no_proxy):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    make_rig(web_allow_hosts=["127.0.0.1"]).data("web_fetch", url=proxy["url"] + "/hello")
    assert [path for path, _, _ in proxy.requests] == ["/hello"]


def test_a_proxy_that_refuses_a_tunnel_or_is_mistyped_is_named(proxy, rig, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy["url"].replace("://", "://me:sesame@"))
    message = rig.fails("request_failed", "web_fetch", url="https://tea.example.test/").message
    assert "proxy at 127.0.0.1" in message and "501" in message and "sesame" not in message
    monkeypatch.setenv("HTTPS_PROXY", "htp://me:sesame@127.0.0.1")
    message = rig.fails("request_failed", "web_fetch", url="https://tea.example.test/").message
    assert "HTTPS_PROXY" in message and "sesame" not in message


def test_a_search_goes_through_the_proxy_or_names_a_mistyped_one(proxy, make_rig, monkeypatch):
    proxy.put("http://search.example.test/", status=303)
    rig = make_rig(web_duckduckgo_url="http://search.example.test/")
    assert rig.data("web_search", query="tea")["results"] == []
    monkeypatch.setenv("HTTP_PROXY", "htp://127.0.0.1")
    assert "HTTP_PROXY" in rig.fails("request_failed", "web_search", query="tea").message

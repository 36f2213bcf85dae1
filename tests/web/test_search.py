import json
from urllib.parse import parse_qs

import pytest


def test_duckduckgo_results_without_advertisements(web_site, rig):
    assert rig.data("web_search", query="tea & rice=é")["results"] == [
        {"title": "Tea & more", "url": "https://tea.example.test/a?b=1", "snippet": "All about tea."},
        {"title": "Rice", "url": "https://rice.example.test/", "snippet": ""},
    ]
    assert parse_qs(web_site.requests[0][2].decode()) == {"q": ["tea & rice=é"]}


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (200, b'<div class="result result--no-result"><span class="no-results">None</span></div>', None),
        (202, b"", "rate_limited"),
        (200, b'<div class="anomaly-modal__title">Are you a bot?</div>', "rate_limited"),
        (200, b"<h1>Log in to the Wi-Fi</h1>", "request_failed"),
        (500, b"", "request_failed"),
    ],
)
def test_only_a_page_that_says_so_has_no_results(web_site, rig, status, body, code):
    web_site.put("/duckduckgo", body, status=status)
    assert rig.call("web_search", query="tea").code == code


def test_tavily_is_used_when_its_key_is_set(web_site, rig, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-test")
    row = {"title": "Tea", "url": "https://tea.example.test/", "content": "Leaves.", "score": 0.9}
    web_site.put("/tavily", json.dumps({"results": [row]}).encode(), "application/json")
    found = rig.data("web_search", query="tea", count=99)
    assert (found["provider"], found["results"][0]["snippet"]) == ("tavily", "Leaves.")
    [(_, headers, body)] = web_site.requests
    assert (headers["Authorization"], json.loads(body)) == ("Bearer tvly-test", {"query": "tea", "max_results": 20})


@pytest.mark.parametrize(
    ("status", "code"), [(429, "rate_limited"), (432, "rate_limited"), (401, "request_failed"), (200, "request_failed")]
)
def test_tavilys_failures_are_errors(web_site, rig, monkeypatch, status, code):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-test")
    web_site.put("/tavily", b'{"detail": {"error": "No."}}', "application/json", status)
    rig.fails(code, "web_search", query="tea")


def test_duckduckgos_303_means_no_results(web_site, rig):
    web_site.put("/duckduckgo", status=303, Location="/elsewhere")
    assert rig.call("web_search", query="tea").message == "No results."
    assert len(web_site.requests) == 1


def test_a_bang_is_searched_for_and_a_long_query_is_refused(web_site, rig):
    rig.data("web_search", query="css !important wow! a ! b")
    assert parse_qs(web_site.requests[0][2].decode()) == {"q": ["css '!important' wow! a ! b"]}
    rig.data("web_search", query="a" * 499)
    assert "499" in rig.fails("invalid_argument", "web_search", query="a" * 500).message

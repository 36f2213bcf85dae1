"""The real documentation, built in every language and read in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from toolrig.cli import main
from toolrig_codegen.project import Project
from toolrig_codegen.site import build_site

PATIENCE = {"timeout": 60_000}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Served from a subfolder, as GitHub Pages does."""
    folder = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}/toolrig/"
        languages = build_site(Project.find(Path(__file__).parent), folder / "toolrig", url, main)
        assert languages == ["en", "ar", "es", "id", "ja", "zh"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield url
        server.shutdown()


def direction(locator):
    return locator.first.evaluate("element => getComputedStyle(element).direction")


def test_the_switcher_keeps_the_page_and_arabic_runs_right_to_left(site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(site + "reference/files/", wait_until="networkidle")
    page.locator(".md-select button").hover()
    page.locator(".md-select__link[hreflang=ar]").click()
    page.wait_for_url(site + "ar/reference/files/")
    expect(page.locator("article h1")).to_contain_text("الملفات", **PATIENCE)
    assert direction(page.locator("article p")) == "rtl"
    assert direction(page.locator("article td code")) == direction(page.locator("article pre code")) == "ltr"
    assert "string | null" in page.locator("article td code").all_inner_texts()
    page.locator(".md-select button").hover()
    page.locator(".md-select__link[hreflang=en]").click()
    page.wait_for_url(site + "reference/files/")
    assert [url for url in requested if url.startswith("http") and not url.startswith(site)] == []


def test_an_untranslated_page_falls_back_to_english_and_says_so(site, page):
    page.goto(site + "ar/architecture/")
    expect(page.locator("article .admonition")).to_be_visible(**PATIENCE)
    expect(page.locator("article h1").last).to_contain_text("Architecture", **PATIENCE)
    assert direction(page.locator("article [lang=en] p")) == "ltr"


def test_search_finds_a_tool(site, page):
    page.goto(site + "es/", wait_until="networkidle")
    page.locator(".md-search button").click()
    page.keyboard.type("remote_transfer")
    expect(page.locator("a[href*='reference/remote/'][href*='#remote_transfer']").first).to_be_visible(**PATIENCE)


def test_the_settings_and_the_command_line_have_references(site, page):
    for path, text in (("reference/cli/", "toolrig worker join"), ("reference/settings/", "web_allow_hosts")):
        page.goto(site + path)
        expect(page.locator("article")).to_contain_text(text, **PATIENCE)

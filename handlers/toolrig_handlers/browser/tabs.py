"""One page of a session, and what has lately happened on it."""

import asyncio
from contextlib import suppress
from typing import Self
from urllib.parse import urldefrag

from playwright.async_api import Error, Frame, Locator, Page, Response

from toolrig import ToolError
from toolrig_generated.models.browser import BrowserPage, BrowserProblem, BrowserResponse
from toolrig_handlers.browser.history import History
from toolrig_handlers.browser.page_scripts import REF_ENGINE
from toolrig_handlers.browser.passwords import Passwords

LONGEST_URL = 2_000
LONGEST_NOTE = 300
_TITLE_PATIENCE_S = 4
_MOST_RESPONSES = 30
_TELLING_RESOURCES = ("document", "xhr", "fetch")


def page_crashed() -> ToolError:
    return ToolError("browser_crashed", "The page crashed. Use the actions close_page and new_page.")


class Tab:
    def __init__(self, tab_id: str, page: Page, passwords: Passwords) -> None:
        self.id = tab_id
        self.page = page
        self._crashed = False
        self.refs: dict[str, Frame] = {}
        self._passwords = passwords
        self._title = ""
        self.history = History(tab_id, page, passwords)
        # Each with the URL of the page that it was for.
        self._responses: dict[Response, str] = {}
        self._uses_cache = True
        page.on("response", self._on_response)
        page.on("crash", self._on_crash)

    @property
    def url(self) -> str:
        return self._passwords.hide(self.page.url, LONGEST_URL)

    def alive(self) -> Self:
        if self._crashed:
            raise page_crashed()
        return self

    async def describe(self) -> BrowserPage:
        """A page that is busy or dead keeps its last known title."""
        with suppress(Error, TimeoutError):
            self._title = await asyncio.wait_for(self.page.title(), _TITLE_PATIENCE_S)
        return BrowserPage(page_id=self.id, title=self._passwords.hide(self._title, LONGEST_NOTE), url=self.url)

    async def by_ref(self, ref: str) -> Locator:
        frame = self.refs.get(ref)
        if frame and not frame.is_detached():
            locator = frame.locator(f"{REF_ENGINE}={ref}")
            if await locator.count():
                return locator
        raise ToolError("stale_ref", f"{ref} is not on page {self.id} as it is now. Take a new snapshot.")

    async def stop_caching(self) -> None:
        """A plain reload takes scripts and styles from the cache, and so would hide a change to them."""
        if self._uses_cache:
            devtools = await self.page.context.new_cdp_session(self.page)
            await devtools.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
            await devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
            self._uses_cache = False

    def problems(self) -> list[BrowserProblem]:
        """Passwords are hidden on the way out, as one may become known only after the page has repeated it."""

        def hidden(text: str | None) -> str | None:
            return text and self._passwords.hide(text, LONGEST_NOTE)

        return [
            problem.model_copy(update={"message": hidden(problem.message), "url": hidden(problem.url)})
            for problem in self.history.problems
        ]

    def responses(self) -> list[BrowserResponse]:
        return [
            BrowserResponse(
                page_id=self.id,
                method=response.request.method,
                status=response.status,
                url=self._passwords.hide(response.url, LONGEST_NOTE),
            )
            for response in self._responses
        ]

    def announced_size(self) -> str | None:
        """The Content-Length of what the page shows."""
        own = (response for response in reversed(self._responses) if response.url == self.page.url)
        return next((length for response in own if (length := response.headers.get("content-length"))), None)

    def note_failed_download(self, url: str, cause: str) -> None:
        self.history.problems.append(BrowserProblem(page_id=self.id, kind="download", url=url, message=cause))

    def _on_response(self, response: Response) -> None:
        request = response.request
        owner = urldefrag(self.page.url).url
        if request.is_navigation_request() and request.frame is self.page.main_frame:
            owner = urldefrag(response.url).url
            for earlier in list(self._responses):
                # What earlier pages merely loaded would be repeated in every snapshot from now on.
                is_plain = earlier.ok and earlier.request.method == "GET"
                # And what failed in an earlier load of this page may have been mended since.
                is_outdated = self._responses[earlier] == owner and request.redirected_from is None
                if is_plain or is_outdated:
                    del self._responses[earlier]
        if response.status >= 400 or request.resource_type in _TELLING_RESOURCES:
            self._responses[response] = owner
        if len(self._responses) > _MOST_RESPONSES:
            del self._responses[next(iter(self._responses))]

    def _on_crash(self, page: Page) -> None:
        self._crashed = True

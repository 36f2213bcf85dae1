"""One running browser and its pages."""

import asyncio
import itertools
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from playwright.async_api import BrowserContext, Dialog, Error, Page, Response, Route, WebError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from toolrig import Runtime, ToolError
from toolrig.text.advice import sentences
from toolrig_generated.models.browser import BrowserInfo, BrowserPage, LoadState
from toolrig_handlers.browser import jail
from toolrig_handlers.browser.interruptions import Interruptions
from toolrig_handlers.browser.launching import Launched
from toolrig_handlers.browser.passwords import Passwords
from toolrig_handlers.browser.tabs import Tab, page_crashed

# Playwright's own time-outs explain themselves, so they get the first word. Ours ends the calls that have none.
_GRACE_S = 2
_OBSTACLES = re.compile(r"element is not \w+|intercepts pointer events|element is outside|did not find some options")
_BAD_CERTIFICATE = re.compile(r"ERR_CERT_|SEC_ERROR_|SELF_SIGNED_CERT|SSL_ERROR_BAD_CERT")


class Session:
    def __init__(self, runtime: Runtime, session_id: str, launched: Launched) -> None:
        self.id = session_id
        self.runtime = runtime
        self.launched = launched
        self.created_at = self.last_used_at = runtime.clock()
        self.passwords = Passwords()
        self.interruptions = Interruptions(runtime, self.passwords)
        self.tabs: dict[str, Tab] = {}
        self.current: Tab | None = None
        # Refs are numbered through the whole session, so an old one never names another element.
        self.next_ref = 1
        self.save_state_to: str | None = None
        self.turn = asyncio.Lock()
        self._disconnected = False
        self._guards_files = False
        self._numbers = itertools.count(1)
        self.context.on("page", self._on_page)
        self.context.on("dialog", self._on_dialog)
        self.context.on("weberror", self._on_exception)
        self.context.on("close", self._on_close)
        for page in self.context.pages:
            self.tab_of(page)

    @property
    def context(self) -> BrowserContext:
        return self.launched.context

    @property
    def crashed(self) -> bool:
        return self._disconnected or not self.launched.is_running()

    def tab(self, page_id: str | None) -> Tab:
        tab = self.current if page_id is None else self.tabs.get(page_id)
        if tab is None:
            missing = "No page is open" if page_id is None else f"There is no page `{page_id[:100]}`"
            advice = f"The pages are {', '.join(self.tabs)}." if self.tabs else "Open one with the action new_page."
            raise ToolError("not_found", f"{missing}. {advice}")
        return tab

    def tab_of(self, page: Page) -> Tab:
        if known := next((tab for tab in self.tabs.values() if tab.page is page), None):
            return known
        tab = Tab(f"p{next(self._numbers)}", page, self.passwords)
        self.tabs[tab.id] = tab
        self.current = self.current or tab
        page.on("download", partial(self.interruptions.on_download, tab))
        page.on("close", lambda _: self._forget(tab))
        return tab

    async def new_tab(self) -> Tab:
        self.current = self.tab_of(await self.context.new_page())
        return self.current

    async def navigate(self, tab: Tab, url: str, wait_until: LoadState, timeout_ms: int) -> Response | None:
        if jail.check_url(self.runtime.workspace, url) and not self._guards_files:
            # Only a local page can load local files. Routing turns the HTTP cache off, so it waits for the first.
            await self.context.route(re.compile("^file:"), self._guard_file)
            self._guards_files = True
        self.interruptions.download_began.clear()
        try:
            return await tab.page.goto(url, wait_until=wait_until, timeout=timeout_ms)
        except Error as error:
            if "Download is starting" not in error.message:
                raise
            await self.interruptions.download_began.wait()
            return None

    async def pages(self) -> list[BrowserPage]:
        return list(await asyncio.gather(*(tab.describe() for tab in self.tabs.values())))

    async def describe(self) -> BrowserInfo:
        return BrowserInfo(
            session_id=self.id,
            browser=self.launched.engine,
            profile_id=self.launched.profile.name if self.launched.profile else None,
            current_page_id=self.current.id if self.current else None,
            pages=[] if self.crashed else await self.pages(),
            created_at=self.created_at,
            last_used_at=self.last_used_at,
            crashed=self.crashed or None,
        )

    @asynccontextmanager
    async def attempt(self, timeout_ms: int) -> AsyncIterator[None]:
        """Bound some work in the browser, and turn its failure into an error that holds no password."""
        try:
            async with asyncio.timeout(timeout_ms / 1000 + _GRACE_S):
                yield
        except ToolError:
            raise
        except Exception as error:
            # When its driver dies, Playwright raises a bare Exception.
            if self.crashed or "Connection closed" in str(error):
                self._disconnected = True
                raise self.crash_error() from None
            if isinstance(error, TimeoutError | PlaywrightTimeout):
                raise ToolError("timeout", f"Not done within {timeout_ms} ms{_obstacle(error)}.") from None
            if isinstance(error, Error):
                raise self._refusal(error) from None
            raise

    def crash_error(self) -> ToolError:
        return ToolError(
            "browser_crashed", f"The browser of session {self.id} crashed or was quit. Start a new session."
        )

    def _refusal(self, error: Error) -> ToolError:
        # The lines after the first are a call log, which quotes typed text.
        cause = re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.partition("\n")[0])
        if re.search(r"(Page|Target) crashed", cause):
            return page_crashed()
        return ToolError(
            "browser_failed", sentences(f"{self.passwords.hide(cause, 500).rstrip('.')}.", certificate_advice(cause))
        )

    async def _guard_file(self, route: Route) -> None:
        with suppress(Error):
            try:
                jail.check_url(self.runtime.workspace, route.request.url)
            except ToolError as error:
                await route.abort("failed" if error.code == "not_found" else "accessdenied")
            else:
                await route.continue_()

    def _forget(self, tab: Tab) -> None:
        self.tabs.pop(tab.id, None)
        if self.current is tab:
            self.current = next(reversed(self.tabs.values()), None)

    def _on_page(self, page: Page) -> None:
        self.tab_of(page)

    async def _on_dialog(self, dialog: Dialog) -> None:
        await self.interruptions.on_dialog(self.tab_of(dialog.page).id if dialog.page else "", dialog)

    def _on_exception(self, thrown: WebError) -> None:
        if thrown.page and not thrown.page.is_closed():
            self.tab_of(thrown.page).history.on_exception(thrown)

    def _on_close(self, context: BrowserContext) -> None:
        self._disconnected = True


def certificate_advice(failure: str) -> str:
    """Empty for a failure that has another cause."""
    if not _BAD_CERTIFICATE.search(failure):
        return ""
    return "To accept a development server's certificate, start a session with ignore_https_errors=true."


def _obstacle(error: Exception) -> str:
    log = str(error)
    if found := _OBSTACLES.findall(log):
        return ": " + str(found[-1]).replace("intercepts pointer events", "another element covers it")
    if "waiting for locator" in log and "locator resolved to" not in log:
        return ": nothing matches the target"
    return "" if log else ": the page does not answer"

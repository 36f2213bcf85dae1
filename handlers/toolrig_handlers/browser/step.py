"""One action on its way, and how it finds its target."""

import re
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error, Locator, Page

from toolrig import ToolError
from toolrig_generated.models.browser import BrowserAction, BrowserActionResult
from toolrig_handlers.browser.page_scripts import password_in_field
from toolrig_handlers.browser.session import Session
from toolrig_handlers.browser.snapshots import visible_frames
from toolrig_handlers.browser.tabs import Tab

_REF = re.compile(r"e\d+")


@dataclass(frozen=True)
class Step:
    session: Session
    action: BrowserAction
    timeout_ms: int
    result: BrowserActionResult
    # The action before this one may have opened a page that has not shown itself yet.
    popup_may_follow: bool

    @property
    def tab(self) -> Tab:
        return self.session.tab(None).alive()

    @property
    def page(self) -> Page:
        return self.tab.page

    @property
    def text(self) -> str:
        if isinstance(self.action.value, list):
            raise ToolError("invalid_argument", "`value` must be a string here.")
        return self.action.value or ""

    async def target(self) -> Locator:
        return await self.find(self.action.target or ":focus")

    async def find(self, target: str) -> Locator:
        if _REF.fullmatch(target):
            return await self.tab.by_ref(target)
        main = self.page.locator(target)
        if not await main.count():
            for frame in (await visible_frames(self.tab))[1:]:
                with suppress(Error):
                    if await frame.locator(target).count():
                        return frame.locator(target).first
        return main.first

    async def field(self, typing: str = "", *, appends: bool = False) -> Locator:
        """The target, with the password that it is about to hold noted before the page can repeat it."""
        target = await self.target()
        held = await target.evaluate(password_in_field())
        if held is not None:
            self.session.passwords.remember(typing)
            if appends:
                self.session.passwords.remember(held + typing)
        return target

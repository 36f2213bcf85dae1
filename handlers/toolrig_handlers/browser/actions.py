"""The steps of browser_act: one small function each."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout
from pydantic_core import to_json

from toolrig import ToolError
from toolrig_handlers.browser import jail
from toolrig_handlers.browser.snapshots import visible_frames
from toolrig_handlers.browser.step import Step
from toolrig_handlers.browser.tabs import LONGEST_NOTE

_POLL_S = 0.05
_LONGEST_VALUE = 10_000
DEFAULT_WAIT_MS = 1_000
_POPUP_PATIENCE_MS = 10_000


async def _navigate(step: Step) -> None:
    tab = step.session.current or await step.session.new_tab()
    wait_until = step.action.wait_until or "domcontentloaded"
    response = await step.session.navigate(tab, step.action.url or "", wait_until, step.timeout_ms)
    step.result.status = response.status if response else None
    step.result.url = tab.url


async def _new_page(step: Step) -> None:
    if step.action.url:
        jail.check_url(step.session.runtime.workspace, step.action.url)
    tab = await step.session.new_tab()
    step.result.page_id, step.result.url = tab.id, tab.url
    if step.action.url:
        await _navigate(step)


async def _close_page(step: Step) -> None:
    tab = step.session.tab(step.action.page_id)
    if len(step.session.tabs) == 1 and step.session.launched.profile:
        # A browser with a profile quits with its last page.
        await step.session.new_tab()
    await tab.page.close()
    step.result.page_id, step.result.closed = tab.id, True


async def _switch_page(step: Step) -> None:
    session = step.session
    if step.action.page_id is None:
        if len(session.tabs) < 2:
            await session.context.wait_for_event("page")
        elif step.popup_may_follow:
            with suppress(PlaywrightTimeout):
                await session.context.wait_for_event("page", timeout=min(step.timeout_ms, _POPUP_PATIENCE_MS))
        session.current = next(tab for tab in reversed(session.tabs.values()) if tab is not session.current)
    else:
        session.current = session.tab(step.action.page_id)
    await step.page.bring_to_front()
    step.result.page_id, step.result.url = step.tab.id, step.tab.url


async def _back(step: Step) -> None:
    before = step.page.url
    response = await step.page.go_back(wait_until=step.action.wait_until or "domcontentloaded")
    if response is None and step.page.url == before:
        raise ToolError("browser_failed", "There is no earlier page to go back to.")
    step.result.url = step.tab.url


async def _reload(step: Step) -> None:
    if step.session.launched.engine == "chromium":
        await step.tab.stop_caching()
    response = await step.page.reload(wait_until=step.action.wait_until or "domcontentloaded")
    step.result.status = response.status if response else None
    step.result.url = step.tab.url


async def _resize(step: Step) -> None:
    assert step.action.width and step.action.height
    await step.page.set_viewport_size({"width": step.action.width, "height": step.action.height})


async def _evaluate(step: Step) -> None:
    subject = await step.target() if step.action.target else step.page
    value = await subject.evaluate(step.action.script or "")
    try:
        text = to_json(value, inf_nan_mode="strings", fallback=str).decode()
    except ValueError as error:
        raise ToolError("browser_failed", f"The script ran, but its value cannot be given as JSON: {error}.") from None
    text = step.session.passwords.hide(text)
    if len(text) > _LONGEST_VALUE:
        step.result.value = f"{text[:_LONGEST_VALUE]}… (cut from {len(text)} characters of JSON)"
        return
    try:
        step.result.value = json.loads(text)
    except ValueError:
        # A password of digits was hidden inside a number.
        step.result.value = text


async def _drag(step: Step) -> None:
    # Libraries that follow the pointer themselves need to see it on its way.
    await (await step.target()).drag_to(await step.find(step.action.to or ""), steps=5)


async def _click(step: Step) -> None:
    await (await step.target()).click()


async def _hover(step: Step) -> None:
    await (await step.target()).hover()


async def _set_checked(step: Step) -> None:
    await (await step.target()).set_checked(step.action.action == "check")


async def _fill(step: Step) -> None:
    await (await step.field(step.text)).fill(step.text)


async def _type(step: Step) -> None:
    await (await step.field(step.text, appends=True)).press_sequentially(step.text)


async def _press(step: Step) -> None:
    key = step.action.key or ""
    if step.action.target is None and not await step.page.locator(":focus").count():
        await step.page.keyboard.press(key)
    else:
        await (await step.field(key if len(key) == 1 else "", appends=True)).press(key)


async def _select(step: Step) -> None:
    await (await step.target()).select_option(step.action.value)


async def _upload(step: Step) -> None:
    paths = [jail.upload_path(step.session.runtime.workspace, path) for path in step.action.paths or ()]
    target = await step.target()
    if await target.evaluate("e => (e.control ?? e).type === 'file'"):
        await target.set_input_files(paths)
        return
    async with step.page.expect_file_chooser() as opening:
        await target.click()
    await (await opening.value).set_files(paths)


async def _scroll(step: Step) -> None:
    action, viewport = step.action, step.page.viewport_size or {"width": 0, "height": 0}
    distance = [action.delta_x or 0, action.delta_y or 0]
    if action.target:
        target = await step.target()
        if not any(distance):
            await target.scroll_into_view_if_needed()
            return
        await target.hover()
    else:
        await step.page.mouse.move(viewport["width"] / 2, viewport["height"] / 2)
    if action.delta_x is None and action.delta_y is None:
        distance[1] = viewport["height"]
    await step.page.mouse.wheel(*distance)


async def _dialog(step: Step) -> None:
    answer = None if step.action.value is None else step.text
    step.session.interruptions.answer_next_dialog(step.action.accept is not False, answer)


async def _wait(step: Step) -> None:
    step.result.waited_ms = DEFAULT_WAIT_MS if step.action.ms is None else step.action.ms
    await asyncio.sleep(step.result.waited_ms / 1000)


async def _wait_for_text(step: Step) -> None:
    text = step.action.text or ""

    async def appeared() -> bool:
        for frame in await visible_frames(step.tab):
            # A frame may go away or navigate while it is asked.
            with suppress(Error):
                if await frame.get_by_text(text).filter(visible=True).count():
                    return True
        return False

    await _until(step, appeared, "The text did not appear")
    step.result.matched = step.session.passwords.hide(text, LONGEST_NOTE)


async def _wait_for_url(step: Step) -> None:
    wanted = step.action.url or ""
    pattern = re.compile(f"^{re.escape(wanted)}$") if step.page.url == wanted else wanted
    await step.page.wait_for_url(pattern, wait_until=step.action.wait_until or "domcontentloaded")
    step.result.url = step.tab.url


async def _until(step: Step, holds: Callable[[], Awaitable[bool]], failure: str) -> None:
    deadline = asyncio.get_running_loop().time() + step.timeout_ms / 1000
    while not await holds():
        if step.session.crashed:
            raise step.session.crash_error()
        if asyncio.get_running_loop().time() >= deadline:
            raise ToolError("timeout", f"{failure} within {step.timeout_ms} ms.")
        await asyncio.sleep(_POLL_S)


@dataclass(frozen=True)
class Kind:
    run: Callable[[Step], Awaitable[None]]
    needs: tuple[str, ...] = ()
    has_aftermath: bool = False


KINDS: Mapping[str, Kind] = MappingProxyType(
    {
        "navigate": Kind(_navigate, ("url",)),
        "new_page": Kind(_new_page),
        "close_page": Kind(_close_page),
        "switch_page": Kind(_switch_page),
        "back": Kind(_back),
        "reload": Kind(_reload),
        "resize": Kind(_resize, ("width", "height"), has_aftermath=True),
        "evaluate": Kind(_evaluate, ("script",), has_aftermath=True),
        "drag": Kind(_drag, ("target", "to"), has_aftermath=True),
        "click": Kind(_click, ("target",), has_aftermath=True),
        "fill": Kind(_fill, ("target", "value")),
        "type": Kind(_type, ("target", "value")),
        "select": Kind(_select, ("target", "value"), has_aftermath=True),
        "press": Kind(_press, ("key",), has_aftermath=True),
        "check": Kind(_set_checked, ("target",)),
        "uncheck": Kind(_set_checked, ("target",)),
        "hover": Kind(_hover, ("target",)),
        "upload": Kind(_upload, ("target", "paths")),
        "scroll": Kind(_scroll, has_aftermath=True),
        "dialog": Kind(_dialog),
        "wait": Kind(_wait),
        "wait_for_text": Kind(_wait_for_text, ("text",)),
        "wait_for_url": Kind(_wait_for_url, ("url",)),
    }
)

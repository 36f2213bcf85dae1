"""A page as an agent reads it: text and elements from every frame, cut to fit one result."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from playwright.async_api import Error, Frame

from toolrig import Call, Model, Reply, ToolError
from toolrig.text.paging import fit
from toolrig_generated.models.browser import BrowserElement, BrowserSnapshotInput, BrowserSnapshotOutput
from toolrig_handlers.browser.compact import element_line, leave_out_the_obvious
from toolrig_handlers.browser.page_scripts import reader
from toolrig_handlers.browser.passwords import Passwords
from toolrig_handlers.browser.session import Session
from toolrig_handlers.browser.tabs import LONGEST_NOTE, Tab

Outcome = TypeVar("Outcome")

_SNAPSHOT_MS = 30_000
_INNER_FRAME_PATIENCE_S = 5
_SCREENSHOT_MS = 15_000
_NAVIGATION_RETRIES = 3
_LONGEST_LABEL = 200
# Text is read this far past its cut, so that a password that straddles the cut is still found.
_LOOK_AHEAD = 10_000
_KEPT_SCREENSHOTS = 200


class FrameReading(Model):
    """What reader.js answers."""

    elements: list[BrowserElement]
    element_count: int
    text: str
    passwords: list[str]
    next_ref: int
    content_type: str
    has_names: bool


@dataclass
class PageReading:
    elements: list[BrowserElement] = field(default_factory=list)
    element_count: int = 0
    texts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


async def take_snapshot(
    call: Call, session: Session, args: BrowserSnapshotInput, deliver: Callable[[Reply[BrowserSnapshotOutput]], Outcome]
) -> Outcome:
    """`deliver` makes the call's result of a snapshot. It is that result which is cut to fit."""
    tab = session.tab(args.page_id).alive()
    async with session.attempt(_SNAPSHOT_MS):
        reading = await _read_page(session, tab, args)
        pages = await session.pages()
    screenshot = None
    if args.screenshot:
        try:
            screenshot = await _save_screenshot(call, session, tab, args.full_page)
        except (ToolError, OSError) as error:
            reading.notes.append(f"No screenshot was taken: {error}")
    output = BrowserSnapshotOutput(
        session_id=session.id,
        page_id=tab.id,
        title=next((page.title for page in pages if page.page_id == tab.id), ""),
        url=tab.url,
        pages=pages,
        text=None,
        text_truncated=False,
        interactive_elements=[],
        errors=tab.problems(),
        network=tab.responses(),
        dialogs=session.interruptions.dialogs(only_new=False),
        downloads=session.interruptions.downloads(only_new=False),
        screenshot_path=screenshot,
    )
    elements = [_without_passwords(element, session.passwords) for element in reading.elements]
    text = session.passwords.hide("\n".join(reading.texts))[args.text_offset :]
    interruptions = session.interruptions.notes()
    lines = [element_line(element) for element in elements] if args.compact else []

    def build(count: int, characters: int) -> Outcome:
        page, notes = output.model_copy(), list(reading.notes)
        if args.compact:
            page.interactive_elements, page.element_lines = None, lines[:count]
        else:
            page.interactive_elements = elements[:count]
        if args.element_offset + count < reading.element_count:
            page.next_element_offset = args.element_offset + count
            go_on = f"go on with element_offset={page.next_element_offset}"
            notes.append(f"The page has {reading.element_count} elements; {go_on}.")
        if args.include_text:
            page.text = text[:characters]
            if characters < len(text):
                page.text_truncated, page.next_text_offset = True, args.text_offset + characters
                notes.append(f"The text goes on at text_offset={page.next_text_offset}.")
        if args.compact:
            leave_out_the_obvious(page)
        return deliver(Reply(page, " ".join([*dict.fromkeys(notes), *interruptions])))

    return _fitted(call, args, build, len(elements), min(len(text), args.max_text_chars))


async def visible_frames(tab: Tab) -> list[Frame]:
    """The main frame, then each frame that a person can see."""

    async def shown_from(frame: Frame) -> list[Frame]:
        inner = await asyncio.gather(*(shown_from(child) for child in frame.child_frames if child.url))
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_INNER_FRAME_PATIENCE_S):
                if frame.parent_frame is None or await (await frame.frame_element()).is_visible():
                    return [frame, *(each for frames in inner for each in frames)]
        return []

    return await shown_from(tab.page.main_frame)


async def _read_page(session: Session, tab: Tab, args: BrowserSnapshotInput) -> PageReading:
    for _ in range(_NAVIGATION_RETRIES):
        try:
            return await _read_frames(session, tab, args)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            await tab.page.wait_for_load_state("domcontentloaded")
    return await _read_frames(session, tab, args)


async def _read_frames(session: Session, tab: Tab, args: BrowserSnapshotInput) -> PageReading:
    page = PageReading()
    continues = bool(args.element_offset or args.text_offset)
    if not continues:
        tab.refs.clear()
    for frame in await visible_frames(tab):
        take = args.max_elements - len(page.elements)
        request = {
            "skip": max(args.element_offset - page.element_count, 0),
            "take": take,
            "nextRef": session.next_ref,
            "textChars": args.text_offset + args.max_text_chars + _LOOK_AHEAD if args.include_text else 0,
            "keepRefs": continues,
        }
        # A frame that answers too late still uses these numbers.
        session.next_ref += take
        try:
            async with asyncio.timeout(_INNER_FRAME_PATIENCE_S if frame.parent_frame else None):
                reading = FrameReading.model_validate_json(await frame.evaluate(reader(), request))
        except (Error, TimeoutError, ValueError) as error:
            if frame.parent_frame:
                page.notes.append("A frame could not be read and is left out.")
                continue
            if isinstance(error, ValueError):
                raise ToolError("browser_failed", "The page's scripts have replaced what reading it needs.") from None
            raise
        session.next_ref = reading.next_ref
        tab.refs.update((element.ref, frame) for element in reading.elements)
        for password in reading.passwords:
            session.passwords.remember(password)
        if not reading.has_names:
            await asyncio.gather(*(_name_with_playwright(tab, element) for element in reading.elements))
        page.elements += reading.elements
        page.element_count += reading.element_count
        if reading.text:
            page.texts.append(reading.text)
        elif not frame.parent_frame and not reading.content_type.startswith("text/") and args.include_text:
            size = f" ({length[:20]} bytes)" if (length := tab.announced_size()) else ""
            page.notes.append(f"This is a file of type {reading.content_type[:100]}{size}, with no text to read here.")
            break
    return page


async def _name_with_playwright(tab: Tab, element: BrowserElement) -> None:
    """Only Chromium lets a script read its accessibility tree. Playwright works one out for the others, slowly."""
    with suppress(Error, ToolError):
        nodes = await (await tab.by_ref(element.ref)).aria_snapshot_json(timeout=_INNER_FRAME_PATIENCE_S * 1000)
        if len(nodes) == 1 and nodes[0]["role"] != "text":
            element.role = nodes[0]["role"]
            element.text = nodes[0].get("name") or element.text


def _without_passwords(element: BrowserElement, passwords: Passwords) -> BrowserElement:
    element.text = passwords.hide(" ".join(element.text.split()), _LONGEST_LABEL)
    element.placeholder = element.placeholder and passwords.hide(element.placeholder, _LONGEST_LABEL)
    element.name = element.name and element.name[:_LONGEST_LABEL]
    element.href = element.href and passwords.hide(element.href, LONGEST_NOTE)
    element.value = element.value and passwords.hide_value(element.value, LONGEST_NOTE)
    element.options = element.options and [passwords.hide(option, _LONGEST_LABEL) for option in element.options]
    return element


def _fitted(
    call: Call,
    args: BrowserSnapshotInput,
    build: Callable[[int, int], Outcome],
    elements: int,
    characters: int,
) -> Outcome:
    """Share the result's room between elements and text. A limit that the caller set gets all that it asks for."""
    whole = build(elements, characters)
    if call.fits(whole):
        return whole
    bare = call.size_of(build(0, 0))
    if "max_text_chars" in args.model_fields_set:
        call.result_limit += max(call.size_of(build(0, characters)) - bare, 0)
    if "max_elements" in args.model_fields_set:
        call.result_limit += max(call.size_of(build(elements, 0)) - bare, 0)
    else:
        # The elements get what the text leaves, and at least half.
        half = (call.result_limit + bare) // 2

        def elements_fit(count: int) -> bool:
            return call.size_of(build(count, 0)) <= half or call.fits(build(count, characters))

        elements = fit(int, elements, elements_fit, least=1)
    return fit(partial(build, elements), characters, call.fits, least=1)


async def screenshot_of(session: Session, tab: Tab, *, full_page: bool = False) -> bytes:
    async with session.attempt(_SCREENSHOT_MS):
        return await tab.page.screenshot(full_page=full_page, timeout=_SCREENSHOT_MS, caret="initial")


async def _save_screenshot(call: Call, session: Session, tab: Tab, full_page: bool) -> str:
    image = await screenshot_of(session, tab, full_page=full_page)

    def save() -> str:
        location = call.workspace.scratch("screenshots", f"page-{call.id}.png")
        with location.create() as file:
            file.write(image)
        with suppress(OSError):
            saved = sorted(location.absolute.parent.glob("page-c_*.png"), key=lambda path: path.lstat().st_mtime)
            for old in saved[:-_KEPT_SCREENSHOTS]:
                old.unlink()
        return location.relative

    return await asyncio.to_thread(save)

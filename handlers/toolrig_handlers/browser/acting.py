"""browser_act: runs the steps, and reports what came of them."""

import asyncio
from contextlib import suppress

from toolrig import Call, Reply, ToolError
from toolrig.base.threads import in_thread
from toolrig.engines.files import fit_image
from toolrig.text.advice import sentences
from toolrig_generated.models.browser import (
    BrowserActInput,
    BrowserAction,
    BrowserActionResult,
    BrowserActOutput,
    BrowserSnapshotInput,
    BrowserSnapshotOutput,
    BrowserView,
)
from toolrig_handlers.browser.actions import DEFAULT_WAIT_MS, KINDS
from toolrig_handlers.browser.session import Session
from toolrig_handlers.browser.snapshots import screenshot_of, take_snapshot
from toolrig_handlers.browser.step import Step

# A popup or download shows itself a moment after the click that caused it.
_AFTERMATH_S = 0.15


def check_actions(actions: list[BrowserAction]) -> None:
    for index, action in enumerate(actions):
        for name in KINDS[action.action].needs:
            if getattr(action, name) is None:
                message = f"`actions[{index}].{name}` is required for {action.action}. No action was run."
                raise ToolError("invalid_argument", message)


async def run_actions(call: Call, session: Session, args: BrowserActInput) -> Reply[BrowserActOutput]:
    if args.page_id is not None:
        session.current = session.tab(args.page_id)
    session.context.set_default_timeout(args.timeout_ms)
    results: list[BrowserActionResult] = []
    popup_may_follow = False
    for index, action in enumerate(args.actions):
        pages_before = set(session.tabs)
        result = BrowserActionResult(index=index, action=action.action, target=action.target)
        waiting_ms = (action.ms or DEFAULT_WAIT_MS) if action.action == "wait" else 0
        try:
            async with session.attempt(args.timeout_ms + waiting_ms):
                await KINDS[action.action].run(Step(session, action, args.timeout_ms, result, popup_may_follow))
        except ToolError as error:
            partial = (await _report(session, results)).model_dump()
            message = f"Action {index} ({action.action}) failed: {error.message}"
            raise ToolError(error.code, message, **partial, failed_index=index) from None
        results.append(result)
        popup_may_follow = action.action in ("click", "press") and session.tabs.keys() <= pages_before
    await _settle(session, args)
    reply = Reply(await _report(session, results), " ".join(session.interruptions.notes()))
    try:
        if args.show == "snapshot":
            return await _with_snapshot(call, session, reply)
        if args.show == "screenshot":
            fitted = await in_thread(fit_image, await screenshot_of(session, session.tab(None).alive()))
            return Reply(reply.output, reply.message, [fitted.image])
    except ToolError as error:
        # A failure would invite the caller to run the actions again.
        return Reply(reply.output, sentences(reply.message, f"The actions ran, but no {args.show} was taken: {error}"))
    return reply


async def _with_snapshot(call: Call, session: Session, acted: Reply[BrowserActOutput]) -> Reply[BrowserActOutput]:
    def deliver(snapshot: Reply[BrowserSnapshotOutput]) -> Reply[BrowserActOutput]:
        view = BrowserView(**{key: getattr(snapshot.output, key) for key in BrowserView.model_fields})
        is_cut = view.next_text_offset or view.next_element_offset
        message = sentences(acted.message, snapshot.message, "browser_snapshot takes the offsets." if is_cut else "")
        return Reply(acted.output.model_copy(update={"snapshot": view}), message)

    wanted = BrowserSnapshotInput(session_id=session.id, compact=True, screenshot=False)
    return await take_snapshot(call, session, wanted, deliver)


async def _settle(session: Session, args: BrowserActInput) -> None:
    """The actions are done, so a page that is slow to load or to download is no failure of theirs."""
    with suppress(ToolError):
        async with session.attempt(args.timeout_ms):
            if any(KINDS[action.action].has_aftermath for action in args.actions):
                await asyncio.sleep(_AFTERMATH_S)
                await session.tab(None).page.wait_for_load_state("domcontentloaded")
            if session.interruptions.downloading:
                await asyncio.wait(session.interruptions.downloading, timeout=args.timeout_ms / 1000)


async def _report(session: Session, results: list[BrowserActionResult]) -> BrowserActOutput:
    await session.launched.save_login()
    pages = [] if session.crashed else await session.pages()
    current = next((page for page in pages if session.current and page.page_id == session.current.id), None)
    return BrowserActOutput(
        session_id=session.id,
        page_id=current.page_id if current else None,
        title=current.title if current else "",
        url=current.url if current else "",
        pages=pages,
        results=results,
        dialogs=session.interruptions.dialogs(only_new=True),
        downloads=session.interruptions.downloads(only_new=True),
    )

"""browser_inspect: a page's console and its requests."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from toolrig import Call, Model, Reply, ToolError
from toolrig.base.threads import in_thread
from toolrig.text.advice import sentences
from toolrig.text.paging import fit, fit_items
from toolrig_generated.models.browser import BrowserInspectInput, BrowserInspectOutput, BrowserMessage, BrowserRequest
from toolrig_handlers.browser.credentials import Credentials
from toolrig_handlers.browser.history import MOST_KEPT, Entry, Exchange, History, Message, body_of
from toolrig_handlers.browser.session import Session, certificate_advice
from toolrig_handlers.browser.tabs import LONGEST_NOTE, LONGEST_URL

AnEntry = TypeVar("AnEntry", bound=Entry)
Item = TypeVar("Item", bound=Model)

_INSPECT_MS = 30_000
_BODY_PATIENCE_S = 3
_LONGEST_LISTED_BODY = 1_000
_MOST_POSTED_BYTES = 200_000
_STILL_COMING = "(the body is still coming)"


async def inspect(call: Call, session: Session, args: BrowserInspectInput) -> Reply[BrowserInspectOutput]:
    history = session.tab(args.page_id).history
    if args.cursor is not None and args.cursor > history.moment:
        raise ToolError("invalid_argument", "`cursor` is not from this page. Leave it out.")
    if args.request_id is not None and args.what != "network":
        raise ToolError("invalid_argument", '`request_id` needs what="network".')
    async with session.attempt(_INSPECT_MS):
        cookies = [cookie.get("value", "") for cookie in await session.context.cookies()]
        credentials = Credentials(session.passwords, cookies, (request.headers for request in history.exchanges))
        if args.request_id is not None:
            return await _one_request(call, history, credentials, args.request_id)
    if args.what == "console":
        return await _console(call, history, credentials, args)
    return await _network(call, history, credentials, args)


async def _console(
    call: Call, history: History, credentials: Credentials, args: BrowserInspectInput
) -> Reply[BrowserInspectOutput]:
    def shown(message: Message) -> BrowserMessage:
        return BrowserMessage(
            level=message.level,
            text=credentials.hide(message.text, complaints_stay=True),
            source=message.source and credentials.hide(message.source, LONGEST_URL),
            stack=message.stack and credentials.hide(message.stack),
        )

    def output(messages: list[BrowserMessage], cursor: int) -> BrowserInspectOutput:
        return BrowserInspectOutput(messages=messages, cursor=cursor)

    return await _listed(call, history, args, list(history.messages), shown, output)


async def _network(
    call: Call, history: History, credentials: Credentials, args: BrowserInspectInput
) -> Reply[BrowserInspectOutput]:
    if coming := [each.kept_body for each in history.exchanges.values() if each.kept_body]:
        await asyncio.wait(coming, timeout=_BODY_PATIENCE_S)

    def shown(exchange: Exchange) -> BrowserRequest:
        summary = _summary(exchange, credentials, LONGEST_NOTE)
        if task := exchange.kept_body:
            body = task.result() if task.done() and not task.exception() else _STILL_COMING
            summary.body = credentials.hide(body, _LONGEST_LISTED_BODY, complaints_stay=True)
        return summary

    def output(requests: list[BrowserRequest], cursor: int) -> BrowserInspectOutput:
        in_order = sorted(requests, key=lambda request: int(request.request_id.removeprefix("r")))
        return BrowserInspectOutput(requests=in_order, cursor=cursor)

    return await _listed(call, history, args, list(history.exchanges.values()), shown, output)


async def _listed(
    call: Call,
    history: History,
    args: BrowserInspectInput,
    kept: Sequence[AnEntry],
    shown: Callable[[AnEntry], Item],
    output: Callable[[list[Item], int], BrowserInspectOutput],
) -> Reply[BrowserInspectOutput]:
    """The entries after the cursor or, without one, those of the document that is shown now."""
    now = history.moment
    if args.cursor is None:
        recent = [entry for entry in kept if entry.load == history.load]
    else:
        recent = [entry for entry in kept if entry.moment > args.cursor]
    notes = []
    if len(recent) == MOST_KEPT:
        notes.append(f"Only the last {MOST_KEPT} are kept.")
    if args.cursor is None and len(recent) < len(kept):
        notes.append("cursor=0 includes those from before the page last loaded.")
    # The page goes on changing the entries while they are worked on in a thread.
    wanted = [(entry.moment, entry) for entry in recent if entry.failed or not args.errors_only]
    wanted.sort(key=lambda pair: pair[0])

    def matching() -> list[tuple[int, Item]]:
        # After hiding, or a filter could spell out a password.
        items = ((moment, shown(entry)) for moment, entry in wanted)
        return [(moment, item) for moment, item in items if (args.filter or "").casefold() in _words(item)]

    found = await in_thread(matching)

    def build(page: list[tuple[int, Item]]) -> Reply[BrowserInspectOutput]:
        items = [item for _, item in page]
        if len(page) == len(found):
            return Reply(output(items, now), sentences(*notes))
        cursor = page[-1][0]
        return Reply(output(items, cursor), sentences(f"{len(found) - len(page)} more follow the cursor.", *notes))

    return fit_items(build, found, call.fits)


def _words(item: Model) -> str:
    return " ".join(str(value) for _, value in item if value is not None).casefold()


async def _one_request(
    call: Call, history: History, credentials: Credentials, request_id: str
) -> Reply[BrowserInspectOutput]:
    exchange = next((each for each in history.exchanges.values() if each.id == request_id), None)
    if exchange is None:
        raise ToolError("not_found", f"This page has no request `{request_id[:100]}`. List them first.")
    request, response = exchange.request, exchange.response
    details = _summary(exchange, credentials, LONGEST_URL)
    # The browser tells the whole of a request's headers only once it has been answered.
    sent_headers = await request.all_headers() if response else request.headers
    details.request_headers = credentials.header_lines(sent_headers, LONGEST_NOTE)
    posted = (request.post_data_buffer or b"")[:_MOST_POSTED_BYTES]
    sent = await in_thread(credentials.hide, posted.decode(errors="replace"))
    received = ""
    if response:
        details.response_headers = credentials.header_lines(await response.all_headers(), LONGEST_NOTE)
        body = _STILL_COMING
        with suppress(TimeoutError):
            coming = asyncio.shield(exchange.kept_body) if exchange.kept_body else body_of(response)
            body = await asyncio.wait_for(coming, _BODY_PATIENCE_S)
        received = await in_thread(lambda: credentials.hide(body, complaints_stay=exchange.failed))
    longest = max(len(sent), len(received))

    def build(characters: int) -> Reply[BrowserInspectOutput]:
        bodies = {"request_body": sent[:characters] or None, "body": received[:characters] or None}
        message = f"A body is cut after {characters} characters." if characters < longest else ""
        return Reply(BrowserInspectOutput(requests=[details.model_copy(update=bodies)]), message)

    return fit(build, longest, call.fits)


def _summary(exchange: Exchange, credentials: Credentials, longest_url: int) -> BrowserRequest:
    request = exchange.request
    # It is -1 until the request has ended.
    duration = request.timing["responseEnd"]
    failure = request.failure and sentences(request.failure, certificate_advice(request.failure), separator=". ")
    return BrowserRequest(
        request_id=exchange.id,
        method=request.method,
        url=credentials.hide(request.url, longest_url),
        type=request.resource_type,
        status=exchange.response.status if exchange.response else None,
        failure=failure,
        duration_ms=round(duration) if duration >= 0 else None,
    )

"""What one page has logged and requested, across its navigations."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import ConsoleMessage, Error, Frame, Page, Request, Response, WebError

from toolrig_generated.models.browser import BrowserProblem
from toolrig_handlers.browser.passwords import Passwords

MOST_KEPT = 1_000
_LONGEST_MESSAGE = 4_000
_LONGEST_PROBLEM = 2_000
_MOST_PROBLEMS = 20
_LARGEST_BODY = 5_000_000
_LONGEST_KEPT_BODY = 100_000
# watcher.js logs this just before a syntax error is reported.
_PLACE = "toolrig-place "
_ABORTED = ("net::ERR_ABORTED", "NS_BINDING_ABORTED")


@dataclass(eq=False)
class Entry:
    # Its place among all that has happened on the page. A cursor is such a number.
    moment: int
    # Counts the documents that the page has shown.
    load: int

    @property
    def failed(self) -> bool:
        raise NotImplementedError


@dataclass(eq=False)
class Message(Entry):
    level: str
    text: str
    source: str | None
    stack: str | None = None

    @property
    def failed(self) -> bool:
        return self.level in ("error", "assert", "exception")


@dataclass(eq=False)
class Exchange(Entry):
    id: str
    request: Request
    response: Response | None = None
    # Begun at once for an error, as the browser forgets all bodies when the page navigates.
    kept_body: asyncio.Task[str] | None = None

    @property
    def failed(self) -> bool:
        return bool(self.request.failure) or (self.response is not None and self.response.status >= 400)


class History:
    def __init__(self, page_id: str, page: Page, passwords: Passwords) -> None:
        self.moment = 0
        self.load = 0
        self.messages: deque[Message] = deque(maxlen=MOST_KEPT)
        self.exchanges: dict[Request, Exchange] = {}
        # The errors of the document that is shown now.
        self.problems: deque[BrowserProblem] = deque(maxlen=_MOST_PROBLEMS)
        self._page_id = page_id
        self._page = page
        self._passwords = passwords
        self._requests = 0
        self._syntax_error_at: str | None = None
        # The request for the next document, after the redirects that led to it.
        self._navigation: list[Exchange] = []
        page.on("console", self._on_console)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_request_finished)
        page.on("requestfailed", self._on_request_failed)
        page.on("framenavigated", self._on_navigated)

    def on_exception(self, thrown: WebError) -> None:
        error, place = thrown.error, thrown.location
        source = _source(place["url"], place["line"], place["column"]) or self._syntax_error_at
        self._syntax_error_at = None
        text = f"{error.name}: {error.message}" if error.name else error.message
        frames = (error.stack or "").removeprefix(text).strip("\n")
        stack = self._passwords.hide(frames, _LONGEST_MESSAGE) or None
        self._log("exception", text, source, stack)
        self._note_problem(BrowserProblem(page_id=self._page_id, kind="pageerror", message=error.message, url=source))

    def _on_console(self, message: ConsoleMessage) -> None:
        place = message.location
        if message.text.startswith(_PLACE):
            self._syntax_error_at = message.text.removeprefix(_PLACE)[:_LONGEST_PROBLEM]
            return
        # The browser logs each failed request too, with no line.
        if message.text.startswith("Failed to load resource"):
            self._log(message.type, message.text, place["url"] or None)
            return
        self._log(message.type, message.text, _source(place["url"], place["line"], place["column"]))
        if message.type == "error":
            self._note_problem(BrowserProblem(page_id=self._page_id, kind="console", message=message.text))

    def _log(self, level: str, text: str, source: str | None, stack: str | None = None) -> None:
        self.moment += 1
        text = self._passwords.hide(text, _LONGEST_MESSAGE)
        self.messages.append(Message(self.moment, self.load, level, text, source, stack))

    def _note_problem(self, problem: BrowserProblem) -> None:
        problem.message = problem.message and self._passwords.hide(problem.message, _LONGEST_PROBLEM)
        self.problems.append(problem)

    def _changed(self, request: Request) -> Exchange:
        """The request's entry, moved past every cursor given so far."""
        self.moment += 1
        if request not in self.exchanges:
            self._requests += 1
            self.exchanges[request] = Exchange(self.moment, self.load, f"r{self._requests}", request)
            if len(self.exchanges) > MOST_KEPT:
                del self.exchanges[next(iter(self.exchanges))]
        self.exchanges[request].moment = self.moment
        return self.exchanges[request]

    def _on_request(self, request: Request) -> None:
        exchange = self._changed(request)
        if request.is_navigation_request() and request.frame is self._page.main_frame:
            earlier = self._navigation if request.redirected_from else []
            self._navigation = [*earlier, exchange]

    def _on_response(self, response: Response) -> None:
        exchange = self._changed(response.request)
        exchange.response = response
        if exchange.failed:
            exchange.kept_body = asyncio.create_task(body_of(response))

    def _on_request_finished(self, request: Request) -> None:
        self._changed(request)

    def _on_request_failed(self, request: Request) -> None:
        exchange = self._changed(request)
        if exchange in self._navigation and request.failure in _ABORTED:
            # It became a download, or had no content: the document stays.
            self._navigation = []
        if exchange.load == self.load:
            self._note_failure(request)

    def _note_failure(self, request: Request) -> None:
        self._note_problem(
            BrowserProblem(
                page_id=self._page_id,
                kind="requestfailed",
                method=request.method,
                url=request.url,
                failure=request.failure,
            )
        )

    def _on_navigated(self, frame: Frame) -> None:
        """A script that only changes the URL causes this event too, but no request."""
        if frame.parent_frame:
            return
        last = self._navigation[-1] if self._navigation else None
        is_answered = last is not None and (last.response is not None or last.failed)
        needs_no_request = frame.url.startswith(("data:", "about:")) and "#" not in frame.url
        if not (is_answered or needs_no_request):
            return
        self.load += 1
        self.problems.clear()
        for exchange in self._navigation:
            exchange.load = self.load
            if exchange.request.failure:
                self._note_failure(exchange.request)
        self._navigation = []


async def body_of(response: Response) -> str:
    """Its text, or in brackets why there is none. It waits until the whole body has come."""
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > _LARGEST_BODY:
        return f"({length} bytes, too large to show)"
    with suppress(Error):
        data = await response.body()
        if b"\0" in data[:8_000]:
            return f"({len(data)} bytes, binary)"
        text = data.decode(errors="replace")
        if len(text) > _LONGEST_KEPT_BODY:
            return f"{text[:_LONGEST_KEPT_BODY]}… ({len(data)} bytes in all)"
        return text
    return "(the browser no longer has the body)"


def _source(url: str, line: int, column: int) -> str | None:
    """The browser counts lines and columns from 0."""
    if not url:
        return None
    return f"{'data:…' if url.startswith('data:') else url}:{line + 1}:{column + 1}"

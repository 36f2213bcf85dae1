"""What pages start by themselves: dialogs, which are answered at once, and downloads, which are kept."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from playwright.async_api import Dialog, Download, Error

from toolrig import Runtime, ToolError
from toolrig_generated.models.browser import BrowserDialog, BrowserDownload, DialogAnswer
from toolrig_handlers.browser.jail import keep_download
from toolrig_handlers.browser.passwords import Passwords
from toolrig_handlers.browser.tabs import LONGEST_NOTE, Tab

Item = TypeVar("Item")

_MOST_KEPT = 10
# Saying no to a question is the safe answer, but these two only stand in the way.
_ACCEPTED_UNASKED = ("alert", "beforeunload")


@dataclass
class Recent(Generic[Item]):
    items: deque[Item] = field(default_factory=lambda: deque(maxlen=_MOST_KEPT))
    _unreported: int = 0

    def add(self, item: Item) -> None:
        self.items.append(item)
        self._unreported += 1

    def report(self, *, only_new: bool) -> list[Item]:
        start = max(len(self.items) - self._unreported, 0) if only_new else 0
        self._unreported = 0
        return list(self.items)[start:]


class Interruptions:
    def __init__(self, runtime: Runtime, passwords: Passwords) -> None:
        self._runtime = runtime
        self._passwords = passwords
        self._dialogs: Recent[BrowserDialog] = Recent()
        self._downloads: Recent[BrowserDownload] = Recent()
        self._next_answer: tuple[bool, str | None] | None = None
        self._saving = asyncio.Lock()
        self._failures: list[str] = []
        self.downloading: set[asyncio.Task[None]] = set()
        self.download_began = asyncio.Event()

    def answer_next_dialog(self, accept: bool, text: str | None) -> None:
        self._next_answer = (accept, text)

    async def on_dialog(self, page_id: str, dialog: Dialog) -> None:
        accept, text = self._next_answer or (dialog.type in _ACCEPTED_UNASKED, None)
        self._next_answer = None
        message = self._passwords.hide(dialog.message, LONGEST_NOTE)
        answer: DialogAnswer = "accepted" if accept else "dismissed"
        self._dialogs.add(BrowserDialog(page_id=page_id, type=dialog.type, message=message, answer=answer))
        with suppress(Error):
            await (dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss())

    def on_download(self, tab: Tab, download: Download) -> None:
        task = self._runtime.spawn(self._keep(tab, download))
        self.downloading.add(task)
        task.add_done_callback(self.downloading.discard)
        self.download_began.set()

    def dialogs(self, *, only_new: bool) -> list[BrowserDialog] | None:
        return self._dialogs.report(only_new=only_new) or None

    def downloads(self, *, only_new: bool) -> list[BrowserDownload] | None:
        return self._downloads.report(only_new=only_new) or None

    def notes(self) -> list[str]:
        """Sentences on the downloads that have no file to show."""
        notes, self._failures = self._failures[-_MOST_KEPT:], []
        if self.downloading:
            notes.append(f"Downloads still running: {len(self.downloading)}. A later call reports them.")
        return notes

    async def _keep(self, tab: Tab, download: Download) -> None:
        url = self._passwords.hide(download.url, LONGEST_NOTE)
        try:
            source = await download.path()
            size = source.stat().st_size
            async with self._saving:
                workspace = self._runtime.workspace
                location = await asyncio.to_thread(keep_download, workspace, source, download.suggested_filename)
        except (Error, ToolError, OSError) as error:
            cause = str(error).partition("\n")[0].removeprefix("Download.path: ")
            tab.note_failed_download(url, cause)
            self._failures.append(f"The download of {url} failed: {cause}.")
        else:
            self._downloads.add(BrowserDownload(url=url, path=location.relative, bytes=size))

"""Persistent profiles: a browser's data folder, which one session at a time may hold."""

import asyncio
import json
import os
import re
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from playwright.async_api import BrowserContext

from toolrig import Runtime, ToolError
from toolrig.base.atomic import write_atomically

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_CHROMIUM_LOCKS = ("SingletonLock", "SingletonSocket", "SingletonCookie")
_LEFTOVER_PATIENCE_S = 5


class Profile:
    def __init__(self, runtime: Runtime, name: str, engine: str) -> None:
        if not _NAME.fullmatch(name):
            raise ToolError(
                "invalid_argument",
                "`profile_id` takes a letter or digit, then up to 63 of these, dots, dashes or underscores.",
            )
        self.name = name
        folder = runtime.state_folder("browser-profiles", name)
        self.data = folder / engine
        self._holder = folder / "holder"
        self._cookies = folder / f"{engine}-session-cookies.json"
        # The system drops this lock however its server ends, so it is never stale.
        self._lock = FileLock(folder / "lock", thread_local=False)

    async def acquire(self, session_id: str) -> None:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            holder = self._holder.read_text() if self._holder.exists() else "another session"
            raise self._in_use(holder) from None
        self._holder.write_text(f"session {session_id} of the toolrig server with pid {os.getpid()}")
        await asyncio.to_thread(self._clear_chromium_lock)

    def release(self) -> None:
        self._lock.release()

    async def save_session_cookies(self, context: BrowserContext) -> None:
        """Browsers drop cookies without an expiry date when they quit, and many logins are just such a cookie."""
        cookies = [cookie for cookie in await context.cookies() if cookie["expires"] < 0]
        write_atomically(self._cookies, json.dumps(cookies).encode(), mode=0o600)

    async def restore_session_cookies(self, context: BrowserContext) -> None:
        with suppress(FileNotFoundError, ValueError):
            await context.add_cookies(json.loads(self._cookies.read_text()))

    def _clear_chromium_lock(self) -> None:
        """Chromium's own lock names a host and a pid, and it honours one from another host for ever."""
        with suppress(OSError, ValueError, psutil.NoSuchProcess, psutil.AccessDenied):
            owner = psutil.Process(int(str((self.data / _CHROMIUM_LOCKS[0]).readlink()).rpartition("-")[2]))
            if _uses(owner, self.data):
                # A browser whose server has just died is on its way out.
                psutil.wait_procs([owner], _LEFTOVER_PATIENCE_S)
                if _uses(owner, self.data):
                    raise self._in_use(f"the browser with pid {owner.pid}")
        for name in _CHROMIUM_LOCKS:
            (self.data / name).unlink(missing_ok=True)

    def _in_use(self, holder: str) -> ToolError:
        return ToolError("profile_in_use", f"The profile `{self.name}` is held by {holder}. Close it, or use another.")


def _uses(process: psutil.Process, folder: Path) -> bool:
    return f"--user-data-dir={folder}" in " ".join(process.cmdline())

"""One running language server: its handshake, what it asks of us, and what it knows of the disk."""

import asyncio
import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from toolrig import JsonObject, ToolError, Workspace
from toolrig.engines.files import Position
from toolrig.engines.processes import Child
from toolrig_handlers.lsp import tsserver
from toolrig_handlers.lsp.capabilities import initialize_params, workspace_folders
from toolrig_handlers.lsp.connection import Connection, RefusedError
from toolrig_handlers.lsp.overlooked import OverlookedFiles
from toolrig_handlers.lsp.presets import language_of
from toolrig_handlers.lsp.registry import Registration
from toolrig_handlers.lsp.sources import Source, path_of
from toolrig_handlers.lsp.survey import FileEvent, Stamp, Survey
from toolrig_handlers.lsp.watching import file_events, folder_events

# ContentModified and ServerCancelled: the server was still taking in a change.
_ASK_AGAIN = (-32801, -32802)
_RETRY_S = 0.05
_PROMPT_S = 1
# Nothing marks a push as the last. Some servers first send an empty one, with no version.
_QUIET_S = 0.15
_QUIET_IF_DOUBTFUL_S = 1
_MOST_REOPENED = 50


class LanguageServer:
    """Ask it one thing at a time: `Pool` sees to that."""

    def __init__(
        self, registration: Registration, root: Path, child: Child, survey: Survey, python: Path | None
    ) -> None:
        """`python` is the interpreter of the project's virtual environment."""
        self._sections = {"python": {"pythonPath": str(python)}} if python else {}
        self.registration = registration
        self.survey = survey
        self.is_initialized = False
        self._overlooked = OverlookedFiles(survey.files)
        self.root = root
        self._capabilities: JsonObject = {}
        self._dynamic: dict[str, JsonObject] = {}
        self._working: set[str | int] = set()
        self._versions = itertools.count(1)
        self._open: dict[str, int] = {}
        self._pushed: dict[str, tuple[float, JsonObject]] = {}
        self._news = asyncio.Event()
        self._connection = Connection(registration.name, child, self._on_message, self._news.set)

    @property
    def is_running(self) -> bool:
        return self._connection.is_open

    async def is_busy(self) -> bool:
        """Whether it reports work in progress, such as indexing, and is not hung."""
        return bool(self._working) and self.is_running and await self._ping()

    async def initialize(self) -> None:
        reply = await self._connection.request("initialize", initialize_params(self.registration, self.root))
        self._capabilities = reply["capabilities"]
        self._connection.notify("initialized", {})
        self.is_initialized = True

    async def stop(self, *, politely: bool = True) -> None:
        try:
            if politely:
                with suppress(ToolError, TimeoutError):
                    async with asyncio.timeout(_PROMPT_S):
                        await self._connection.request("shutdown")
                        self._connection.notify("exit")
        finally:
            await self._connection.close()

    def offers(self, feature: str) -> bool:
        return self._capabilities.get(f"{feature}Provider") not in (None, False)

    def vets_renames(self) -> bool:
        options = self._capabilities.get("renameProvider")
        return isinstance(options, dict) and bool(options.get("prepareProvider"))

    def move_filters(self) -> list[JsonObject]:
        """The kinds of path whose moves it wants to be asked about."""
        operations = (self._capabilities.get("workspace") or {}).get("fileOperations") or {}
        return list((operations.get("willRename") or {}).get("filters") or ())

    async def catch_up(self, survey: Survey) -> bool:
        """Tell it what has changed on disk. False if only a restart would do."""
        if survey.began_ns > self.survey.began_ns and not await self._tell_changes(survey):
            return False
        if not self._is_pulled():
            # Closing a document pushes an empty list, which must not pass for the answer to the next question.
            await self._ping()
        return True

    async def _tell_changes(self, survey: Survey) -> bool:
        if survey.packages != self.survey.packages:
            return False
        watching = self._registered("workspace/didChangeWatchedFiles")
        watchers = [watcher for options in watching for watcher in options.get("watchers", ())]
        events = await asyncio.to_thread(file_events, self.survey, survey, self.registration, watchers)
        if events is None or (not watching and not self._reopen(events)):
            return False
        if events:
            folders = await asyncio.to_thread(folder_events, self.root, self.survey, events)
            changes = [{"uri": Path(path).as_uri(), "type": event} for path, event in (folders | events).items()]
            self._connection.notify("workspace/didChangeWatchedFiles", {"changes": changes})
        self.survey = survey
        return True

    @contextmanager
    def opened(self, *sources: Source) -> Iterator[None]:
        """An open document hides the file on disk from the server, so none stays open."""
        new = {str(source.location.absolute): source for source in sources}
        new = {path: source for path, source in new.items() if path not in self._open}
        if not self._overlooked.opened_early:
            self._overlooked.opened_early.update(new)
        for path, source in new.items():
            self._send_open(path, source.text)
        try:
            yield
        finally:
            for path in new:
                self._send_close(path)

    def own_files(self) -> dict[str, Stamp]:
        """Blocks. The files of its language in its project."""
        inside = os.path.join(self.root, "")
        files = self.survey.files.items()
        return {path: stamp for path, stamp in files if path.startswith(inside) and self.registration.covers(path)}

    async def overlooked_uses(self, workspace: Workspace, word: str) -> list[Source]:
        """The files to open before a search for `word`, as it may miss or misread them on disk."""
        if not word:
            return []
        return await asyncio.to_thread(lambda: self._overlooked.mentioning(word, workspace, self.own_files()))

    async def ask(self, method: str, params: JsonObject) -> Any:
        while True:
            await self._until(lambda: not self._working)
            try:
                return await self._connection.request(method, params)
            except RefusedError as error:
                if error.rpc_code not in _ASK_AGAIN:
                    raise
                await asyncio.sleep(_RETRY_S)

    async def ask_about(self, method: str, source: Source, position: Position | None = None, **more: Any) -> Any:
        if position:
            more["position"] = {"line": position.line, "character": position.column}
        return await self.ask(f"textDocument/{method}", {"textDocument": {"uri": source.uri}, **more})

    async def diagnose(self, source: Source) -> tuple[list[JsonObject], bool]:
        """The findings in an open document, and whether the server gave a sign that they are its whole answer."""
        if tsserver.COMMAND in (self._capabilities.get("executeCommandProvider") or {}).get("commands", ()):
            return await tsserver.diagnose(self.ask, source.uri), True
        path = str(source.location.absolute)
        await self._until(lambda: self._is_pulled() or (path in self._pushed and not self._working))
        if self._is_pulled():
            return list((await self.ask_about("diagnostic", source) or {}).get("items") or ()), True
        while True:
            arrived, push = self._pushed[path]
            is_final = bool(push["diagnostics"]) or push.get("version") is not None
            await asyncio.sleep(arrived + (_QUIET_S if is_final else _QUIET_IF_DOUBTFUL_S) - time.monotonic())
            await self._until(lambda: not self._working)
            if self._pushed[path][1] is push:
                return list(push["diagnostics"] or ()), is_final

    def _send_open(self, path: str, text: str) -> None:
        self._open[path] = next(self._versions)
        language = self.registration.language_id or language_of(path)
        document = {"uri": Path(path).as_uri(), "languageId": language, "version": self._open[path], "text": text}
        self._connection.notify("textDocument/didOpen", {"textDocument": document})

    def _send_close(self, path: str) -> None:
        del self._open[path]
        self._pushed.pop(path, None)
        self._connection.notify("textDocument/didClose", {"textDocument": {"uri": Path(path).as_uri()}})

    def _reopen(self, events: dict[str, FileEvent]) -> bool:
        """A server that takes no file events still goes back to the disk for a document that is closed."""
        if len(events) > _MOST_REOPENED or FileEvent.DELETED in events.values():
            return False
        for path in events:
            self._send_open(path, "")
            self._send_close(path)
        return True

    async def _ping(self) -> bool:
        """The protocol has no ping, but a server must refuse a request that it does not know."""
        try:
            with suppress(ToolError):
                await asyncio.wait_for(self._connection.request("$/ping", {}), _PROMPT_S)
        except TimeoutError:
            return False
        return True

    async def _until(self, condition: Callable[[], bool]) -> None:
        while True:
            self._connection.raise_if_closed()
            if condition():
                return
            self._news.clear()
            await self._news.wait()

    def _is_pulled(self) -> bool:
        return self.offers("diagnostic") or bool(self._registered("textDocument/diagnostic"))

    def _registered(self, method: str) -> list[JsonObject]:
        return [entry.get("registerOptions") or {} for entry in self._dynamic.values() if entry["method"] == method]

    def _on_message(self, method: str, params: Any) -> Any:
        self._news.set()
        match method:
            case "textDocument/publishDiagnostics":
                path = path_of(params["uri"])
                if path in self._open and params.get("version") in (None, self._open[path]):
                    self._pushed[path] = time.monotonic(), params
            case "$/progress" if params["value"].get("kind") == "begin":
                self._working.add(params["token"])
            case "$/progress" if params["value"].get("kind") == "end":
                self._working.discard(params["token"])
            case "client/registerCapability":
                self._dynamic.update({entry["id"]: entry for entry in params["registrations"]})
            case "client/unregisterCapability":
                # The protocol itself misspells this key.
                for entry in params.get("unregisterations", ()):
                    self._dynamic.pop(entry["id"], None)
            case "workspace/configuration":
                return [self._sections.get(item.get("section")) for item in params["items"]]
            case "workspace/workspaceFolders":
                return workspace_folders(self.root)
            case "workspace/applyEdit":
                return {"applied": False}
            case "window/workDoneProgress/create" | "window/showMessageRequest" | "workspace/diagnostic/refresh":
                pass
            case _:
                raise NotImplementedError
        return None

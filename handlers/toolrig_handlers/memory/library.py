"""Both scopes' notes and the model, behind one asynchronous face."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from toolrig import Location, Runtime, Service, ToolError
from toolrig.jail.workspace import SCRATCH_FOLDER
from toolrig.settings.sources import config_folder, user_state_folder
from toolrig_generated.models.memory import Retrieval, Scope
from toolrig_handlers.memory import search
from toolrig_handlers.memory.markdown import Note
from toolrig_handlers.memory.model import EmbeddingModel, Loaded
from toolrig_handlers.memory.note_file import NoteFile
from toolrig_handlers.memory.search import Found
from toolrig_handlers.memory.vectors import Vectors

logger = logging.getLogger(__name__)

Value = TypeVar("Value")

_FILE = "MEMORY.md"
_BATCH = 8
_PATIENCE_S = 2


@dataclass(frozen=True, slots=True)
class Recall:
    found: list[Found]
    total: int
    retrieval: Retrieval
    model: str | None = None
    remark: str = ""


class Memories(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        own = Location(runtime.workspace.root, (SCRATCH_FOLDER, _FILE))
        # People keep their configuration behind symlinks, and only they can write there.
        shared = (config_folder() / _FILE).resolve()
        self._note_files: dict[Scope, NoteFile] = {
            "workspace": NoteFile("workspace", own, runtime.state_dir / "memory.db", own.relative),
            "global": NoteFile(
                "global", Location(shared.parent, (shared.name,)), user_state_folder() / "memory.db", str(shared)
            ),
        }
        self._vectors: dict[tuple[Scope, str], Vectors] = {}
        self._model = runtime.services.get(EmbeddingModel)
        self._thread = ThreadPoolExecutor(1, "memory")
        self._embedding: asyncio.Task[None] | None = None
        self._has_news = False

    def path(self, scope: Scope) -> str:
        return self._note_files[scope].shown_as

    async def write(self, scope: Scope, note: Note) -> bool:
        def add() -> bool:
            note_file = self._changeable(self._note_files[scope])
            if scope == "workspace":
                self.runtime.workspace.scratch(_FILE)
            else:
                note_file.file.root.mkdir(parents=True, exist_ok=True)
            note_file.prepare()
            return note_file.add(note)

        created = await self._in_thread(add)
        self._embed_soon()
        return created

    async def forget(self, text: str, removed: list[Found]) -> None:
        """Fills `removed` as it goes, so that a failure in the second scope does not hide what the first lost."""

        def forget() -> None:
            for note_file in [self._changeable(note_file) for note_file in self._prepared()]:
                removed.extend(Found(note_file.scope, note) for note in note_file.forget(text))

        await self._in_thread(forget)

    async def recall(self, query: str, limit: int) -> Recall:
        note_files = await self._in_thread(self._prepared)
        total = await self._in_thread(lambda: sum(note_file.count() for note_file in note_files))
        if not query:
            return Recall(await self._in_thread(lambda: search.newest(note_files, limit)), total, "recent")
        if not total:
            return Recall([], 0, "lexical", remark="There are no notes yet.")
        embedding = self._embed_soon()
        if (loaded := self._model.loaded) and (target := await self._model.embed(loaded, [query])):
            vectors = [self._vectors_of(note_file, loaded) for note_file in note_files]
            # A note that was just written is worth waiting for. A long backlog is not.
            if 0 < await self._in_thread(lambda: sum(own.waiting() for own in vectors)) <= 4 * _BATCH:
                await asyncio.wait([embedding], timeout=_PATIENCE_S)

            def hybrid() -> Recall:
                waiting = sum(own.waiting() for own in vectors)
                remark = f"{waiting} notes are not embedded yet, and were searched by words only." if waiting else ""
                found = search.best(note_files, query, [own.similarities(target[0]) for own in vectors], limit)
                return Recall(found, total, "hybrid", loaded.name, remark)

            return await self._in_thread(hybrid)
        found = await self._in_thread(lambda: search.best(note_files, query, None, limit))
        return Recall(found, total, "lexical", remark=f"Searched by words only: {self._model.why_not}.")

    async def close(self) -> None:
        for note_file in self._note_files.values():
            await self._in_thread(note_file.store.close)
        self._thread.shutdown()

    def _prepared(self) -> list[NoteFile]:
        note_files = self._in_use()
        for note_file in note_files:
            note_file.prepare()
        return note_files

    def _in_use(self) -> list[NoteFile]:
        return [note_file for note_file in self._note_files.values() if note_file.is_in_use()]

    def _changeable(self, note_file: NoteFile) -> NoteFile:
        file = note_file.file.absolute
        if file.parent == self.runtime.workspace.root and file.name in (_FILE, "CLAUDE.md"):
            raise ToolError(
                "denied_path", f"The global memory is {file}, the workspace's own file. Edit it with the file tools."
            )
        return note_file

    def _vectors_of(self, note_file: NoteFile, loaded: Loaded) -> Vectors:
        return self._vectors.setdefault((note_file.scope, loaded.fingerprint), Vectors(note_file, loaded.fingerprint))

    def _embed_soon(self) -> asyncio.Task[None]:
        self._has_news = True
        loading = self._model.start()
        if self._embedding is None or self._embedding.done():
            self._embedding = self.runtime.spawn(self._embed_backlog(loading))
        return self._embedding

    async def _embed_backlog(self, loading: asyncio.Task[None] | None) -> None:
        if loading:
            await loading
        try:
            while self._has_news and (loaded := self._model.loaded):
                self._has_news = False
                for note_file in self._in_use():
                    while await self._embed_batch(self._vectors_of(note_file, loaded), loaded):
                        pass
        except ToolError as error:
            logger.warning("Notes could not be embedded: %s", error.message)

    async def _embed_batch(self, vectors: Vectors, loaded: Loaded) -> bool:
        batch = await self._in_thread(lambda: vectors.next_batch(_BATCH))
        embedded = await self._model.embed(loaded, list(batch.values())) if batch else None
        if embedded:
            await self._in_thread(lambda: vectors.keep(list(batch), embedded))
        return bool(embedded)

    async def _in_thread(self, work: Callable[[], Value]) -> Value:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

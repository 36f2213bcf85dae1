"""A file's vectors from one model. Notes are embedded in the order of their ids, so the last id marks the progress."""

from collections.abc import Sequence

from toolrig_handlers.memory.note_file import INDEX, NoteFile

_AFTER_LAST = "id > (SELECT coalesce(max(note_id), 0) FROM note_vectors WHERE model = ?)"


class Vectors:
    def __init__(self, note_file: NoteFile, model: str) -> None:
        self._note_file = note_file
        self._model = model
        self._ids: list[int] = []
        self._matrix = bytearray()

    def waiting(self) -> int:
        return int(self._note_file.rows(f"SELECT count(*) FROM notes WHERE {_AFTER_LAST}", (self._model,))[0][0])

    def next_batch(self, size: int) -> dict[int, str]:
        query = f"SELECT id, text FROM notes WHERE {_AFTER_LAST} ORDER BY id LIMIT ?"
        return {row["id"]: row["text"] for row in self._note_file.rows(query, (self._model, size))}

    def keep(self, note_ids: Sequence[int], vectors: Sequence[bytes]) -> None:
        # Meanwhile a note may have been forgotten, or embedded by another server.
        with self._note_file.store.transaction(INDEX) as db:
            db.executemany(
                "INSERT OR IGNORE INTO note_vectors SELECT id, ?, ? FROM notes WHERE id = ?",
                [(self._model, vector, note_id) for note_id, vector in zip(note_ids, vectors, strict=True)],
            )

    def similarities(self, query: bytes) -> dict[int, float]:
        import numpy

        self._load_newer()
        stored = self._note_file.rows("SELECT count(*) FROM note_vectors WHERE model = ?", (self._model,))[0][0]
        if stored != len(self._ids):
            self._ids, self._matrix = [], bytearray()
            self._load_newer()
        target = numpy.frombuffer(query, "<f4")
        matrix = numpy.frombuffer(self._matrix, "<f4").reshape(-1, len(target))
        # Unlike `@`, this wakes no pool of threads, which costs more than the sum on a busy machine.
        return dict(zip(self._ids, numpy.einsum("ij,j->i", matrix, target).tolist(), strict=True))

    def _load_newer(self) -> None:
        query = "SELECT note_id, vector FROM note_vectors WHERE model = ? AND note_id > ? ORDER BY note_id"
        for note_id, vector in self._note_file.rows(query, (self._model, self._ids[-1] if self._ids else 0)):
            self._ids.append(note_id)
            self._matrix += vector

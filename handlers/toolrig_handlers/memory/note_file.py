"""One scope's notes. MEMORY.md is the original, and the index is brought up to it before every use."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from toolrig import Location, Tables, ToolError
from toolrig.engines.files import encodings
from toolrig.state.store import Store
from toolrig_generated.models.memory import Scope
from toolrig_handlers.memory import markdown, terms
from toolrig_handlers.memory.markdown import Note

logger = logging.getLogger(__name__)

INDEX = Tables(
    "memory",
    [
        """
        CREATE TABLE notes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key TEXT NOT NULL UNIQUE,
            category TEXT NOT NULL,
            folded TEXT NOT NULL,
            text TEXT NOT NULL,
            tags TEXT NOT NULL,
            date TEXT
        );
        CREATE INDEX notes_by_category ON notes (category);
        CREATE VIRTUAL TABLE note_terms USING fts5 (
            terms, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
        );
        CREATE TABLE note_vectors (
            note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
            model TEXT NOT NULL,
            vector BLOB NOT NULL,
            PRIMARY KEY (note_id, model)
        );
        CREATE INDEX note_vectors_by_model ON note_vectors (model, note_id);
        CREATE TABLE indexed_file (checksum TEXT NOT NULL);
        INSERT INTO indexed_file VALUES ('');
        """
    ],
)

_LARGEST_FILE_BYTES = 64 * 1024 * 1024


class NoteFile:
    """Use it from one thread. The index's write lock is also the file's lock among servers."""

    def __init__(self, scope: Scope, file: Location, index: Path, shown_as: str) -> None:
        self.scope = scope
        self.file = file
        self.shown_as = shown_as
        self.store = Store(index)
        self._is_written = False

    def is_in_use(self) -> bool:
        return os.path.lexists(self.file.absolute) or self.store.path.exists()

    def prepare(self) -> None:
        """Pick up what a person, or a server that was killed halfway, did to the file."""
        if self.store.was_removed():
            self.store.close()
            self.store = Store(self.store.path)
        self.store.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.rows("SELECT checksum FROM indexed_file")[0][0] != _checksum(self._read()):
            # What is deleted is overwritten, and does not linger in the index's free pages.
            self.rows("PRAGMA secure_delete = ON")
            with self.store.transaction(INDEX) as db:
                self._index(db, self._read())

    def add(self, note: Note) -> bool:
        """False if the note is there already."""
        with self._changing() as db:
            data = self._read()
            self._index(db, data)
            if db.execute("SELECT 1 FROM notes WHERE key = ?", (note.key,)).fetchall():
                return False
            data = self._append(data, note.as_item())
            self._is_written = True
            _insert(db, note)
            db.execute("UPDATE indexed_file SET checksum = ?", (_checksum(data),))
        return True

    def forget(self, text: str) -> list[Note]:
        """Take out the notes that contain `text`. Every other line of the file stays as it is."""
        self.rows("PRAGMA secure_delete = ON")
        with self._changing() as db:
            data = self._read()
            encoding = self._encoding(data)
            lines = markdown.lines_of(data[len(encoding.bom) :].decode(encoding.codec, encoding.lossless))
            removed: dict[str, Note] = {}
            doomed: set[int] = set()
            for written, numbers in markdown.notes_in([encoding.shown(line) for line in lines]):
                note = written.redacted()
                if text in written.text or text in note.text:
                    removed[note.key] = note
                    doomed.update(numbers)
            if not removed:
                return []
            kept = "".join(line for number, line in enumerate(lines) if number not in doomed)
            data = encoding.bom + kept.encode(encoding.codec, encoding.lossless)
            self._replace(data)
            self._is_written = True
            self._index(db, data)
            db.execute("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
        with suppress(ToolError):
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        return list(removed.values())

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        return self.store.rows(INDEX, sql, parameters)

    def ids(self, query: str, *parameters: object) -> list[int]:
        """The `id` column of a query. One row for all of them is several times faster than a row each."""
        found: list[int] = json.loads(self.rows(f"SELECT json_group_array(id) FROM ({query})", parameters)[0][0])
        return found

    def count(self) -> int:
        return int(self.rows("SELECT count(*) FROM notes")[0][0])

    def note(self, note_id: int) -> Note | None:
        row = self.store.row(INDEX, "SELECT * FROM notes WHERE id = ?", (note_id,))
        return Note(row["text"], row["category"], tuple(json.loads(row["tags"])), row["date"]) if row else None

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """Once the file is written, the change stands. An index that could not follow catches up at its next use."""
        self._is_written = False
        try:
            with self.store.transaction(INDEX) as db:
                yield db
        except ToolError as error:
            if not self._is_written:
                raise
            logger.warning("The index of %s is behind: %s", self.shown_as, error.message)

    def _index(self, db: sqlite3.Connection, data: bytes) -> None:
        checksum = _checksum(data)
        if db.execute("SELECT checksum FROM indexed_file").fetchall()[0][0] == checksum:
            return
        encoding = self._encoding(data)
        written = markdown.notes_in(markdown.lines_of(encoding.decode(data[len(encoding.bom) :])))
        wanted = {note.key: note for note in (note.redacted() for note, _ in written)}
        for note_id, key, date in db.execute("SELECT id, key, date FROM notes").fetchall():
            if (note := wanted.pop(key, None)) is None:
                db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
                db.execute("DELETE FROM note_terms WHERE rowid = ?", (note_id,))
            elif note.date != date:
                db.execute("UPDATE notes SET date = ? WHERE id = ?", (note.date, note_id))
        for note in wanted.values():
            _insert(db, note)
        db.execute("UPDATE indexed_file SET checksum = ?", (checksum,))

    def _read(self) -> bytes:
        try:
            with self.file.reader() as file:
                if os.fstat(file.fileno()).st_size > _LARGEST_FILE_BYTES:
                    raise ToolError("too_large", f"{self.shown_as} is over 64 MiB. Shorten it.")
                return file.read()
        except ToolError as error:
            if error.code != "not_found":
                raise
            return b""

    def _encoding(self, data: bytes) -> encodings.Encoding:
        if encoding := encodings.detect(data):
            return encoding
        raise ToolError("not_a_file", f"{self.shown_as} is not text. Save it as UTF-8, or move it away.")

    def _append(self, data: bytes, item: str) -> bytes:
        """Returns the file's new content."""
        encoding = self._encoding(data)
        if encoding.codec != "utf-8":
            # An editor saved it in an encoding that may not hold the new note.
            data = encoding.decode(data[len(encoding.bom) :]).encode()
            self._replace(data)
        lead = markdown.HEADER if not data else "" if data.endswith(b"\n") else "\n"
        addition = (lead + item).replace("\n", "\r\n" if data.endswith(b"\r\n") else "\n").encode()
        with os.fdopen(self.file.open(os.O_WRONLY | os.O_APPEND | os.O_CREAT), "ab", buffering=0) as file:
            end = file.tell()
            if file.write(addition) != len(addition):
                file.truncate(end)
                raise ToolError("disk_full", f"{self.shown_as} has no room for the note. Free some space.")
        return data + addition

    def _replace(self, data: bytes) -> None:
        self.file.replace(data, mode=os.lstat(self.file.absolute).st_mode & 0o777, durable=True)


def _checksum(data: bytes) -> str:
    # A size and a time would miss an edit made within one tick of the file system's clock.
    return f"{len(data)}:{zlib.crc32(data)}"


def _insert(db: sqlite3.Connection, note: Note) -> None:
    searchable = " ".join((note.text, *note.tags))
    note_id = db.execute(
        "INSERT INTO notes (key, category, folded, text, tags, date) VALUES (?, ?, ?, ?, ?, ?)",
        (note.key, note.category, terms.folded(searchable), note.text, json.dumps(note.tags), note.date),
    ).lastrowid
    db.execute("INSERT INTO note_terms (rowid, terms) VALUES (?, ?)", (note_id, terms.of_note(searchable)))

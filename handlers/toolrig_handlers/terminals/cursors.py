"""Places in terminals under short, rising numbers, which every server on the state folder understands."""

import json
from dataclasses import asdict

from toolrig.base.errors import ToolError
from toolrig.state.store import Store, Tables
from toolrig_handlers.terminals.backend import Terminal
from toolrig_handlers.terminals.places import Place

START = 0

_KEPT = 20_000
LARGEST_CURSOR = 2**63 - 1
_TABLES = Tables(
    "terminal_cursors",
    [
        """
        CREATE TABLE terminal_cursors (
            id INTEGER PRIMARY KEY AUTOINCREMENT, terminal TEXT NOT NULL, place TEXT NOT NULL
        );
        CREATE INDEX terminal_cursors_by_terminal ON terminal_cursors (terminal)
        """
    ],
)


class Cursors:
    def __init__(self, store: Store) -> None:
        self._store = store

    def number(self, terminal: Terminal, place: Place) -> int:
        """A terminal that shows nothing new keeps its number."""
        key, text = _key(terminal), json.dumps(asdict(place))
        newest = "SELECT id, place FROM terminal_cursors WHERE terminal = ? ORDER BY id DESC LIMIT 1"
        row = self._store.row(_TABLES, newest, (key,))
        if row is not None and row["place"] == text:
            return int(row["id"])
        with self._store.transaction(_TABLES) as database:
            number = database.execute("INSERT INTO terminal_cursors VALUES (NULL, ?, ?)", (key, text)).lastrowid
            assert number is not None
            database.execute("DELETE FROM terminal_cursors WHERE id <= ?", (number - _KEPT,))
        return number

    def place(self, terminal: Terminal, number: int) -> Place:
        if number == START:
            return Place.after([])
        query = "SELECT place FROM terminal_cursors WHERE id = ? AND terminal = ?"
        row = self._store.row(_TABLES, query, (min(number, LARGEST_CURSOR), _key(terminal)))
        if row is None:
            raise ToolError(
                "invalid_argument", f"`cursor` is not from this terminal, or is too old. Leave it out, or pass {START}."
            )
        return Place(**json.loads(row["place"]))

    def forget(self, terminal: Terminal) -> None:
        self._store.rows(_TABLES, "DELETE FROM terminal_cursors WHERE terminal = ?", (_key(terminal),))


def _key(terminal: Terminal) -> str:
    return str(terminal.origin.mark)

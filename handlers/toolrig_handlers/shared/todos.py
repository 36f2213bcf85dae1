"""One todo list per Logical Session, and one for the workspace."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from toolrig.base.errors import ToolError
from toolrig.core.services import Service
from toolrig.engines.sessions import mirrors
from toolrig.engines.sessions.sessions import Sessions
from toolrig.engines.sessions.tables import TASKS
from toolrig_generated.models.notes import Todo

_WORKSPACE_LIST = "workspace"
_MARKDOWN = {
    "pending": "- [ ] {}",
    "in_progress": "- [ ] {} **(in progress)**",
    "completed": "- [x] {}",
    "cancelled": "- [ ] ~~{}~~ (cancelled)",
}


@dataclass(frozen=True, slots=True)
class Written:
    todos: list[Todo]
    warnings: list[str]


class Todos(Service):
    """Its methods block, so give them to `store.run`."""

    def read(self, session_id: str | None) -> list[Todo]:
        query = "SELECT todos FROM todo_lists WHERE name = ?"
        row = self.runtime.store.row(TASKS, query, (session_id or _WORKSPACE_LIST,))
        return [Todo(**todo) for todo in json.loads(row["todos"])] if row else []

    def write(self, session_id: str | None, todos: Sequence[Todo]) -> Written:
        """Replace the list. Only the first todo that is in progress stays so."""
        extra = [place for place, todo in enumerate(todos) if todo.status == "in_progress"][1:]
        kept = [
            todo.model_copy(update={"status": "pending"}) if place in extra else todo
            for place, todo in enumerate(todos)
        ]
        warnings = [f"Only one todo can be in progress, so {len(extra)} went back to pending."] if extra else []
        name = session_id or _WORKSPACE_LIST
        as_json = json.dumps([todo.model_dump() for todo in kept], ensure_ascii=False, indent=2) + "\n"
        # The mirrors are written under the database's lock, so that two servers leave them in the same order.
        with self.runtime.store.transaction(TASKS) as db:
            label = self.runtime.services.get(Sessions).get(session_id).label if session_id else None
            db.execute("REPLACE INTO todo_lists VALUES (?, ?, ?)", (name, session_id, as_json))
            try:
                mirrors.write(self.runtime.workspace, name, as_json, _markdown(label or name, kept))
            except ToolError as error:
                warnings.append(f"The list is saved, but not its copies for people: {error.message}")
        return Written(kept, warnings)


def _markdown(title: str, todos: Sequence[Todo]) -> str:
    lines = [_MARKDOWN[todo.status].format(" ".join(todo.content.split())) for todo in todos]
    return "\n".join([f"# Todos: {' '.join(title.split())}", "", *lines, ""])

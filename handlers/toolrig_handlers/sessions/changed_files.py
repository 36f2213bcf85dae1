"""The paths that a Logical Session changed. The change journal keeps only the newest changes; a long task has more."""

from collections.abc import Iterable

from toolrig.core.services import Service
from toolrig.engines.sessions.tables import TASKS


class ChangedFiles(Service):
    def note(self, session_id: str, paths: Iterable[str]) -> None:
        # Replacing a row makes it the newest.
        with self.runtime.store.transaction(TASKS) as db:
            db.executemany(
                "REPLACE INTO changed_files SELECT session_id, ? FROM logical_sessions WHERE session_id = ?",
                [(path, session_id) for path in paths],
            )

    def newest(self, session_id: str, limit: int) -> list[str]:
        query = "SELECT path FROM changed_files WHERE session_id = ? ORDER BY rowid DESC LIMIT ?"
        return [row["path"] for row in self.runtime.store.rows(TASKS, query, (session_id, limit))]

    def count(self, session_id: str) -> int:
        query = "SELECT count(*) FROM changed_files WHERE session_id = ?"
        return int(self.runtime.store.rows(TASKS, query, (session_id,))[0][0])

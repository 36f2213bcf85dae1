"""Keeping the history within its age and size. A pruned change keeps its row, so that lists can say that it is gone."""

import sqlite3

from toolrig.engines.checkpoints.history import ENTRY_BYTES, OUTSIDE, History
from toolrig.engines.checkpoints.tables import HISTORY
from toolrig.settings import Settings

_DAY_S = 86_400
_BETWEEN_AGE_CHECKS_S = 3_600
_ROWS_OUTLIVE_CONTENTS_S = 365 * _DAY_S
# Pruning goes a little further than it must, so that the next change does not begin it again.
_TARGET_SHARE = 0.9


def prune_if_due(history: History, settings: Settings, now: float) -> None:
    [totals] = history.store.rows(HISTORY, "SELECT * FROM totals")
    is_full = totals["stored_bytes"] > settings.checkpoint_max_bytes
    if not is_full and abs(now - totals["pruned_at"]) < _BETWEEN_AGE_CHECKS_S:
        return
    with history.store.transaction(HISTORY) as database:
        expiry = now - settings.checkpoint_max_age_days * _DAY_S
        expired = database.execute("SELECT id FROM steps WHERE NOT pruned AND time < ?", (expiry,)).fetchall()
        stored = totals["stored_bytes"]
        if expired or is_full:
            stored = _prune(history, database, [change_id for (change_id,) in expired])
        target = settings.checkpoint_max_bytes * _TARGET_SHARE
        while is_full and stored > target and (chosen := _from_the_busiest(database, stored - target)):
            stored = _prune(history, database, chosen)
        for table in ("steps", "checkpoints"):
            database.execute(f"DELETE FROM {table} WHERE time < ?", (expiry - _ROWS_OUTLIVE_CONTENTS_S,))
        database.execute("UPDATE totals SET pruned_at = ?", (now,))


def _from_the_busiest(database: sqlite3.Connection, excess: float) -> list[str]:
    """The oldest changes of whichever task holds the most, so that a busy task pushes out only its own history."""
    query = "SELECT * FROM steps WHERE NOT pruned AND moment < (SELECT moment FROM totals) ORDER BY sequence DESC"
    tasks: dict[str | None, list[sqlite3.Row]] = {}
    for row in database.execute(query).fetchall():
        tasks.setdefault(OUTSIDE if row["tool"] == OUTSIDE else row["logical_session_id"], []).append(row)
    held = {task: sum(row["bytes"] for row in rows) for task, rows in tasks.items()}
    chosen = []
    while excess > 0 and held:
        busiest = max(held, key=held.__getitem__)
        oldest = tasks[busiest].pop()
        chosen.append(oldest["id"])
        excess -= oldest["bytes"]
        held[busiest] -= oldest["bytes"]
        if not tasks[busiest]:
            del held[busiest]
    return chosen


def _prune(history: History, database: sqlite3.Connection, change_ids: list[str]) -> int:
    """Returns the bytes that are still stored."""
    for change_id in change_ids:
        database.execute("UPDATE steps SET pruned = 1 WHERE id = ?", (change_id,))
        database.execute("DELETE FROM entries WHERE change_id = ?", (change_id,))
    history.contents.drop_unused(database)
    recount = """
        UPDATE totals SET stored_bytes = (SELECT total(size) FROM contents) + ? * (SELECT count(*) FROM entries)
        RETURNING stored_bytes
    """
    return int(database.execute(recount, (ENTRY_BYTES,)).fetchall()[0][0])

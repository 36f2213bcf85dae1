"""The tables of a workspace's `history.db`. It stands apart from `state.db`, as indexing holds its lock for seconds.

Paths are blobs, since a name need not be UTF-8. A moment is the number of a scan that found changes.
"""

from toolrig.state.store import Tables

HISTORY = Tables(
    "checkpoints",
    [
        """
        CREATE TABLE indexed_paths (
            folder BLOB NOT NULL,
            name BLOB NOT NULL,
            state TEXT NOT NULL,
            signature TEXT NOT NULL,  -- a file's status when read; `listed` for a folder whose names are all here
            PRIMARY KEY (folder, name)
        ) WITHOUT ROWID;
        CREATE TABLE contents (
            digest TEXT NOT NULL UNIQUE,
            size INTEGER NOT NULL,
            data BLOB  -- null for a large one, which is a file beside the database
        );
        CREATE TABLE steps (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            tool TEXT NOT NULL,
            call_id TEXT NOT NULL,
            logical_session_id TEXT,
            time REAL NOT NULL,
            moment INTEGER NOT NULL,  -- of its last entry
            by_command INTEGER NOT NULL,
            reverts TEXT,  -- for an undo, the change that it took back
            summary TEXT NOT NULL DEFAULT '',
            running TEXT NOT NULL DEFAULT '{}',
            bytes INTEGER NOT NULL DEFAULT 0,
            undone INTEGER NOT NULL DEFAULT 0,
            pruned INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX steps_by_session ON steps (logical_session_id, sequence);
        CREATE TABLE entries (
            change_id TEXT NOT NULL,
            path BLOB NOT NULL,
            moment INTEGER NOT NULL,
            before TEXT,
            after TEXT,
            shared INTEGER NOT NULL,  -- calls overlapped, and each of them has this entry
            PRIMARY KEY (change_id, path, moment)
        ) WITHOUT ROWID;
        CREATE INDEX entries_by_path ON entries (path, moment);
        CREATE TABLE checkpoints (
            id TEXT PRIMARY KEY,
            label TEXT,
            logical_session_id TEXT,
            time REAL NOT NULL,
            moment INTEGER NOT NULL
        );
        CREATE TABLE totals (
            indexed INTEGER NOT NULL,  -- whether the whole workspace has been walked once
            paths INTEGER NOT NULL,
            tree_bytes INTEGER NOT NULL,  -- of the files in the index
            stored_bytes INTEGER NOT NULL,
            moment INTEGER NOT NULL,
            pruned_at REAL NOT NULL
        );
        INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0)
        """
    ],
)

PRAGMA user_version = 2;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
CREATE TABLE transfer_ends (
            id TEXT PRIMARY KEY,
            path TEXT NOT NULL,
            overwrite INTEGER NOT NULL,
            touched_at REAL NOT NULL,
            staging BLOB,  -- at a destination: the absolute path of the folder that holds the partial copy
            inode TEXT,    -- of the finished copy, written down just before it is moved into place
            receipt TEXT   -- what the copy held, as JSON
        , workspace BLOB, logical_session_id TEXT);
INSERT INTO migrations VALUES ('transfers', 3);
INSERT INTO transfer_ends VALUES ('0750d0d5744c5d8e-from', 'data.txt', 0, 1798514722.4621472, NULL, NULL, NULL, CAST('@ROOT@/worker' AS BLOB), NULL);

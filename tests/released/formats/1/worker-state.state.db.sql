PRAGMA user_version = 1;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
CREATE TABLE transfer_ends (
            id TEXT PRIMARY KEY,
            path TEXT NOT NULL,
            overwrite INTEGER NOT NULL,
            touched_at REAL NOT NULL,
            staging BLOB,  -- at a destination: the absolute path of the folder that holds the partial copy
            inode TEXT,    -- of the finished copy, written down just before it is moved into place
            receipt TEXT   -- what the copy held, as JSON
        );
INSERT INTO migrations VALUES ('transfers', 1);
INSERT INTO transfer_ends VALUES ('413b66a54208577e-from', 'data.txt', 0, 1798188675.0805635, NULL, NULL, NULL);

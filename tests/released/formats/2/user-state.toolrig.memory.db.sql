PRAGMA user_version = 2;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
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
INSERT INTO migrations VALUES ('memory', 1);
INSERT INTO notes VALUES (1, 'f7bae551be04e28bed6f8454f131e79b', 'preference', 'answers should be short.', 'Answers should be short.', '[]', '2026-12-29');
DELETE FROM note_terms_data;
INSERT INTO note_terms_data VALUES (1, X'0104');
INSERT INTO note_terms_data VALUES (10, X'000000000101010001010101');
INSERT INTO note_terms_data VALUES (137438953473, X'000000280730616e7377657201020201026265010204010573686f72740102050403756c64010203040b070a');
DELETE FROM note_terms_idx;
INSERT INTO note_terms_idx VALUES (1, X'', 2);
DELETE FROM note_terms_content;
INSERT INTO note_terms_content VALUES (1, 'answers should be short');
DELETE FROM note_terms_docsize;
INSERT INTO note_terms_docsize VALUES (1, X'04');
DELETE FROM note_terms_config;
INSERT INTO note_terms_config VALUES ('version', 4);
INSERT INTO indexed_file VALUES ('149:514058384');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('notes', 1);

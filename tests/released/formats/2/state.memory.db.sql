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
INSERT INTO notes VALUES (1, '3ce6ef53c68f283dc925fbee0438f666', 'decision', 'money is kept in integer cents. billing', 'Money is kept in integer cents.', '["billing"]', '2026-12-29');
DELETE FROM note_terms_data;
INSERT INTO note_terms_data VALUES (1, X'0107');
INSERT INTO note_terms_data VALUES (10, X'000000000101010001010101');
INSERT INTO note_terms_data VALUES (137438953473, X'0000003e053062696c6c010208010463656e740102070102696e010205030374656701020602017301020301046b65707401020401056d6f6e656901020204090907080609');
DELETE FROM note_terms_idx;
INSERT INTO note_terms_idx VALUES (1, X'', 2);
DELETE FROM note_terms_content;
INSERT INTO note_terms_content VALUES (1, 'money is kept in integer cents billing');
DELETE FROM note_terms_docsize;
INSERT INTO note_terms_docsize VALUES (1, X'07');
DELETE FROM note_terms_config;
INSERT INTO note_terms_config VALUES ('version', 4);
INSERT INTO indexed_file VALUES ('164:2775178870');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('notes', 1);

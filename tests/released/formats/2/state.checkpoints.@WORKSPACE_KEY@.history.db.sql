PRAGMA user_version = 2;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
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
INSERT INTO migrations VALUES ('checkpoints', 1);
INSERT INTO indexed_paths VALUES (X'', X'2e6c6f67', 'file:644:4:f4472a14b6160e58b35bfeb710d23d240ab59402cc84bc7b5a579c7373849295', '4 1798514674226508874 4106590 1798514674226508874');
INSERT INTO indexed_paths VALUES (X'', X'612e747874', 'file:644:8:131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6', '8 1798514674880543777 4106591 1798514674906508842');
INSERT INTO indexed_paths VALUES (X'', X'6e6577', 'folder:755:0:', 'listed');
INSERT INTO indexed_paths VALUES (X'', X'72756e2e7368', 'file:755:5:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74', '5 1798514673797742429 4106589 1798514675306508823');
INSERT INTO indexed_paths VALUES (X'', X'746f2e747874', 'file:644:6:2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017', '6 1798514673797702109 4106588 1798514675046508836');
INSERT INTO indexed_paths VALUES (X'6e6577', X'6d6164652e747874', 'file:644:5:9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004', '5 1798514674769142657 4114552 1798514674769142657');
INSERT INTO contents VALUES ('6f4792b265fe72790b344fd3ef5294701d9d087bed9fce815c0f4bbad6d2ed87', 10, X'6f6e650d0a74776f0d0a');
INSERT INTO contents VALUES ('2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017', 6, X'6d6f7665640a');
INSERT INTO contents VALUES ('a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74', 5, X'747275650a');
INSERT INTO contents VALUES ('26d0bac9f0c7a35b2f3322a0f4ad4517265f56b2c0f4b2ed7cb5cbd30c5868e2', 5, X'6c6561660a');
INSERT INTO contents VALUES ('c743096592b5348bf15f6110aba191fe93c56c241d4268263e9255a22d46ba12', 6, X'616c6f6e650a');
INSERT INTO contents VALUES ('f4472a14b6160e58b35bfeb710d23d240ab59402cc84bc7b5a579c7373849295', 4, X'72616e0a');
INSERT INTO contents VALUES ('564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2', 3, X'6e6f0a');
INSERT INTO contents VALUES ('9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004', 5, X'6d6164650a');
INSERT INTO contents VALUES ('131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6', 8, X'6f6e650d0a320d0a');
INSERT INTO steps VALUES (1, 'ch_37c05769797b', 'outside', '', NULL, 1798514673.8659272, 1, 0, NULL, '', '{}', 3200, 0, 0);
INSERT INTO steps VALUES (2, 'ch_3d9c11290856', 'run_shell', 'c_967de67257004fbb', NULL, 1798514674.2701237, 2, 1, NULL, 'echo ran >> .log', '{}', 400, 0, 0);
INSERT INTO steps VALUES (3, 'ch_94482aba469b', 'file_write', 'c_880fb02b7b8c40bf', NULL, 1798514674.505627, 3, 0, NULL, '', '{}', 400, 1, 0);
INSERT INTO steps VALUES (4, 'ch_62620bbcb59d', 'file_undo', 'c_061b0fb2b489ea50', NULL, 1798514674.6683753, 4, 0, 'ch_94482aba469b', '', '{}', 403, 0, 0);
INSERT INTO steps VALUES (5, 'ch_14496b55440d', 'file_write', 'c_aea0d13245b0db6c', 's_dd394774635fdd2606308999', 1798514674.7884493, 5, 0, NULL, '', '{}', 800, 0, 0);
INSERT INTO steps VALUES (6, 'ch_bffd9a1f326c', 'file_edit', 'c_f6930e78f22b8d44', 's_dd394774635fdd2606308999', 1798514674.9278638, 6, 0, NULL, '', '{}', 410, 0, 0);
INSERT INTO steps VALUES (7, 'ch_608b5b352634', 'file_move', 'c_73f010229249808c', NULL, 1798514675.0720482, 7, 0, NULL, '', '{}', 806, 0, 0);
INSERT INTO steps VALUES (8, 'ch_6995232bb83b', 'file_delete', 'c_4ce1c4f29d1bb01e', NULL, 1798514675.211298, 8, 0, NULL, '', '{}', 1205, 0, 0);
INSERT INTO steps VALUES (9, 'ch_7d98ebaae023', 'file_patch', 'c_c96f6ed6f0ef4b6b', NULL, 1798514675.3208508, 9, 0, NULL, '', '{}', 1211, 0, 0);
INSERT INTO entries VALUES ('ch_14496b55440d', X'6e6577', 5, NULL, 'folder:755:0:', 0);
INSERT INTO entries VALUES ('ch_14496b55440d', X'6e65772f6d6164652e747874', 5, NULL, 'file:644:5:9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'612e747874', 1, NULL, 'file:644:10:6f4792b265fe72790b344fd3ef5294701d9d087bed9fce815c0f4bbad6d2ed87', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'66726f6d2e747874', 1, NULL, 'file:644:6:2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'6f6c64', 1, NULL, 'folder:755:0:', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'6f6c642f6f6e6c792e747874', 1, NULL, 'file:644:6:c743096592b5348bf15f6110aba191fe93c56c241d4268263e9255a22d46ba12', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'72756e2e7368', 1, NULL, 'file:644:5:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'74726565', 1, NULL, 'folder:755:0:', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'747265652f6c6561662e747874', 1, NULL, 'file:644:5:26d0bac9f0c7a35b2f3322a0f4ad4517265f56b2c0f4b2ed7cb5cbd30c5868e2', 0);
INSERT INTO entries VALUES ('ch_37c05769797b', X'747265652f6c696e6b', 1, NULL, 'link:0:0:6c6561662e747874', 0);
INSERT INTO entries VALUES ('ch_3d9c11290856', X'2e6c6f67', 2, NULL, 'file:644:4:f4472a14b6160e58b35bfeb710d23d240ab59402cc84bc7b5a579c7373849295', 0);
INSERT INTO entries VALUES ('ch_608b5b352634', X'66726f6d2e747874', 7, 'file:644:6:2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017', NULL, 0);
INSERT INTO entries VALUES ('ch_608b5b352634', X'746f2e747874', 7, NULL, 'file:644:6:2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017', 0);
INSERT INTO entries VALUES ('ch_62620bbcb59d', X'7265677265742e747874', 4, 'file:644:3:564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2', NULL, 0);
INSERT INTO entries VALUES ('ch_6995232bb83b', X'74726565', 8, 'folder:755:0:', NULL, 0);
INSERT INTO entries VALUES ('ch_6995232bb83b', X'747265652f6c6561662e747874', 8, 'file:644:5:26d0bac9f0c7a35b2f3322a0f4ad4517265f56b2c0f4b2ed7cb5cbd30c5868e2', NULL, 0);
INSERT INTO entries VALUES ('ch_6995232bb83b', X'747265652f6c696e6b', 8, 'link:0:0:6c6561662e747874', NULL, 0);
INSERT INTO entries VALUES ('ch_7d98ebaae023', X'6f6c64', 9, 'folder:755:0:', NULL, 0);
INSERT INTO entries VALUES ('ch_7d98ebaae023', X'6f6c642f6f6e6c792e747874', 9, 'file:644:6:c743096592b5348bf15f6110aba191fe93c56c241d4268263e9255a22d46ba12', NULL, 0);
INSERT INTO entries VALUES ('ch_7d98ebaae023', X'72756e2e7368', 9, 'file:644:5:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74', 'file:755:5:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74', 0);
INSERT INTO entries VALUES ('ch_94482aba469b', X'7265677265742e747874', 3, NULL, 'file:644:3:564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2', 0);
INSERT INTO entries VALUES ('ch_bffd9a1f326c', X'612e747874', 6, 'file:644:10:6f4792b265fe72790b344fd3ef5294701d9d087bed9fce815c0f4bbad6d2ed87', 'file:644:8:131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6', 0);
INSERT INTO checkpoints VALUES ('cp_4afa9f39da79', 'before the work', NULL, 1798514674.0306828, 1);
INSERT INTO totals VALUES (1, 6, 28, 8852, 9, 1798514673.8876898);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('steps', 9);

PRAGMA user_version = 2;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
CREATE TABLE listeners (
            port INTEGER PRIMARY KEY,
            instance TEXT NOT NULL,
            base_url TEXT NOT NULL,
            on_demand INTEGER NOT NULL,
            opened_at REAL NOT NULL
        );
CREATE TABLE file_changes (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            state TEXT NOT NULL,
            ticket INTEGER NOT NULL,
            tool TEXT NOT NULL,
            call_id TEXT NOT NULL,
            logical_session_id TEXT,
            time REAL NOT NULL,
            kept INTEGER NOT NULL DEFAULT 1,
            kept_bytes INTEGER NOT NULL DEFAULT 0,
            outcome TEXT NOT NULL DEFAULT '{}'
        , workspace BLOB);
CREATE TABLE file_diffs (change_id TEXT PRIMARY KEY REFERENCES file_changes (id) ON DELETE CASCADE, diff TEXT);
CREATE TABLE file_steps (
            change_id TEXT NOT NULL REFERENCES file_changes (id) ON DELETE CASCADE,
            position INTEGER NOT NULL,
            step TEXT NOT NULL,
            PRIMARY KEY (change_id, position)
        ) WITHOUT ROWID
        ;
CREATE INDEX file_changes_kept ON file_changes (workspace, kept, sequence, kept_bytes);
CREATE INDEX file_changes_in_order ON file_changes (workspace, sequence)
        ;
CREATE TABLE file_locks (ticket INTEGER PRIMARY KEY AUTOINCREMENT, instance TEXT NOT NULL, keys TEXT NOT NULL, workspace BLOB);
CREATE TABLE jobs (
            job_id TEXT PRIMARY KEY,
            status TEXT NOT NULL,
            updated_at REAL NOT NULL,
            record TEXT NOT NULL
        );
CREATE INDEX jobs_by_status ON jobs (status);
CREATE TABLE transfer_ends (
            id TEXT PRIMARY KEY,
            path TEXT NOT NULL,
            overwrite INTEGER NOT NULL,
            touched_at REAL NOT NULL,
            staging BLOB,  -- at a destination: the absolute path of the folder that holds the partial copy
            inode TEXT,    -- of the finished copy, written down just before it is moved into place
            receipt TEXT   -- what the copy held, as JSON
        , workspace BLOB);
CREATE TABLE auth_clients (
            id TEXT PRIMARY KEY,
            metadata TEXT NOT NULL,
            secret_digest TEXT,
            created_at REAL NOT NULL,
            approved INTEGER NOT NULL DEFAULT 0
        );
CREATE TABLE auth_grants (
            id TEXT PRIMARY KEY,
            client_id TEXT,
            name TEXT NOT NULL,
            scopes TEXT NOT NULL,
            resource TEXT,
            created_at REAL NOT NULL
        );
CREATE TABLE auth_tokens (
            digest TEXT PRIMARY KEY,
            grant_id TEXT NOT NULL REFERENCES auth_grants ON DELETE CASCADE,
            kind TEXT NOT NULL,
            scopes TEXT NOT NULL,
            expires_at REAL,
            spent INTEGER NOT NULL DEFAULT 0,
            binding TEXT
        );
CREATE INDEX auth_tokens_by_grant ON auth_tokens (grant_id);
CREATE TABLE logical_sessions (
            session_id TEXT PRIMARY KEY,
            label TEXT,
            objective TEXT,
            status TEXT NOT NULL,
            progress TEXT NOT NULL DEFAULT '{}',
            created_at REAL NOT NULL,
            updated_at REAL NOT NULL,
            last_agent_activity REAL NOT NULL,
            last_seq INTEGER NOT NULL DEFAULT 0
        );
CREATE INDEX logical_sessions_by_age ON logical_sessions (status, updated_at);
CREATE TABLE session_activity (
            session_id TEXT NOT NULL REFERENCES logical_sessions ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            ts REAL NOT NULL,
            type TEXT NOT NULL,
            actor TEXT NOT NULL,
            data TEXT NOT NULL,
            PRIMARY KEY (session_id, seq)
        );
CREATE TABLE calls_in_flight (
            call_id TEXT PRIMARY KEY,
            session_id TEXT NOT NULL REFERENCES logical_sessions ON DELETE CASCADE,
            instance_id TEXT NOT NULL,
            tool TEXT NOT NULL,
            actor TEXT NOT NULL,
            purpose TEXT,
            machine TEXT,
            started_at REAL NOT NULL
        );
CREATE INDEX calls_in_flight_by_session ON calls_in_flight (session_id);
CREATE TABLE plans (
            session_id TEXT PRIMARY KEY REFERENCES logical_sessions ON DELETE CASCADE,
            plan_id TEXT NOT NULL,
            objective TEXT NOT NULL,
            status TEXT NOT NULL,
            steps TEXT NOT NULL,
            note TEXT,
            revision INTEGER NOT NULL DEFAULT 1,
            created_at REAL NOT NULL,
            updated_at REAL NOT NULL,
            continuation_count INTEGER NOT NULL DEFAULT 0,
            continuation_paused INTEGER NOT NULL DEFAULT 0,
            continuation_claim_id TEXT,
            continuation_retry_after REAL,
            last_continuation_at REAL
        );
CREATE TABLE changed_files (
            session_id TEXT NOT NULL REFERENCES logical_sessions ON DELETE CASCADE,
            path TEXT NOT NULL,
            PRIMARY KEY (session_id, path)
        );
CREATE TABLE todo_lists (
            name TEXT PRIMARY KEY,
            session_id TEXT UNIQUE REFERENCES logical_sessions ON DELETE CASCADE,
            todos TEXT NOT NULL
        );
CREATE TABLE submitted_results (
            session_id TEXT PRIMARY KEY REFERENCES logical_sessions ON DELETE CASCADE,
            result TEXT NOT NULL,
            summary TEXT,
            submitted_at REAL NOT NULL
        );
CREATE TABLE grants (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL, machine TEXT,
            logical_session_id TEXT, instance TEXT, given_at REAL NOT NULL, workspace TEXT NOT NULL
        );
CREATE TABLE live_logins (digest TEXT PRIMARY KEY, kind TEXT NOT NULL, expires_at REAL NOT NULL);
CREATE TABLE live_app_key (id INTEGER PRIMARY KEY CHECK (id = 1), key TEXT NOT NULL);
CREATE TABLE idempotency (
            key TEXT PRIMARY KEY, tool TEXT NOT NULL, request TEXT NOT NULL, claimed_at REAL NOT NULL,
            owner TEXT, result TEXT
        );
CREATE INDEX idempotency_by_age ON idempotency (claimed_at)
        ;
CREATE TABLE terminal_cursors (
            id INTEGER PRIMARY KEY AUTOINCREMENT, terminal TEXT NOT NULL, place TEXT NOT NULL
        );
CREATE INDEX terminal_cursors_by_terminal ON terminal_cursors (terminal)
        ;
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            copy TEXT NOT NULL,
            path TEXT NOT NULL,
            filename TEXT NOT NULL,
            media_type TEXT NOT NULL,
            inline INTEGER NOT NULL,
            bytes INTEGER NOT NULL,
            created_at REAL NOT NULL,
            expires_at REAL NOT NULL,
            max_downloads INTEGER NOT NULL,
            downloads INTEGER NOT NULL
        );
CREATE TABLE gateway_servers (name TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE worker_invites (
            code_hash TEXT PRIMARY KEY, name TEXT, workdir TEXT, expires_at REAL NOT NULL, uses_left INTEGER NOT NULL
        );
CREATE TABLE workers (
            id TEXT PRIMARY KEY,
            token_hash TEXT NOT NULL UNIQUE,
            name TEXT UNIQUE,  -- NULL once revoked. The row stays, so that the worker can be told.
            workdir TEXT NOT NULL DEFAULT '',
            info TEXT NOT NULL DEFAULT '{}',
            tools TEXT NOT NULL DEFAULT '{}',
            last_seen REAL NOT NULL,
            resets INTEGER NOT NULL DEFAULT 0
        );
CREATE TABLE live_questions (id TEXT PRIMARY KEY, instance TEXT NOT NULL, question TEXT NOT NULL, answer TEXT);
INSERT INTO migrations VALUES ('listeners', 1);
INSERT INTO migrations VALUES ('file_changes', 2);
INSERT INTO migrations VALUES ('file_locks', 2);
INSERT INTO migrations VALUES ('jobs', 1);
INSERT INTO migrations VALUES ('transfers', 2);
INSERT INTO migrations VALUES ('auth', 1);
INSERT INTO migrations VALUES ('tasks', 1);
INSERT INTO migrations VALUES ('grants', 1);
INSERT INTO migrations VALUES ('live_credentials', 1);
INSERT INTO migrations VALUES ('idempotency', 1);
INSERT INTO migrations VALUES ('terminal_cursors', 1);
INSERT INTO migrations VALUES ('links', 1);
INSERT INTO migrations VALUES ('gateway', 1);
INSERT INTO migrations VALUES ('workers', 1);
INSERT INTO migrations VALUES ('live_questions', 1);
INSERT INTO listeners VALUES (42217, '9e365b7c2148416d', '@URL@', 0, 1798512924.0475056);
INSERT INTO file_changes VALUES (1, 'ch_9c833f81459c', 'undone', 2, 'file_write', 'c_5c26ae59fa75b893', NULL, 1798512927.2317524, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (2, 'ch_03507b3a89b4', 'done', 3, 'file_write', 'c_193af5ed89eb117f', 's_d4e335ccfc7dd1992c401f96', 1798512927.2955048, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (3, 'ch_1db90a5874a4', 'done', 4, 'file_edit', 'c_c047fd56ba88948c', 's_d4e335ccfc7dd1992c401f96', 1798512927.323997, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (4, 'ch_ce293cd4776a', 'done', 5, 'file_move', 'c_a486ebe6be1c1c6f', NULL, 1798512927.3583462, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (5, 'ch_1cc608845951', 'done', 6, 'file_delete', 'c_ac3633e7d69906da', NULL, 1798512927.3949912, 1, 5, '{"tree": null}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (6, 'ch_7530636c7a3c', 'done', 7, 'file_patch', 'c_1148a4e195d508f1', NULL, 1798512927.4407175, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_diffs VALUES ('ch_9c833f81459c', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_03507b3a89b4', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_1db90a5874a4', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_ce293cd4776a', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_1cc608845951', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_7530636c7a3c', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_03507b3a89b4', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_03507b3a89b4', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_1cc608845951', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_1cc608845951/0/tree"}');
INSERT INTO file_steps VALUES ('ch_1db90a5874a4', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_1db90a5874a4/0/a.txt", "in_place": false}');
INSERT INTO file_steps VALUES ('ch_7530636c7a3c', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_7530636c7a3c/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_7530636c7a3c', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_7530636c7a3c', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO file_steps VALUES ('ch_ce293cd4776a', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO jobs VALUES ('job_57e5856e9849', 'succeeded', 1798512927.715504, '{"job_id": "job_57e5856e9849", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "9e365b7c2148416d", "created_at": 1798512927.5469046, "updated_at": 1798512927.715504, "last_started_at": 1798512927.5469046, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798512927.675319, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 6388380244507623424, "keeper_pid": 5406, "pid": 5413}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_9c4204120fae', 'failed', 1798512927.9074514, '{"job_id": "job_9c4204120fae", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "9e365b7c2148416d", "created_at": 1798512927.7592745, "updated_at": 1798512927.9074514, "last_started_at": 1798512927.7592745, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798512927.8822038, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5212579520787251200, "keeper_pid": 5440, "pid": 5441}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_f57d565038a1', 'running', 1798512928.0105562, '{"job_id": "job_f57d565038a1", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "9e365b7c2148416d", "created_at": 1798512927.9334705, "updated_at": 1798512928.0105562, "last_started_at": 1798512927.9334705, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 8585932686361624576, "keeper_pid": 5446, "pid": 5447}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_78ae25a3c654', 'running', 1798512941.643181, '{"job_id": "job_78ae25a3c654", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "26fa012db6fb3160", "order": {"source": {"worker": "w_308b1e7aae42be83", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "9e365b7c2148416d", "created_at": 1798512941.4919317, "updated_at": 1798512941.643181, "last_started_at": 1798512941.4919317, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 0, "total_bytes": 1000, "chunks": 0}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO transfer_ends VALUES ('26fa012db6fb3160', 'copy.txt', 0, 1798512941.5810478, CAST('@ROOT@/workspace/.toolrig-transfer-26fa012db6fb3160' AS BLOB), NULL, NULL, CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO auth_clients VALUES ('848eeaf5-b04a-4a2a-bccc-e0521e4c0021', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"848eeaf5-b04a-4a2a-bccc-e0521e4c0021"}', '6ce908c4e49491b8ef7d931bd6b5018b8a67e18578ef13d7c6fb362f67f0a41a', 1798512928.1379838, 1);
INSERT INTO auth_grants VALUES ('g_c7568be6807a', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798512924.714907);
INSERT INTO auth_grants VALUES ('g_37bb885d844a', '848eeaf5-b04a-4a2a-bccc-e0521e4c0021', 'Chat', 'shell:read', '@URL@/mcp', 1798512928.1815746);
INSERT INTO auth_grants VALUES ('g_92121e482958', NULL, 'backup', 'shell:read', NULL, 1798512930.4046147);
INSERT INTO auth_tokens VALUES ('31c3e452f016b9d406ced4fbf41e52fd8f285b1e1da9aaf8d9bc775260e115bc', 'g_c7568be6807a', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1806288924.7163477, 0, NULL);
INSERT INTO auth_tokens VALUES ('bfe1091eb7f47e69115e3fa4068f6aa40026c70e1522bb63e7ae1e6b8a483a28', 'g_37bb885d844a', 'code', 'shell:read', 1798513048.181966, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('592fd7681fb924106bb5932786fc19094c9c3acfafc7ec62920dfc39307c8ca1', 'g_37bb885d844a', 'access', 'shell:read', 1798516528.195104, 0, NULL);
INSERT INTO auth_tokens VALUES ('562b94adeda4fc9a469bf6234b10c3305eab99a7950cc9422df72e8e8f6127d2', 'g_37bb885d844a', 'refresh', 'shell:read', 1801104928.1951542, 0, NULL);
INSERT INTO auth_tokens VALUES ('0c377a795ff83470c9ebf172c2c8d5a77b41fe6d90706b7e9f08eea0989a1bdd', 'g_92121e482958', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_8391a2ceaf2b23b2aadc8b14', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798512924.959995, 1798512925.067452, 1798512925.067452, 3);
INSERT INTO logical_sessions VALUES ('s_d4e335ccfc7dd1992c401f96', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798512925.1463797}', 1798512925.0781982, 1798512941.0538452, 1798512941.0538452, 7);
INSERT INTO logical_sessions VALUES ('s_fe9170478f444b83cb46767a', 'granted', NULL, 'active', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798512925.727276, 1798512926.7671342, 1798512926.7671342, 2);
INSERT INTO session_activity VALUES ('s_8391a2ceaf2b23b2aadc8b14', 1, 1798512924.960314, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_8391a2ceaf2b23b2aadc8b14', 2, 1798512925.0521433, 'tool.completed', 'agent', '{"call_id": "c_b9f57e6de2cda140", "tool": "submit_result", "ok": true, "duration_ms": 13.8, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_8391a2ceaf2b23b2aadc8b14', 3, 1798512925.0674334, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 1, 1798512925.0783913, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 2, 1798512925.1033165, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 3, 1798512925.1310985, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 4, 1798512925.1464334, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 5, 1798512925.1773703, 'tool.completed', 'agent', '{"call_id": "c_f862deb31a883b4e", "tool": "todo_write", "ok": true, "duration_ms": 15.5, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_fe9170478f444b83cb46767a', 1, 1798512925.727567, 'session.started', 'agent', '{"fields": ["label"]}');
INSERT INTO session_activity VALUES ('s_fe9170478f444b83cb46767a', 2, 1798512926.7671163, 'tool.completed', 'agent', '{"call_id": "c_6a5d842e9db81af3", "tool": "run_shell", "ok": true, "duration_ms": 80.9, "arguments": {"command": "echo granted"}}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 6, 1798512927.2994115, 'tool.completed', 'agent', '{"call_id": "c_193af5ed89eb117f", "tool": "file_write", "ok": true, "duration_ms": 8.7, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_d4e335ccfc7dd1992c401f96', 7, 1798512927.3396492, 'tool.completed', 'agent', '{"call_id": "c_c047fd56ba88948c", "tool": "file_edit", "ok": true, "duration_ms": 23.1, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_efa11c3723495662', 's_d4e335ccfc7dd1992c401f96', '9e365b7c2148416d', 'ask_user', 'agent', NULL, NULL, 1798512941.053897);
INSERT INTO plans VALUES ('s_d4e335ccfc7dd1992c401f96', 'p_5b914f4b754dc512', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798512925.1028154, 1798512925.1312609, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_d4e335ccfc7dd1992c401f96', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_d4e335ccfc7dd1992c401f96', 'a.txt');
INSERT INTO todo_lists VALUES ('s_d4e335ccfc7dd1992c401f96', 's_d4e335ccfc7dd1992c401f96', '[
  {
    "content": "Lists",
    "status": "completed"
  },
  {
    "content": "Tables",
    "status": "in_progress"
  }
]
');
INSERT INTO todo_lists VALUES ('workspace', NULL, '[
  {
    "content": "Tidy up 整理",
    "status": "pending"
  }
]
');
INSERT INTO submitted_results VALUES ('s_8391a2ceaf2b23b2aadc8b14', '{"parsers": 2}', 'There are two.', 1798512925.045697);
INSERT INTO grants VALUES ('g_7c29af9cdc4e', 'command', 'echo granted *', NULL, 's_fe9170478f444b83cb46767a', NULL, 1798512926.7443695, '@ROOT@/workspace');
INSERT INTO live_logins VALUES ('635d30f63207e236c8a3e000e30018acb12c379c6203f8fcc1fd806c1162b155', 'login', 1799117730.8560917);
INSERT INTO live_app_key VALUES (1, '7FT32Zb41OQmDJ3i5A20v8vrqKFjDjrBTNrZGeKgJTw');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798512927.504885, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_57e5856e9849", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798512927.5469046, "updated_at": 1798512927.6650505, "last_started_at": 1798512927.5469046, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 6, "attempts": 1, "progress": null, "result": null, "pid": 5413}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '8107923012528898048', '{"line": 0, "column": 0, "last_line": 0, "screen": 0, "contexts": [0, 0, 0]}');
INSERT INTO terminal_cursors VALUES (2, '8107923012528898048', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('12e734e9b8272810418738f8acbb80f0a6431b9452169f05', '573ae8f335e7c3c92fbaaf8cdb1d8d87', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798512930.9359174, 1798520130.9359174, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798512931.0395615,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798512931.161365}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig__eL63r34HK13Gw8teRhoE1V_B3_a0Svot_LWTV59nK0"}},"enabled":false,"keep_alive":false,"updated_at":1798512931.1985922}');
INSERT INTO gateway_servers VALUES ('times-past', '{"name":"times-past","launch":{"transport":"sse","args":[],"cwd":".","url":"@URL@/sse","env":{},"headers":{}},"enabled":false,"keep_alive":false,"updated_at":1798512931.2198496}');
INSERT INTO worker_invites VALUES ('55d86ae971b71258f40481dec2d0f6192112bccf3ee91a0207896fa0b86eda83', 'spare', 'builds', 1798513540.9892223, 1);
INSERT INTO workers VALUES ('w_308b1e7aae42be83', '43fceae2d1b5e5f2804d9851d1b0898f439bcb5cc4afe7911ad234c5a79b8f81', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 6159, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "642699bc40500898", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "014941bc95767aac", "run_shell": "85d13160bc5989f8", "run_python": "b23ff09bec450787", "code_run": "d361441916a3bd58", "file_read": "84291afb641af31d", "image_view": "f7fd3533e8399087", "file_write": "8e20457a9dae07d9", "file_edit": "6986f626a86b6ee8", "file_patch": "8ed4b0d219599b1a", "file_delete": "a4c59d4e895ea768", "file_move": "c03a8b91cfe90aa8", "file_undo": "055248f5e2bbbb1a", "git_status": "25fb665bcd019d1e", "git_diff": "9464814d107f8973", "git_log": "d1794a348b8ba4a4", "git_commit": "7d7490653f820d71", "job_start": "051942052beebf9d", "job_list": "bc627eb461e7833f", "job_get": "3987841b681857ad", "job_tail": "d6df8465993c31e8", "job_stop": "5a75bdf1590614cf", "job_retry": "b83752bd4518806a", "live_peek": "f405e009254489fe", "lsp_diagnostics": "320e382444e02e93", "lsp_definition": "cda83ef2b5ce5d27", "lsp_references": "683af30a83aef921", "lsp_hover": "c60a8a9a1ed4eafd", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "44461566689fe758", "file_list": "b536667cf731023e", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "a49dc9aa3eda1034", "shell_start": "0eb4196fc0b10148", "shell_send": "918b55ae2f5b4e8d", "shell_read": "db8f670a16ce6cbe", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798512940.9593349, 0);
INSERT INTO live_questions VALUES ('q_dfc50560f0cc3cd6689a5641', '9e365b7c2148416d', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "offers": [], "diff": "", "call_id": "c_efa11c3723495662", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 2);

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
        , workspace BLOB, logical_session_id TEXT);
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
INSERT INTO migrations VALUES ('transfers', 3);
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
INSERT INTO listeners VALUES (34515, '909d66afbae0460b', '@URL@', 0, 1798514660.747703);
INSERT INTO file_changes VALUES (1, 'ch_94482aba469b', 'undone', 2, 'file_write', 'c_880fb02b7b8c40bf', NULL, 1798514674.489544, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (2, 'ch_14496b55440d', 'done', 3, 'file_write', 'c_aea0d13245b0db6c', 's_dd394774635fdd2606308999', 1798514674.7687063, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (3, 'ch_bffd9a1f326c', 'done', 4, 'file_edit', 'c_f6930e78f22b8d44', 's_dd394774635fdd2606308999', 1798514674.8800163, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (4, 'ch_608b5b352634', 'done', 5, 'file_move', 'c_73f010229249808c', NULL, 1798514675.0473685, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (5, 'ch_6995232bb83b', 'done', 6, 'file_delete', 'c_4ce1c4f29d1bb01e', NULL, 1798514675.159634, 1, 5, '{"tree": null}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (6, 'ch_7d98ebaae023', 'done', 7, 'file_patch', 'c_c96f6ed6f0ef4b6b', NULL, 1798514675.2961235, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_diffs VALUES ('ch_94482aba469b', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_14496b55440d', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_bffd9a1f326c', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_608b5b352634', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_6995232bb83b', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_7d98ebaae023', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_14496b55440d', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_14496b55440d', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_608b5b352634', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO file_steps VALUES ('ch_6995232bb83b', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_6995232bb83b/0/tree"}');
INSERT INTO file_steps VALUES ('ch_7d98ebaae023', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_7d98ebaae023/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_7d98ebaae023', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_7d98ebaae023', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO file_steps VALUES ('ch_bffd9a1f326c', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_bffd9a1f326c/0/a.txt", "in_place": false}');
INSERT INTO jobs VALUES ('job_9e9b8ca772d5', 'succeeded', 1798514675.8765674, '{"job_id": "job_9e9b8ca772d5", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "909d66afbae0460b", "created_at": 1798514675.619472, "updated_at": 1798514675.8765674, "last_started_at": 1798514675.619472, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798514675.7827983, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5631177434658242560, "keeper_pid": 19837, "pid": 19838}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace", "slurm": null}');
INSERT INTO jobs VALUES ('job_3bdad077f615', 'failed', 1798514676.2790956, '{"job_id": "job_3bdad077f615", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "909d66afbae0460b", "created_at": 1798514676.019478, "updated_at": 1798514676.2790956, "last_started_at": 1798514676.019478, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798514676.2174902, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5116432731126890496, "keeper_pid": 19865, "pid": 19867}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace", "slurm": null}');
INSERT INTO jobs VALUES ('job_daad5ef2175c', 'succeeded', 1798514677.2000263, '{"job_id": "job_daad5ef2175c", "kind": "shell", "name": "sweep", "command": "echo task $SLURM_ARRAY_TASK_ID", "cwd": ".", "request": {"argv": ["sh", "-c", "echo task $SLURM_ARRAY_TASK_ID"], "slurm": {"cpus": null, "memory_mb": null, "gpus": null, "time_s": null, "nodes": null, "partition": null, "account": null, "array": "1-2"}}, "owner": "909d66afbae0460b", "created_at": 1798514676.3442113, "updated_at": 1798514677.2000263, "last_started_at": 1798514676.3442113, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798514677.0625088, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace", "slurm": {"id": "1", "accepted_at": 1798514676.453235, "tasks": {"succeeded": 2}, "state": "COMPLETED"}}');
INSERT INTO jobs VALUES ('job_71b48a2de628', 'running', 1798514677.59944, '{"job_id": "job_71b48a2de628", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "909d66afbae0460b", "created_at": 1798514677.3028855, "updated_at": 1798514677.59944, "last_started_at": 1798514677.3028855, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 7528001157742985216, "keeper_pid": 19959, "pid": 19960}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace", "slurm": null}');
INSERT INTO jobs VALUES ('job_c9a361fce969', 'running', 1798514726.4726017, '{"job_id": "job_c9a361fce969", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "0750d0d5744c5d8e", "order": {"source": {"worker": "w_90c297a061549703", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "909d66afbae0460b", "created_at": 1798514722.7356172, "updated_at": 1798514726.4726017, "last_started_at": 1798514722.7356172, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 257, "total_bytes": 1000, "chunks": 257}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace", "slurm": null}');
INSERT INTO transfer_ends VALUES ('0750d0d5744c5d8e', 'copy.txt', 0, 1798514722.979526, CAST('@ROOT@/workspace/.toolrig-transfer-0750d0d5744c5d8e' AS BLOB), NULL, NULL, CAST('@ROOT@/workspace' AS BLOB), NULL);
INSERT INTO auth_clients VALUES ('40abc443-f841-4728-9e6b-95ff3786233c', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"40abc443-f841-4728-9e6b-95ff3786233c"}', '79e2a939c94642cc29b4dafd8412f77a52626940f749346f12f42c74a91ba452', 1798514678.1251605, 1);
INSERT INTO auth_grants VALUES ('g_4da8a2f5b7d2', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798514665.7493598);
INSERT INTO auth_grants VALUES ('g_34ac21a089a2', '40abc443-f841-4728-9e6b-95ff3786233c', 'Chat', 'shell:read', '@URL@/mcp', 1798514678.3278341);
INSERT INTO auth_grants VALUES ('g_033e5ade9da1', NULL, 'backup', 'shell:read', NULL, 1798514687.233843);
INSERT INTO auth_tokens VALUES ('c5020c30222dc3c797ef29746be2df1369049b35e9a3b5439eba45f99018d046', 'g_4da8a2f5b7d2', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1806290665.7509181, 0, NULL);
INSERT INTO auth_tokens VALUES ('5e0283df4b97e6e0a63a7770433df6cd1152c6647e6f23e7c3fe03c68a63da23', 'g_34ac21a089a2', 'code', 'shell:read', 1798514798.3283813, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('0044180ce57987b4b803b646e36a77eed4ea555ec0647b89e90f47062ad059c8', 'g_34ac21a089a2', 'access', 'shell:read', 1798518278.3704832, 0, NULL);
INSERT INTO auth_tokens VALUES ('e734a09e7040f2fce3bb66c1b315a7a8ebc3f7de440f4f497242dec1ee264356', 'g_34ac21a089a2', 'refresh', 'shell:read', 1801106678.370567, 0, NULL);
INSERT INTO auth_tokens VALUES ('43512ed4a0daea542d384dad69729cb178027eef64370b40acb54cd3c27ab658', 'g_033e5ade9da1', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_7aefc153c6a48844f04cf333', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798514666.9781, 1798514667.328412, 1798514667.328412, 3);
INSERT INTO logical_sessions VALUES ('s_dd394774635fdd2606308999', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798514667.5519168}', 1798514667.375762, 1798514721.862797, 1798514721.862797, 7);
INSERT INTO logical_sessions VALUES ('s_ae5821b7a90c80edcffc93de', 'granted', NULL, 'active', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798514668.148318, 1798514672.0141582, 1798514672.0141582, 2);
INSERT INTO session_activity VALUES ('s_7aefc153c6a48844f04cf333', 1, 1798514666.9784067, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_7aefc153c6a48844f04cf333', 2, 1798514667.2575133, 'tool.completed', 'agent', '{"call_id": "c_f963acf69d65a667", "tool": "submit_result", "ok": true, "duration_ms": 39.6, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_7aefc153c6a48844f04cf333', 3, 1798514667.3283877, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 1, 1798514667.3760252, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 2, 1798514667.408455, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 3, 1798514667.4917746, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 4, 1798514667.5519798, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 5, 1798514667.6215723, 'tool.completed', 'agent', '{"call_id": "c_5f251ce0ee7ab170", "tool": "todo_write", "ok": true, "duration_ms": 36.7, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_ae5821b7a90c80edcffc93de', 1, 1798514668.148628, 'session.started', 'agent', '{"fields": ["label"]}');
INSERT INTO session_activity VALUES ('s_ae5821b7a90c80edcffc93de', 2, 1798514672.0141044, 'tool.completed', 'agent', '{"call_id": "c_f49592672630d5f4", "tool": "run_shell", "ok": true, "duration_ms": 543.1, "arguments": {"command": "echo granted"}}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 6, 1798514674.7990422, 'tool.completed', 'agent', '{"call_id": "c_aea0d13245b0db6c", "tool": "file_write", "ok": true, "duration_ms": 36.0, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_dd394774635fdd2606308999', 7, 1798514674.9683044, 'tool.completed', 'agent', '{"call_id": "c_f6930e78f22b8d44", "tool": "file_edit", "ok": true, "duration_ms": 138.8, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_a015568076b2b0dc', 's_dd394774635fdd2606308999', '909d66afbae0460b', 'ask_user', 'agent', NULL, NULL, 1798514721.8628848);
INSERT INTO plans VALUES ('s_dd394774635fdd2606308999', 'p_9a0a910d9e1f9e5f', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798514667.407928, 1798514667.4919345, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_dd394774635fdd2606308999', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_dd394774635fdd2606308999', 'a.txt');
INSERT INTO todo_lists VALUES ('s_dd394774635fdd2606308999', 's_dd394774635fdd2606308999', '[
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
INSERT INTO submitted_results VALUES ('s_7aefc153c6a48844f04cf333', '{"parsers": 2}', 'There are two.', 1798514667.2499986);
INSERT INTO grants VALUES ('g_aa06d2be4ec2', 'command', 'echo granted *', NULL, 's_ae5821b7a90c80edcffc93de', NULL, 1798514671.752528, '@ROOT@/workspace');
INSERT INTO live_logins VALUES ('d52dae0f80fc469d5bd9b210b852ba134303f1ce9379d4ebde9930837c934063', 'login', 1799119489.0010834);
INSERT INTO live_app_key VALUES (1, 'j4nIt7G2OwWWDMaBWQeM7lzvbJ4-BUU15mHkSpNjM60');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798514675.446781, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_9e9b8ca772d5", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798514675.619472, "updated_at": 1798514675.783793, "last_started_at": 1798514675.619472, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 6, "attempts": 1, "progress": null, "result": null, "pid": 19838}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '9145545409123319810', '{"line": 0, "column": 0, "last_line": 0, "screen": 0, "contexts": [0, 0, 0]}');
INSERT INTO terminal_cursors VALUES (2, '9145545409123319810', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('b706c9bdb6dd2dbf53cffb5e9c06187472ea50899dd20f9a', '08d7a101bb9f65024aa02fbc87c6a231', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798514689.1520853, 1798521889.1520853, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798514689.625089,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798514690.1568782}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig_P8xBhqD1GLwtE-n5XKY_sYU5K2UFsvxamOaDMlKPQHc"}},"enabled":false,"keep_alive":false,"updated_at":1798514690.311431}');
INSERT INTO gateway_servers VALUES ('times-past', '{"name":"times-past","launch":{"transport":"sse","args":[],"cwd":".","url":"@URL@/sse","env":{},"headers":{}},"enabled":false,"keep_alive":false,"updated_at":1798514690.4034898}');
INSERT INTO worker_invites VALUES ('6e7debf995690edb0206d29c60a54ba51b45e09f9d926941b1c5fdddcd6ce903', 'spare', 'builds', 1798515321.5990524, 1);
INSERT INTO workers VALUES ('w_90c297a061549703', 'ff31c9e70e7096036f6a451f08f63bf2cb2f2fdc64dfdfc05777d2b6ded13c9b', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 20947, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "1b3e1335627eeb0a", "checkpoint": "bb3ce518c849d028", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "7241dedb17cd81df", "run_shell": "e5bf8899b0621606", "run_python": "b052c97f7a0023cf", "code_run": "eaf5b3a545cb24bf", "file_read": "1edc6dcdc0e5f4a6", "image_view": "d25e7a27315072c2", "file_write": "8e20457a9dae07d9", "file_edit": "aded1762f161a1b2", "notebook_edit": "523968be64b0b7a9", "file_patch": "8ed4b0d219599b1a", "file_delete": "a4c59d4e895ea768", "file_move": "c03a8b91cfe90aa8", "file_undo": "1276d700f0615c44", "git_status": "25fb665bcd019d1e", "git_diff": "9464814d107f8973", "git_log": "fc3a723db207c728", "git_commit": "7d7490653f820d71", "job_start": "7915b6cfd2d52a54", "job_list": "28537d56983bfef5", "job_get": "a99b73682f0286af", "job_tail": "4fc44ca4e85214f3", "job_stop": "408cc18777ca55bc", "job_retry": "2135db2ebd4e4ba2", "live_peek": "f405e009254489fe", "lsp_diagnostics": "320e382444e02e93", "lsp_definition": "cda83ef2b5ce5d27", "lsp_references": "683af30a83aef921", "lsp_hover": "c60a8a9a1ed4eafd", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "44461566689fe758", "file_list": "e7e09739b52bded6", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "21d5e099fa1543d4", "file_outline": "34d7551d47115881", "shell_start": "0eb4196fc0b10148", "shell_send": "f75d3107ede222be", "shell_read": "fc0068a2a3edabb8", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798514721.4123538, 0);
INSERT INTO live_questions VALUES ('q_8766e52c10750eab3c2599b4', '909d66afbae0460b', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "offers": [], "diff": "", "call_id": "c_a015568076b2b0dc", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 2);

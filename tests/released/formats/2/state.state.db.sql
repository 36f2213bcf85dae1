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
INSERT INTO listeners VALUES (41099, '1ea10640056d4959', '@URL@', 0, 1798513256.62712);
INSERT INTO file_changes VALUES (1, 'ch_c73da42604f9', 'undone', 2, 'file_write', 'c_4916a1f32ad28b3c', NULL, 1798513259.989471, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (2, 'ch_b9e13a7a65fe', 'done', 3, 'file_write', 'c_e7c137f0ed3c7984', 's_427c137d6d91548e93924667', 1798513260.055969, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (3, 'ch_899afd4f7c1e', 'done', 4, 'file_edit', 'c_268604b91fd2727e', 's_427c137d6d91548e93924667', 1798513260.082515, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (4, 'ch_88b3b2630e83', 'done', 5, 'file_move', 'c_4b989d06bdda3e6d', NULL, 1798513260.1206257, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (5, 'ch_6caca9d1378b', 'done', 6, 'file_delete', 'c_681760d8ee2a1c56', NULL, 1798513260.1481562, 1, 5, '{"tree": null}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (6, 'ch_c8721edc5b57', 'done', 7, 'file_patch', 'c_751eb0ed825a2208', NULL, 1798513260.180533, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_diffs VALUES ('ch_c73da42604f9', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_b9e13a7a65fe', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_899afd4f7c1e', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_88b3b2630e83', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_6caca9d1378b', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_c8721edc5b57', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_6caca9d1378b', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_6caca9d1378b/0/tree"}');
INSERT INTO file_steps VALUES ('ch_88b3b2630e83', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO file_steps VALUES ('ch_899afd4f7c1e', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_899afd4f7c1e/0/a.txt", "in_place": false}');
INSERT INTO file_steps VALUES ('ch_b9e13a7a65fe', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_b9e13a7a65fe', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_c8721edc5b57', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_c8721edc5b57/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_c8721edc5b57', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_c8721edc5b57', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO jobs VALUES ('job_29786a1e37d2', 'succeeded', 1798513260.3438642, '{"job_id": "job_29786a1e37d2", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1ea10640056d4959", "created_at": 1798513260.2475793, "updated_at": 1798513260.3438642, "last_started_at": 1798513260.2475793, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798513260.3247402, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 6899239534932787200, "keeper_pid": 24054, "pid": 24055}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_cc793fc500f6', 'failed', 1798513260.4905252, '{"job_id": "job_cc793fc500f6", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1ea10640056d4959", "created_at": 1798513260.3751562, "updated_at": 1798513260.4905252, "last_started_at": 1798513260.3751562, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798513260.4768887, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 4947078657496580096, "keeper_pid": 24060, "pid": 24061}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_47f907faee69', 'running', 1798513260.590696, '{"job_id": "job_47f907faee69", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1ea10640056d4959", "created_at": 1798513260.5191944, "updated_at": 1798513260.590696, "last_started_at": 1798513260.5191944, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5545671164950478848, "keeper_pid": 24066, "pid": 24067}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_218e32cc1b8a', 'running', 1798513271.6152706, '{"job_id": "job_218e32cc1b8a", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "1cdc248a423c0b06", "order": {"source": {"worker": "w_1f83c2c3f8f714c6", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "1ea10640056d4959", "created_at": 1798513271.5307672, "updated_at": 1798513271.6152706, "last_started_at": 1798513271.5307672, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 0, "total_bytes": 1000, "chunks": 0}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO transfer_ends VALUES ('1cdc248a423c0b06', 'copy.txt', 0, 1798513271.5718307, CAST('@ROOT@/workspace/.toolrig-transfer-1cdc248a423c0b06' AS BLOB), NULL, NULL, CAST('@ROOT@/workspace' AS BLOB), NULL);
INSERT INTO auth_clients VALUES ('c33c4f1a-6d95-4f54-a9ad-1b848a874220', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"c33c4f1a-6d95-4f54-a9ad-1b848a874220"}', '1848560631614a8c021b49ae4005abe73360d1fcaf94a1b4975c354696c3cd78', 1798513260.722952, 1);
INSERT INTO auth_grants VALUES ('g_b45e48c91f19', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798513257.6253955);
INSERT INTO auth_grants VALUES ('g_f1f8b310af99', 'c33c4f1a-6d95-4f54-a9ad-1b848a874220', 'Chat', 'shell:read', '@URL@/mcp', 1798513260.7698717);
INSERT INTO auth_grants VALUES ('g_81b9d1a6745a', NULL, 'backup', 'shell:read', NULL, 1798513262.3091092);
INSERT INTO auth_tokens VALUES ('185b870e3d7478658e960ac761b1122015440d25d45e01c80450a6e59a5f2de8', 'g_b45e48c91f19', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1806289257.6287217, 0, NULL);
INSERT INTO auth_tokens VALUES ('dbe9a80727009f72e8c20efb905601e700a340b5e3192e6777a462f32c164ebb', 'g_f1f8b310af99', 'code', 'shell:read', 1798513380.7702317, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('49f8c3f573b53b36a3ea295c72ac0107b74966d778087db88d4df6c7f8989daf', 'g_f1f8b310af99', 'access', 'shell:read', 1798516860.7781928, 0, NULL);
INSERT INTO auth_tokens VALUES ('75b9c2e8ee8faa801a7067e4168f65cbf0a4d07f461c01167901e4ba8ef92288', 'g_f1f8b310af99', 'refresh', 'shell:read', 1801105260.778233, 0, NULL);
INSERT INTO auth_tokens VALUES ('2b21680deea84a88e1f9ae7c67bd86c0b2eadf4652066ab74bda97e905595b66', 'g_81b9d1a6745a', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_485c7c10f5cc89075c5625ee', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798513257.9807613, 1798513258.015561, 1798513258.015561, 3);
INSERT INTO logical_sessions VALUES ('s_427c137d6d91548e93924667', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798513258.0452557}', 1798513258.0211449, 1798513271.1673715, 1798513271.1673715, 7);
INSERT INTO logical_sessions VALUES ('s_cec9fb4ea0974d73dc8b7965', 'granted', NULL, 'active', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798513258.2669988, 1798513259.3412106, 1798513259.3412106, 2);
INSERT INTO session_activity VALUES ('s_485c7c10f5cc89075c5625ee', 1, 1798513257.9810271, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_485c7c10f5cc89075c5625ee', 2, 1798513258.0099173, 'tool.completed', 'agent', '{"call_id": "c_1f7fee5ba92c32ba", "tool": "submit_result", "ok": true, "duration_ms": 4.1, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_485c7c10f5cc89075c5625ee', 3, 1798513258.0155435, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 1, 1798513258.0213213, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 2, 1798513258.0302196, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 3, 1798513258.0396798, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 4, 1798513258.0452971, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 5, 1798513258.0787919, 'tool.completed', 'agent', '{"call_id": "c_f3fcb39c7f26e4a3", "tool": "todo_write", "ok": true, "duration_ms": 22.3, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_cec9fb4ea0974d73dc8b7965', 1, 1798513258.2672498, 'session.started', 'agent', '{"fields": ["label"]}');
INSERT INTO session_activity VALUES ('s_cec9fb4ea0974d73dc8b7965', 2, 1798513259.341174, 'tool.completed', 'agent', '{"call_id": "c_bda4d55f863f8cf2", "tool": "run_shell", "ok": true, "duration_ms": 124.4, "arguments": {"command": "echo granted"}}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 6, 1798513260.0629694, 'tool.completed', 'agent', '{"call_id": "c_e7c137f0ed3c7984", "tool": "file_write", "ok": true, "duration_ms": 9.2, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_427c137d6d91548e93924667', 7, 1798513260.1031451, 'tool.completed', 'agent', '{"call_id": "c_268604b91fd2727e", "tool": "file_edit", "ok": true, "duration_ms": 25.8, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_fdfa954597f7ac6b', 's_427c137d6d91548e93924667', '1ea10640056d4959', 'ask_user', 'agent', NULL, NULL, 1798513271.1674323);
INSERT INTO plans VALUES ('s_427c137d6d91548e93924667', 'p_65258cfc33f2cfc6', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798513258.0298145, 1798513258.0397968, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_427c137d6d91548e93924667', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_427c137d6d91548e93924667', 'a.txt');
INSERT INTO todo_lists VALUES ('s_427c137d6d91548e93924667', 's_427c137d6d91548e93924667', '[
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
INSERT INTO submitted_results VALUES ('s_485c7c10f5cc89075c5625ee', '{"parsers": 2}', 'There are two.', 1798513258.0084922);
INSERT INTO grants VALUES ('g_1f8a5dfe6507', 'command', 'echo granted *', NULL, 's_cec9fb4ea0974d73dc8b7965', NULL, 1798513259.2532167, '@ROOT@/workspace');
INSERT INTO live_logins VALUES ('5e16c54d46b469a4a3a3bc03bdec8f876ed751c5ef1fb584cf31f71d4a15f21b', 'login', 1799118062.5963788);
INSERT INTO live_app_key VALUES (1, '9czMxN6J0_3gizW18IDv6B_oeRg7dffMyltbpW9wGrI');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798513260.2228355, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_29786a1e37d2", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798513260.2475793, "updated_at": 1798513260.311338, "last_started_at": 1798513260.2475793, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 0, "attempts": 1, "progress": null, "result": null, "pid": 24055}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '4617796165134450689', '{"line": 0, "column": 0, "last_line": 0, "screen": 0, "contexts": [0, 0, 0]}');
INSERT INTO terminal_cursors VALUES (2, '4617796165134450689', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('a99b46fa737cac51402f93863b42844afb1502ee9f8d1496', '9d7d074c9fe50db70ca5173190e08bdb', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798513262.6230533, 1798520462.6230533, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798513262.6884227,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798513262.7833881}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig_rfvsk9c8eLRxDZEfqK1ifFO1uprQn6NsxzzpwOgkFiE"}},"enabled":false,"keep_alive":false,"updated_at":1798513262.8111386}');
INSERT INTO gateway_servers VALUES ('times-past', '{"name":"times-past","launch":{"transport":"sse","args":[],"cwd":".","url":"@URL@/sse","env":{},"headers":{}},"enabled":false,"keep_alive":false,"updated_at":1798513262.820959}');
INSERT INTO worker_invites VALUES ('1834ae8f44728df6919c138e1192564d44496e49587dd6f030f00d6dc8aae32e', 'spare', 'builds', 1798513871.0851707, 1);
INSERT INTO workers VALUES ('w_1f83c2c3f8f714c6', '7d7b3a1c1338bb07b48433f04cb355a721068083ce0ac01d5c165c590b874e99', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 24320, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "b2853004126b50ca", "checkpoint": "bb3ce518c849d028", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "9481644e46ce1db0", "run_shell": "ef3813040e39b104", "run_python": "82a82859287a26a4", "code_run": "51e583a148c21ad9", "file_read": "84291afb641af31d", "image_view": "f7fd3533e8399087", "file_write": "8e20457a9dae07d9", "file_edit": "6986f626a86b6ee8", "file_patch": "8ed4b0d219599b1a", "file_delete": "a4c59d4e895ea768", "file_move": "c03a8b91cfe90aa8", "file_undo": "1276d700f0615c44", "git_status": "25fb665bcd019d1e", "git_diff": "9464814d107f8973", "git_log": "fc3a723db207c728", "git_commit": "7d7490653f820d71", "job_start": "e5794833000cdb47", "job_list": "bc627eb461e7833f", "job_get": "3e5be04cc0606e0b", "job_tail": "3d925648c839db34", "job_stop": "cbbdbc583dcf055f", "job_retry": "37eec1c238d7da9d", "live_peek": "f405e009254489fe", "lsp_diagnostics": "320e382444e02e93", "lsp_definition": "cda83ef2b5ce5d27", "lsp_references": "683af30a83aef921", "lsp_hover": "c60a8a9a1ed4eafd", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "44461566689fe758", "file_list": "e7e09739b52bded6", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "a49dc9aa3eda1034", "shell_start": "0eb4196fc0b10148", "shell_send": "918b55ae2f5b4e8d", "shell_read": "db8f670a16ce6cbe", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798513271.042962, 0);
INSERT INTO live_questions VALUES ('q_a91956eef56b14714f7b22e7', '1ea10640056d4959', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "offers": [], "diff": "", "call_id": "c_fdfa954597f7ac6b", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 2);

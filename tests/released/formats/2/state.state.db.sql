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
INSERT INTO migrations VALUES ('live_credentials', 1);
INSERT INTO migrations VALUES ('idempotency', 1);
INSERT INTO migrations VALUES ('terminal_cursors', 1);
INSERT INTO migrations VALUES ('links', 1);
INSERT INTO migrations VALUES ('gateway', 1);
INSERT INTO migrations VALUES ('workers', 1);
INSERT INTO migrations VALUES ('live_questions', 1);
INSERT INTO listeners VALUES (40911, 'b09268c59dc54fe3', '@URL@', 0, 1798512539.848874);
INSERT INTO file_changes VALUES (1, 'ch_6b634a0a8936', 'undone', 2, 'file_write', 'c_fe36f7292a1f9c1a', NULL, 1798512540.8071866, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (2, 'ch_8060287c6fbe', 'done', 3, 'file_write', 'c_9b22f1f0f4d7f57f', 's_62fa927a71da2db8c98d892b', 1798512540.8340783, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (3, 'ch_ba2fd9017990', 'done', 4, 'file_edit', 'c_8dd064efb5e3ce11', 's_62fa927a71da2db8c98d892b', 1798512540.8451066, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (4, 'ch_32605f4bd83b', 'done', 5, 'file_move', 'c_c3ff06c7e7882f70', NULL, 1798512540.8595355, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (5, 'ch_d334f061924f', 'done', 6, 'file_delete', 'c_92b145879975d8c9', NULL, 1798512540.8719084, 1, 5, '{"tree": null}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (6, 'ch_61bcc3f2e886', 'done', 7, 'file_patch', 'c_90015763b1823c04', NULL, 1798512540.8852553, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_diffs VALUES ('ch_6b634a0a8936', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_8060287c6fbe', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_ba2fd9017990', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_32605f4bd83b', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_d334f061924f', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_61bcc3f2e886', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_32605f4bd83b', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO file_steps VALUES ('ch_61bcc3f2e886', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_61bcc3f2e886/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_61bcc3f2e886', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_61bcc3f2e886', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO file_steps VALUES ('ch_8060287c6fbe', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_8060287c6fbe', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_ba2fd9017990', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_ba2fd9017990/0/a.txt", "in_place": false}');
INSERT INTO file_steps VALUES ('ch_d334f061924f', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_d334f061924f/0/tree"}');
INSERT INTO jobs VALUES ('job_c93a50678ba3', 'succeeded', 1798512540.9712508, '{"job_id": "job_c93a50678ba3", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b09268c59dc54fe3", "created_at": 1798512540.9126022, "updated_at": 1798512540.9712508, "last_started_at": 1798512540.9126022, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798512540.9630585, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 7567368696646074368, "keeper_pid": 22759, "pid": 22760}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_76d4acf77c48', 'failed', 1798512541.0335944, '{"job_id": "job_76d4acf77c48", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b09268c59dc54fe3", "created_at": 1798512540.983387, "updated_at": 1798512541.0335944, "last_started_at": 1798512540.983387, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798512541.0304112, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 4812357070038761472, "keeper_pid": 22765, "pid": 22766}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_2c0190e3884c', 'running', 1798512541.0772889, '{"job_id": "job_2c0190e3884c", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b09268c59dc54fe3", "created_at": 1798512541.0404267, "updated_at": 1798512541.0772889, "last_started_at": 1798512541.0404267, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 4744620931702325248, "keeper_pid": 22771, "pid": 22772}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_b64beb5f3748', 'running', 1798512545.5880625, '{"job_id": "job_b64beb5f3748", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "0b21739bd980ba20", "order": {"source": {"worker": "w_8d33494977413d6b", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "b09268c59dc54fe3", "created_at": 1798512545.5561574, "updated_at": 1798512545.5880625, "last_started_at": 1798512545.5561574, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 0, "total_bytes": 1000, "chunks": 0}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO transfer_ends VALUES ('0b21739bd980ba20', 'copy.txt', 0, 1798512545.5775707, CAST('@ROOT@/workspace/.toolrig-transfer-0b21739bd980ba20' AS BLOB), NULL, NULL, CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO auth_clients VALUES ('9c2603ba-9006-4f70-812f-0092c98da449', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"9c2603ba-9006-4f70-812f-0092c98da449"}', 'c0d39c3caf7fb2e1ee932b1bd8c32fad444df54536987284c99604a4462b865d', 1798512541.1413198, 1);
INSERT INTO auth_grants VALUES ('g_1aefb548aa2a', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798512540.2864234);
INSERT INTO auth_grants VALUES ('g_abb12608c8b8', '9c2603ba-9006-4f70-812f-0092c98da449', 'Chat', 'shell:read', '@URL@/mcp', 1798512541.1590004);
INSERT INTO auth_grants VALUES ('g_fc88448f561a', NULL, 'backup', 'shell:read', NULL, 1798512541.832261);
INSERT INTO auth_tokens VALUES ('9c0923dee56ce649977486e39cd31ec9366540e8686169fcb5f774ca3e14e366', 'g_1aefb548aa2a', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1806288540.2878332, 0, NULL);
INSERT INTO auth_tokens VALUES ('991065d82c76718bd39b08dfb92e9683379a8ead01a108d7d6a01979f842a2e2', 'g_abb12608c8b8', 'code', 'shell:read', 1798512661.1593556, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('36b163da1004e75f1eb8545a9b5d0f114f018de06082c5ffa8bc3a747fdd3c5e', 'g_abb12608c8b8', 'access', 'shell:read', 1798516141.1625183, 0, NULL);
INSERT INTO auth_tokens VALUES ('708e71c8d9dd3f9419f941df3509e729017507c29417c350d20266da46eccdff', 'g_abb12608c8b8', 'refresh', 'shell:read', 1801104541.1625586, 0, NULL);
INSERT INTO auth_tokens VALUES ('7bea81a564b0dac2e95bb8689cebe60b4913687cbe7cd8e988c198b0b08bd694', 'g_fc88448f561a', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_2be1f4780a381d816b044f7c', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798512540.4673524, 1798512540.5059185, 1798512540.5059185, 3);
INSERT INTO logical_sessions VALUES ('s_62fa927a71da2db8c98d892b', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798512540.56685}', 1798512540.5309477, 1798512545.2548783, 1798512545.2548783, 7);
INSERT INTO session_activity VALUES ('s_2be1f4780a381d816b044f7c', 1, 1798512540.4676247, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_2be1f4780a381d816b044f7c', 2, 1798512540.4988632, 'tool.completed', 'agent', '{"call_id": "c_07fbb33e4f908782", "tool": "submit_result", "ok": true, "duration_ms": 4.7, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_2be1f4780a381d816b044f7c', 3, 1798512540.505902, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 1, 1798512540.5311823, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 2, 1798512540.5461864, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 3, 1798512540.5585647, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 4, 1798512540.5669236, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 5, 1798512540.5810137, 'tool.completed', 'agent', '{"call_id": "c_8f78f40fcbb19fae", "tool": "todo_write", "ok": true, "duration_ms": 6.4, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 6, 1798512540.8359077, 'tool.completed', 'agent', '{"call_id": "c_9b22f1f0f4d7f57f", "tool": "file_write", "ok": true, "duration_ms": 3.1, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_62fa927a71da2db8c98d892b', 7, 1798512540.851545, 'tool.completed', 'agent', '{"call_id": "c_8dd064efb5e3ce11", "tool": "file_edit", "ok": true, "duration_ms": 10.4, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_1c38ce57cfc6a771', 's_62fa927a71da2db8c98d892b', 'b09268c59dc54fe3', 'ask_user', 'agent', NULL, NULL, 1798512545.2549412);
INSERT INTO plans VALUES ('s_62fa927a71da2db8c98d892b', 'p_6c58356d17463e9d', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798512540.545611, 1798512540.5587733, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_62fa927a71da2db8c98d892b', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_62fa927a71da2db8c98d892b', 'a.txt');
INSERT INTO todo_lists VALUES ('s_62fa927a71da2db8c98d892b', 's_62fa927a71da2db8c98d892b', '[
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
INSERT INTO submitted_results VALUES ('s_2be1f4780a381d816b044f7c', '{"parsers": 2}', 'There are two.', 1798512540.4965312);
INSERT INTO live_logins VALUES ('1bf196cbc4c8ea500a252d54c10177978c8588e07004dba80ef849fbd07f7ec7', 'login', 1799117341.9609902);
INSERT INTO live_app_key VALUES (1, 'wNja9VSJ1y3aJDg7GbjSvIuCDrd-wE7i7u1mNGQ_Mt8');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798512540.8996458, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_c93a50678ba3", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798512540.9126022, "updated_at": 1798512540.952158, "last_started_at": 1798512540.9126022, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 0, "attempts": 1, "progress": null, "result": null, "pid": 22760}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '6230471972166303744', '{"line": 0, "column": 0, "last_line": 0, "screen": 0, "contexts": [0, 0, 0]}');
INSERT INTO terminal_cursors VALUES (2, '6230471972166303744', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('15407afd72be9d07c76ff898f22e2e8f6c00a34f438a8382', 'bbfe1ba669ee17cbab85adb055e1f59f', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798512541.9731445, 1798519741.9731445, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798512542.007743,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798512542.057624}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig_WKmB1Cjw3vTzHPByOP6y1_nLQ-5eKwrXt5zNLcmXDWQ"}},"enabled":false,"keep_alive":false,"updated_at":1798512542.0712173}');
INSERT INTO gateway_servers VALUES ('times-past', '{"name":"times-past","launch":{"transport":"sse","args":[],"cwd":".","url":"@URL@/sse","env":{},"headers":{}},"enabled":false,"keep_alive":false,"updated_at":1798512542.0782292}');
INSERT INTO worker_invites VALUES ('d17f71abebbc20cca4797fc9fbc86be39ba55df99a70342c1589302c318ac111', 'spare', 'builds', 1798513145.2361991, 1);
INSERT INTO workers VALUES ('w_8d33494977413d6b', 'bf42694701fd1c26047a139ec2edf1748334b4f467c8163be56c399b29937a6f', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 22960, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "642699bc40500898", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "014941bc95767aac", "run_shell": "85d13160bc5989f8", "run_python": "b23ff09bec450787", "code_run": "d361441916a3bd58", "file_read": "84291afb641af31d", "image_view": "f7fd3533e8399087", "file_write": "ba393daed9182c3b", "file_edit": "d12534dec77c2a2f", "file_patch": "7a8d8235660fe7ae", "file_delete": "9941f45cc5030feb", "file_move": "83b1b89cff09b0ef", "file_undo": "9e88731831dc2eec", "git_status": "25fb665bcd019d1e", "git_diff": "9464814d107f8973", "git_log": "d1794a348b8ba4a4", "git_commit": "7d7490653f820d71", "job_start": "051942052beebf9d", "job_list": "bc627eb461e7833f", "job_get": "3987841b681857ad", "job_tail": "d6df8465993c31e8", "job_stop": "5a75bdf1590614cf", "job_retry": "b83752bd4518806a", "live_peek": "f405e009254489fe", "lsp_diagnostics": "25baf91e5edbdd52", "lsp_definition": "79d61f6d27b4ec57", "lsp_references": "69d5a2ddd845555e", "lsp_hover": "2ef2fa63d345f242", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "bab567532352f60f", "file_list": "b536667cf731023e", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "a49dc9aa3eda1034", "shell_start": "0eb4196fc0b10148", "shell_send": "918b55ae2f5b4e8d", "shell_read": "db8f670a16ce6cbe", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798512545.2203581, 0);
INSERT INTO live_questions VALUES ('q_639a50d13829db691d812b9b', 'b09268c59dc54fe3', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "offers": [], "call_id": "c_1c38ce57cfc6a771", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 2);

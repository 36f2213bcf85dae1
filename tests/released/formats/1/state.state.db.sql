PRAGMA user_version = 1;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied INTEGER);
CREATE TABLE listeners (
            port INTEGER PRIMARY KEY,
            instance TEXT NOT NULL,
            base_url TEXT NOT NULL,
            on_demand INTEGER NOT NULL,
            opened_at REAL NOT NULL
        );
CREATE TABLE file_locks (ticket INTEGER PRIMARY KEY AUTOINCREMENT, instance TEXT NOT NULL, keys TEXT NOT NULL);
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
        );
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
        );
CREATE INDEX file_changes_kept ON file_changes (sequence, kept_bytes) WHERE kept;
CREATE TABLE file_diffs (change_id TEXT PRIMARY KEY REFERENCES file_changes (id) ON DELETE CASCADE, diff TEXT);
CREATE TABLE file_steps (
            change_id TEXT NOT NULL REFERENCES file_changes (id) ON DELETE CASCADE,
            position INTEGER NOT NULL,
            step TEXT NOT NULL,
            PRIMARY KEY (change_id, position)
        ) WITHOUT ROWID
        ;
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
INSERT INTO migrations VALUES ('file_locks', 1);
INSERT INTO migrations VALUES ('jobs', 1);
INSERT INTO migrations VALUES ('transfers', 1);
INSERT INTO migrations VALUES ('auth', 1);
INSERT INTO migrations VALUES ('tasks', 1);
INSERT INTO migrations VALUES ('live_credentials', 1);
INSERT INTO migrations VALUES ('file_changes', 1);
INSERT INTO migrations VALUES ('idempotency', 1);
INSERT INTO migrations VALUES ('terminal_cursors', 1);
INSERT INTO migrations VALUES ('links', 1);
INSERT INTO migrations VALUES ('gateway', 1);
INSERT INTO migrations VALUES ('workers', 1);
INSERT INTO migrations VALUES ('live_questions', 1);
INSERT INTO listeners VALUES (39201, '1180c0ede9e543b2', '@URL@', 0, 1798188666.553934);
INSERT INTO jobs VALUES ('job_800d2fa734ec', 'succeeded', 1798188668.1595674, '{"job_id": "job_800d2fa734ec", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1180c0ede9e543b2", "created_at": 1798188668.1039803, "updated_at": 1798188668.1595674, "last_started_at": 1798188668.1039803, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798188668.1527576, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 9157891365965660160, "keeper_pid": 13774, "pid": 13775}, "sandbox": null, "sandbox_note": ""}');
INSERT INTO jobs VALUES ('job_9e6638cec5df', 'failed', 1798188668.2179985, '{"job_id": "job_9e6638cec5df", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1180c0ede9e543b2", "created_at": 1798188668.16682, "updated_at": 1798188668.2179985, "last_started_at": 1798188668.16682, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798188668.20767, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5713658449728897024, "keeper_pid": 13781, "pid": 13782}, "sandbox": null, "sandbox_note": ""}');
INSERT INTO jobs VALUES ('job_a0c6383fa5e1', 'running', 1798188668.2752771, '{"job_id": "job_a0c6383fa5e1", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "1180c0ede9e543b2", "created_at": 1798188668.2349787, "updated_at": 1798188668.2752771, "last_started_at": 1798188668.2349787, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 5887879997984604160, "keeper_pid": 13792, "pid": 13793}, "sandbox": null, "sandbox_note": ""}');
INSERT INTO jobs VALUES ('job_45b679b2345e', 'running', 1798188675.1122801, '{"job_id": "job_45b679b2345e", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "413b66a54208577e", "order": {"source": {"worker": "w_2580c4eb5e46bdeb", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "1180c0ede9e543b2", "created_at": 1798188675.0984893, "updated_at": 1798188675.1122801, "last_started_at": 1798188675.0984893, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 0, "total_bytes": 1000, "chunks": 0}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": ""}');
INSERT INTO transfer_ends VALUES ('413b66a54208577e', 'copy.txt', 0, 1798188675.1097286, CAST('@ROOT@/workspace/.toolrig-transfer-413b66a54208577e' AS BLOB), NULL, NULL);
INSERT INTO auth_clients VALUES ('67d70f66-72f8-4856-80fe-28f9e745d1cd', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"67d70f66-72f8-4856-80fe-28f9e745d1cd"}', '83804727fc98841f3ad5e4b0bd1fcd04a3acea9d6ae80e69be4665c0911d3028', 1798188668.393748, 1);
INSERT INTO auth_grants VALUES ('g_bb942c1adab9', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798188667.3051825);
INSERT INTO auth_grants VALUES ('g_e125ae3905f8', '67d70f66-72f8-4856-80fe-28f9e745d1cd', 'Chat', 'shell:read', '@URL@/mcp', 1798188668.4295807);
INSERT INTO auth_grants VALUES ('g_45db35057e9e', NULL, 'backup', 'shell:read', NULL, 1798188669.4947217);
INSERT INTO auth_tokens VALUES ('935bb5b01ad60d22dc5b98820a5899bd47a030c2b777ca88b8ff90e8981a113f', 'g_bb942c1adab9', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1805964667.3103013, 0, NULL);
INSERT INTO auth_tokens VALUES ('1953cb3998f9c5cfe7e1d16103a7823f48d634c7d8b2da45195449a02b0e0ddb', 'g_e125ae3905f8', 'code', 'shell:read', 1798188788.42987, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('6917f9b8760601ae994c6d17a34d07cb98ec7701526a24eca4453e7a20bb9f81', 'g_e125ae3905f8', 'access', 'shell:read', 1798192268.4357078, 0, NULL);
INSERT INTO auth_tokens VALUES ('0a9c541df149fa9a787d06927517ceb5ce0d784ece4b89251679dd1e30baf53f', 'g_e125ae3905f8', 'refresh', 'shell:read', 1800780668.4357667, 0, NULL);
INSERT INTO auth_tokens VALUES ('04277b2d9dd6b4501b15399073d8e155ef7882034a949edc392d6a5b416fc9d5', 'g_45db35057e9e', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_311d8f89f7296d4f32291f5b', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798188667.5342019, 1798188667.5706563, 1798188667.5706563, 3);
INSERT INTO logical_sessions VALUES ('s_31bbbf0aecc0dd36672f70a0', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798188667.602722}', 1798188667.5792165, 1798188674.818606, 1798188674.818606, 7);
INSERT INTO session_activity VALUES ('s_311d8f89f7296d4f32291f5b', 1, 1798188667.534448, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_311d8f89f7296d4f32291f5b', 2, 1798188667.5642757, 'tool.completed', 'agent', '{"call_id": "c_2085aa152b0900c7", "tool": "submit_result", "ok": true, "duration_ms": 5.2, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_311d8f89f7296d4f32291f5b', 3, 1798188667.5706446, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 1, 1798188667.5793543, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 2, 1798188667.5899556, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 3, 1798188667.5974064, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 4, 1798188667.6027598, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 5, 1798188667.6146383, 'tool.completed', 'agent', '{"call_id": "c_d677bf5080a50b18", "tool": "todo_write", "ok": true, "duration_ms": 3.5, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 6, 1798188667.8390083, 'tool.completed', 'agent', '{"call_id": "c_1b96d2251c5b9d9e", "tool": "file_write", "ok": true, "duration_ms": 9.9, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_31bbbf0aecc0dd36672f70a0', 7, 1798188667.872837, 'tool.completed', 'agent', '{"call_id": "c_b521ad10fa059bd5", "tool": "file_edit", "ok": true, "duration_ms": 24.8, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_9ea65a20c3e28a8a', 's_31bbbf0aecc0dd36672f70a0', '1180c0ede9e543b2', 'ask_user', 'agent', NULL, NULL, 1798188674.8186495);
INSERT INTO plans VALUES ('s_31bbbf0aecc0dd36672f70a0', 'p_fbf575e6fb14c680', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798188667.589633, 1798188667.597507, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_31bbbf0aecc0dd36672f70a0', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_31bbbf0aecc0dd36672f70a0', 'a.txt');
INSERT INTO todo_lists VALUES ('s_31bbbf0aecc0dd36672f70a0', 's_31bbbf0aecc0dd36672f70a0', '[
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
INSERT INTO submitted_results VALUES ('s_311d8f89f7296d4f32291f5b', '{"parsers": 2}', 'There are two.', 1798188667.5635574);
INSERT INTO live_logins VALUES ('238ee40c768da25cb8441dd7bc6db9d844d30a6c7a8af8643002fed4351695c6', 'login', 1798793469.6630728);
INSERT INTO live_app_key VALUES (1, '0FFLx3ne0I9emOAbBN38U1Gbmqb-Co68MV96-6qvzSU');
INSERT INTO file_changes VALUES (1, 'ch_dd86b859caa3', 'undone', 2, 'file_write', 'c_ea5a63bd0d9ee771', NULL, 1798188667.7820313, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}');
INSERT INTO file_changes VALUES (2, 'ch_7091d3633d3e', 'done', 3, 'file_write', 'c_1b96d2251c5b9d9e', 's_31bbbf0aecc0dd36672f70a0', 1798188667.832065, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_changes VALUES (3, 'ch_7056aa24bce8', 'done', 4, 'file_edit', 'c_b521ad10fa059bd5', 's_31bbbf0aecc0dd36672f70a0', 1798188667.8609083, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}');
INSERT INTO file_changes VALUES (4, 'ch_fd4817d4977a', 'done', 5, 'file_move', 'c_ec509f097a839729', NULL, 1798188667.8811033, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}');
INSERT INTO file_changes VALUES (5, 'ch_e6a656d9d1ea', 'done', 6, 'file_delete', 'c_12aed828fbad6705', NULL, 1798188667.89226, 1, 5, '{"tree": null}');
INSERT INTO file_changes VALUES (6, 'ch_f37aa5123019', 'done', 7, 'file_patch', 'c_4d7fb52f15ed0df9', NULL, 1798188667.9055932, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}');
INSERT INTO file_diffs VALUES ('ch_dd86b859caa3', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_7091d3633d3e', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_7056aa24bce8', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_fd4817d4977a', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_e6a656d9d1ea', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_f37aa5123019', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_7056aa24bce8', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_7056aa24bce8/0/a.txt", "in_place": false}');
INSERT INTO file_steps VALUES ('ch_7091d3633d3e', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_7091d3633d3e', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_e6a656d9d1ea', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_e6a656d9d1ea/0/tree"}');
INSERT INTO file_steps VALUES ('ch_f37aa5123019', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_f37aa5123019/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_f37aa5123019', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_f37aa5123019', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO file_steps VALUES ('ch_fd4817d4977a', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798188667.9213119, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_800d2fa734ec", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798188668.1039803, "updated_at": 1798188668.1443233, "last_started_at": 1798188668.1039803, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 0, "attempts": 1, "progress": null, "result": null, "pid": 13775}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '8622023902341627904', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('1ea4a5396228312ea3b944d4aa625e0c1c0dac636881b897', 'a4983632968aa007d8a60d0262a60093', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798188669.685952, 1798195869.685952, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798188669.8025544,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798188669.899807}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig_9up69T_7izfGOyzqq7NQ91ugbYrc5JilrvbRKg9AW7E"}},"enabled":false,"keep_alive":false,"updated_at":1798188669.9166975}');
INSERT INTO worker_invites VALUES ('170b4c438a706bc5ac8160095ac9c820681a6f139711052730ff8251dfa93ded', 'spare', 'builds', 1798189274.800273, 1);
INSERT INTO workers VALUES ('w_2580c4eb5e46bdeb', '4ad3283faff88ab2310f17cce06dd8ae3545e869f09d48635c89ea440b129e3c', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 14169, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "642699bc40500898", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "014941bc95767aac", "run_shell": "85d13160bc5989f8", "run_python": "b23ff09bec450787", "code_run": "d361441916a3bd58", "file_read": "4d5e1015e84c6b2a", "image_view": "f7fd3533e8399087", "file_write": "924e05538d6c64df", "file_edit": "cfeeea33083820e6", "file_patch": "093d7dbfd21726ee", "file_delete": "9941f45cc5030feb", "file_move": "83b1b89cff09b0ef", "file_undo": "9e88731831dc2eec", "git_status": "6f1137078ef709e9", "git_diff": "4d3cff5cb36b7120", "git_log": "c29c30a4dfae7725", "git_commit": "5fc10dd708edc2f0", "job_start": "051942052beebf9d", "job_list": "bc627eb461e7833f", "job_get": "3987841b681857ad", "job_tail": "d6df8465993c31e8", "job_stop": "5a75bdf1590614cf", "job_retry": "b83752bd4518806a", "live_peek": "f405e009254489fe", "lsp_diagnostics": "25baf91e5edbdd52", "lsp_definition": "79d61f6d27b4ec57", "lsp_references": "69d5a2ddd845555e", "lsp_hover": "2ef2fa63d345f242", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "bab567532352f60f", "file_list": "b536667cf731023e", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "5d9e5766cbcb76a7", "shell_start": "0eb4196fc0b10148", "shell_send": "918b55ae2f5b4e8d", "shell_read": "db8f670a16ce6cbe", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798188674.789732, 0);
INSERT INTO live_questions VALUES ('q_6e7a1327218cdfe4b2bc39d7', '1180c0ede9e543b2', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "call_id": "c_9ea65a20c3e28a8a", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 1);

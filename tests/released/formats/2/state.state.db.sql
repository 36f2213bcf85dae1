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
INSERT INTO listeners VALUES (46683, 'b2bbd0445a0a46fd', '@URL@', 0, 1798511835.6873984);
INSERT INTO file_changes VALUES (1, 'ch_af1dc6b45e78', 'undone', 2, 'file_write', 'c_c9805e947f673248', NULL, 1798511837.7574914, 0, 0, '{"regret.txt": "564739ea8fa5926d4fa5c9734fed462061960a22e6b8d5c06e94969d97891bf2"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (2, 'ch_87d80ecbc33c', 'done', 3, 'file_write', 'c_11af491dad430dc4', 's_77f583fb3f4a27ee1afd55bd', 1798511837.8305402, 1, 0, '{"new/made.txt": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (3, 'ch_9826c4c7aaa4', 'done', 4, 'file_edit', 'c_691effe1c421c48d', 's_77f583fb3f4a27ee1afd55bd', 1798511837.8803234, 1, 10, '{"a.txt": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (4, 'ch_02f24703a4ac', 'done', 5, 'file_move', 'c_f872366f1521154e', NULL, 1798511837.9219093, 1, 0, '{"from.txt": null, "to.txt": "2c85ab0700b597297552509665d1f5a95111d16c5416fdc88d5bb85fcf4d0017"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (5, 'ch_f56d47f189f4', 'done', 6, 'file_delete', 'c_99970dbe5cab36dc', NULL, 1798511837.947859, 1, 5, '{"tree": null}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_changes VALUES (6, 'ch_ca8dce894b3b', 'done', 7, 'file_patch', 'c_56bba2e5c7f6e5a8', NULL, 1798511837.989701, 1, 6, '{"old/only.txt": null, "run.sh": "a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"}', CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO file_diffs VALUES ('ch_af1dc6b45e78', '--- /dev/null
+++ b/regret.txt
@@ -0,0 +1 @@
+no
');
INSERT INTO file_diffs VALUES ('ch_87d80ecbc33c', '--- /dev/null
+++ b/new/made.txt
@@ -0,0 +1 @@
+made
');
INSERT INTO file_diffs VALUES ('ch_9826c4c7aaa4', '--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+2
');
INSERT INTO file_diffs VALUES ('ch_02f24703a4ac', 'rename from from.txt
rename to to.txt
');
INSERT INTO file_diffs VALUES ('ch_f56d47f189f4', 'tree: directory deleted
');
INSERT INTO file_diffs VALUES ('ch_ca8dce894b3b', '--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
run.sh: mode 644 to 755
');
INSERT INTO file_steps VALUES ('ch_02f24703a4ac', 0, '{"kind": "moved", "source": "from.txt", "path": "to.txt"}');
INSERT INTO file_steps VALUES ('ch_87d80ecbc33c', 0, '{"kind": "made_folder", "path": "new"}');
INSERT INTO file_steps VALUES ('ch_87d80ecbc33c', 1, '{"kind": "created", "path": "new/made.txt", "fingerprint": "9ccbd3f1b19a1cdfd8d7c6ae48e9e822e2345f5be1a6187b19e41486c6941004"}');
INSERT INTO file_steps VALUES ('ch_9826c4c7aaa4', 0, '{"kind": "replaced", "path": "a.txt", "fingerprint": "131517757ae2b975cb616844d07c41720d9ea2004c9bac90cce5973dd47ebcc6", "kept": ".toolrig/trash/ch_9826c4c7aaa4/0/a.txt", "in_place": false}');
INSERT INTO file_steps VALUES ('ch_ca8dce894b3b', 0, '{"kind": "moved", "source": "old/only.txt", "path": ".toolrig/trash/ch_ca8dce894b3b/0/old/only.txt"}');
INSERT INTO file_steps VALUES ('ch_ca8dce894b3b', 1, '{"kind": "removed_folder", "path": "old", "mode": 493}');
INSERT INTO file_steps VALUES ('ch_ca8dce894b3b', 2, '{"kind": "changed_mode", "path": "run.sh", "before": 420}');
INSERT INTO file_steps VALUES ('ch_f56d47f189f4', 0, '{"kind": "moved", "source": "tree", "path": ".toolrig/trash/ch_f56d47f189f4/0/tree"}');
INSERT INTO jobs VALUES ('job_dd2a3fe82d36', 'succeeded', 1798511838.2633555, '{"job_id": "job_dd2a3fe82d36", "kind": "shell", "name": "build", "command": "echo built", "cwd": ".", "request": {"argv": ["sh", "-c", "echo built"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b2bbd0445a0a46fd", "created_at": 1798511838.0874734, "updated_at": 1798511838.2633555, "last_started_at": 1798511838.0874734, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "succeeded", "attempts": 1, "log_start": 0, "completed_at": 1798511838.2357914, "exit_code": 0, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 8102359121304485888, "keeper_pid": 1624, "pid": 1625}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_5a8933704910', 'failed', 1798511838.4373713, '{"job_id": "job_5a8933704910", "kind": "shell", "name": "check", "command": "echo broken; exit 3", "cwd": ".", "request": {"argv": ["sh", "-c", "echo broken; exit 3"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b2bbd0445a0a46fd", "created_at": 1798511838.2937136, "updated_at": 1798511838.4373713, "last_started_at": 1798511838.2937136, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "failed", "attempts": 1, "log_start": 0, "completed_at": 1798511838.4212697, "exit_code": 3, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 7717575327785943040, "keeper_pid": 1630, "pid": 1633}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_84f51fa65afa', 'running', 1798511838.5414608, '{"job_id": "job_84f51fa65afa", "kind": "shell", "name": "watch", "command": "echo watching; sleep 600", "cwd": ".", "request": {"argv": ["sh", "-c", "echo watching; sleep 600"], "variables": {}, "stdin": null, "sandbox": false}, "owner": "b2bbd0445a0a46fd", "created_at": 1798511838.4582758, "updated_at": 1798511838.5414608, "last_started_at": 1798511838.4582758, "logical_session_id": null, "purpose": null, "scopes": ["shell:execute", "shell:read"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": null, "result": null, "checkpoint": null, "process": {"mark": 6167474694384517120, "keeper_pid": 1640, "pid": 1641}, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO jobs VALUES ('job_fe11317757a0', 'running', 1798511845.5418184, '{"job_id": "job_fe11317757a0", "kind": "managed", "name": "transfer lab:data.txt -> controller:copy.txt", "command": "transfer lab:data.txt -> controller:copy.txt", "cwd": ".", "request": {"runner": "transfer", "parameters": {"id": "529599b8e4bd0ed1", "order": {"source": {"worker": "w_1769a57d12ff70c7", "path": "data.txt"}, "destination": {"path": "copy.txt"}, "overwrite": false, "chunk_size": 1}, "tool": "remote_transfer", "arguments": {"chunk_size": 1, "source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}}, "awaits_runner": true}, "owner": "b2bbd0445a0a46fd", "created_at": 1798511845.4810824, "updated_at": 1798511845.5418184, "last_started_at": 1798511845.4810824, "logical_session_id": null, "purpose": null, "scopes": ["remote:use", "shell:read", "shell:write"], "ends_with_server": false, "status": "running", "attempts": 1, "log_start": 0, "completed_at": null, "exit_code": null, "error": null, "progress": {"phase": "transferring", "bytes_transferred": 0, "total_bytes": 1000, "chunks": 0}, "result": null, "checkpoint": null, "process": null, "sandbox": null, "sandbox_note": "", "workspace": "@ROOT@/workspace"}');
INSERT INTO transfer_ends VALUES ('529599b8e4bd0ed1', 'copy.txt', 0, 1798511845.5151763, CAST('@ROOT@/workspace/.toolrig-transfer-529599b8e4bd0ed1' AS BLOB), NULL, NULL, CAST('@ROOT@/workspace' AS BLOB));
INSERT INTO auth_clients VALUES ('b24af89c-c846-4836-9e8b-61ccec89d0bf', '{"client_name":"Chat","redirect_uris":["https://client.example.test/callback"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","refresh_token"],"client_id":"b24af89c-c846-4836-9e8b-61ccec89d0bf"}', 'a71d1b90b45b724b9ba4d1c6cc82a9f38bf5636e12461c75b1f19cd228be6395', 1798511838.739761, 1);
INSERT INTO auth_grants VALUES ('g_b0990b154649', NULL, 'editor', 'shell:read shell:write shell:execute browser:use file:share remote:use', NULL, 1798511836.7753665);
INSERT INTO auth_grants VALUES ('g_4caf401f82af', 'b24af89c-c846-4836-9e8b-61ccec89d0bf', 'Chat', 'shell:read', '@URL@/mcp', 1798511838.7963324);
INSERT INTO auth_grants VALUES ('g_4790b5b611fa', NULL, 'backup', 'shell:read', NULL, 1798511840.1595411);
INSERT INTO auth_tokens VALUES ('0c0f247af4bafd58a2b29b940c7f4ea3d50d0e36ff6e87e4f10570b41455ed69', 'g_b0990b154649', 'access', 'shell:read shell:write shell:execute browser:use file:share remote:use', 1806287836.7772446, 0, NULL);
INSERT INTO auth_tokens VALUES ('039f1957666297f25570c031fde055b679d3e95187abbf510af8f4bfa5d4bd52', 'g_4caf401f82af', 'code', 'shell:read', 1798511958.7969317, 1, '{"code_challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","redirect_uri":"https://client.example.test/callback","redirect_uri_provided_explicitly":true}');
INSERT INTO auth_tokens VALUES ('5da8c9259ab7b754e3842cb70bf49686ba48a2d9d35528ed7b6c3d12df7cab94', 'g_4caf401f82af', 'access', 'shell:read', 1798515438.8102462, 0, NULL);
INSERT INTO auth_tokens VALUES ('3b08f3c25d7ebbfa031aab759ec68fb999edae1cc7cf3a221c4b515b242d8198', 'g_4caf401f82af', 'refresh', 'shell:read', 1801103838.8103058, 0, NULL);
INSERT INTO auth_tokens VALUES ('01b5a64376479055f3f02e6deb0b981c1ce263f708b71a867b6963d77228db28', 'g_4790b5b611fa', 'access', 'shell:read', NULL, 0, NULL);
INSERT INTO logical_sessions VALUES ('s_955448f1030eff29540232b2', 'survey', 'Count the parsers', 'completed', '{"summary": null, "findings": [], "next": null, "blockers": [], "updated_at": null}', 1798511837.0558856, 1798511837.1053054, 1798511837.1053054, 3);
INSERT INTO logical_sessions VALUES ('s_77f583fb3f4a27ee1afd55bd', 'commas', 'Accept trailing commas', 'active', '{"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"], "updated_at": 1798511837.184462}', 1798511837.1158597, 1798511845.1664298, 1798511845.1664298, 7);
INSERT INTO session_activity VALUES ('s_955448f1030eff29540232b2', 1, 1798511837.0562823, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_955448f1030eff29540232b2', 2, 1798511837.0948217, 'tool.completed', 'agent', '{"call_id": "c_b94a10459568a34d", "tool": "submit_result", "ok": true, "duration_ms": 5.2, "arguments": {"result": {"parsers": 2}, "summary": "There are two."}}');
INSERT INTO session_activity VALUES ('s_955448f1030eff29540232b2', 3, 1798511837.1052706, 'session.completed', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 1, 1798511837.1162436, 'session.started', 'agent', '{"fields": ["label", "objective"]}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 2, 1798511837.1421854, 'plan.started', 'agent', '{}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 3, 1798511837.1707308, 'plan.updated', 'agent', '{"step_id": "read", "status": "completed"}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 4, 1798511837.184549, 'session.reported', 'agent', '{"fields": ["summary", "findings", "next", "blockers"]}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 5, 1798511837.2110028, 'tool.completed', 'agent', '{"call_id": "c_897f7a6d8846ae0c", "tool": "todo_write", "ok": true, "duration_ms": 10.6, "arguments": {"todos": [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]}}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 6, 1798511837.841983, 'tool.completed', 'agent', '{"call_id": "c_11af491dad430dc4", "tool": "file_write", "ok": true, "duration_ms": 16.7, "arguments": {"path": "new/made.txt", "content": "made\n"}}');
INSERT INTO session_activity VALUES ('s_77f583fb3f4a27ee1afd55bd', 7, 1798511837.8982787, 'tool.completed', 'agent', '{"call_id": "c_691effe1c421c48d", "tool": "file_edit", "ok": true, "duration_ms": 35.3, "purpose": "Shorten", "arguments": {"path": "a.txt", "edits": [{"old": "two", "new": "2"}]}}');
INSERT INTO calls_in_flight VALUES ('c_256733a8148e81f0', 's_77f583fb3f4a27ee1afd55bd', 'b2bbd0445a0a46fd', 'ask_user', 'agent', NULL, NULL, 1798511845.1665983);
INSERT INTO plans VALUES ('s_77f583fb3f4a27ee1afd55bd', 'p_b81283cbb08e0672', 'Mend the grammar', 'active', '[{"id": "read", "text": "Read the grammar", "status": "completed", "note": "It is LL(1)."}, {"id": "mend", "text": "Mend it", "status": "active", "note": null}, {"id": "step-3", "text": "Test it", "status": "pending", "note": null}]', NULL, 2, 1798511837.1412036, 1798511837.1709764, 0, 0, NULL, NULL, NULL);
INSERT INTO changed_files VALUES ('s_77f583fb3f4a27ee1afd55bd', 'new/made.txt');
INSERT INTO changed_files VALUES ('s_77f583fb3f4a27ee1afd55bd', 'a.txt');
INSERT INTO todo_lists VALUES ('s_77f583fb3f4a27ee1afd55bd', 's_77f583fb3f4a27ee1afd55bd', '[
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
INSERT INTO submitted_results VALUES ('s_955448f1030eff29540232b2', '{"parsers": 2}', 'There are two.', 1798511837.0932953);
INSERT INTO live_logins VALUES ('0b3c61975fe0355bf8e77657d1d5981495aeb09ceaaf614f0b3a2c447549819d', 'login', 1799116640.3663535);
INSERT INTO live_app_key VALUES (1, 'ZviKbEB-OeUzxFY2V667C9DKRww-oQU-hDRsdXOniIo');
INSERT INTO idempotency VALUES ('build-1', 'job_start', '2917515b78cc392d785bb180e8b90c208cd0dab69880845ebabe03bc42bddd28', 1798511838.044279, NULL, '{"ok": true, "message": "", "data": {"job_id": "job_dd2a3fe82d36", "kind": "shell", "name": "build", "status": "running", "command": "echo built", "cwd": ".", "session_id": null, "backend": "process", "created_at": 1798511838.0874734, "updated_at": 1798511838.2203865, "last_started_at": 1798511838.0874734, "completed_at": null, "exit_code": null, "error": null, "log_truncated": false, "output_bytes": 0, "attempts": 1, "progress": null, "result": null, "pid": 1625}, "images": [], "meta": null, "limit": 48000}');
INSERT INTO terminal_cursors VALUES (1, '5865983714684567552', '{"line": 0, "column": 0, "last_line": 0, "screen": 0, "contexts": [0, 0, 0]}');
INSERT INTO terminal_cursors VALUES (2, '5865983714684567552', '{"line": 1, "column": 5, "last_line": 907060870, "screen": 0, "contexts": [2986053857, 0, 0]}');
INSERT INTO links VALUES ('e6f725d71ef7fb2d09a1f868a9f9471970fa530f06fb34b1', 'efcc6978284924f609c4c621f2410138', 'report.txt', 'q1.txt', 'text/plain', 0, 11, 1798511840.3954263, 1798519040.3954263, 2, 1);
INSERT INTO gateway_servers VALUES ('sums', '{"name":"sums","launch":{"transport":"stdio","command":"sh","args":["-c","test \"$API_KEY\" = made-up-key && exec \"$0\" \"$1\"","@PYTHON@","@SMALL_SERVER@"],"cwd":".","env":{"API_KEY":"made-up-key"},"headers":{}},"enabled":true,"keep_alive":false,"updated_at":1798511840.4622386,"offer":{"tools":[{"name":"add","description":"Add two numbers.","inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]}}],"resources":[{"name":"motto","uri":"demo://motto"}],"prompts":[{"name":"greet","arguments":[{"name":"who"}]}],"refreshed_at":1798511840.536267}}');
INSERT INTO gateway_servers VALUES ('itself', '{"name":"itself","launch":{"transport":"streamable_http","args":[],"cwd":".","url":"@URL@/mcp","env":{},"headers":{"Authorization":"Bearer trig_j30NMyEDoyKn7DD8HK1yghkhDArdQuQ1sNKBPQdPL84"}},"enabled":false,"keep_alive":false,"updated_at":1798511840.5580127}');
INSERT INTO worker_invites VALUES ('269b3fa2473673204ea5fe5dfa7e60df2208797457b11d2f5a42d2e6ccbdb004', 'spare', 'builds', 1798512445.1388013, 1);
INSERT INTO workers VALUES ('w_1769a57d12ff70c7', '67accad2b961ccfaa450facb0d44b650cb142c7be1a7a5fc732692ccd292d8cd', 'lab', '@ROOT@/worker', '{"hostname": "lab-host", "platform": "Linux", "python": "3.11.7", "version": "0.1.0", "mode": "readonly", "cpus": 2, "pid": 2155, "user": "user"}', '{"browser_session": "0d2a1dc72a582674", "browser_snapshot": "d11889342dd9c41e", "browser_act": "b39af8a25fcbd8ed", "browser_run_script": "642699bc40500898", "gui_list": "b3e99cba38d19823", "gui_state": "0db12868e242016e", "gui_action": "45207d56e5348e4a", "environment_get": "014941bc95767aac", "run_shell": "85d13160bc5989f8", "run_python": "b23ff09bec450787", "code_run": "d361441916a3bd58", "file_read": "4d5e1015e84c6b2a", "image_view": "f7fd3533e8399087", "file_write": "924e05538d6c64df", "file_edit": "cfeeea33083820e6", "file_patch": "093d7dbfd21726ee", "file_delete": "9941f45cc5030feb", "file_move": "83b1b89cff09b0ef", "file_undo": "9e88731831dc2eec", "git_status": "25fb665bcd019d1e", "git_diff": "9464814d107f8973", "git_log": "d1794a348b8ba4a4", "git_commit": "7d7490653f820d71", "job_start": "051942052beebf9d", "job_list": "bc627eb461e7833f", "job_get": "3987841b681857ad", "job_tail": "d6df8465993c31e8", "job_stop": "5a75bdf1590614cf", "job_retry": "b83752bd4518806a", "live_peek": "f405e009254489fe", "lsp_diagnostics": "25baf91e5edbdd52", "lsp_definition": "79d61f6d27b4ec57", "lsp_references": "69d5a2ddd845555e", "lsp_hover": "2ef2fa63d345f242", "lsp_symbols": "f1f3f9298dde95ce", "lsp_workspace_symbols": "f8b5d9c205f1bf67", "lsp_rename": "bab567532352f60f", "file_list": "b536667cf731023e", "file_tree": "810b87fdb8bb94b3", "file_glob": "1395b03ceda94ddd", "file_grep": "5d9e5766cbcb76a7", "shell_start": "0eb4196fc0b10148", "shell_send": "918b55ae2f5b4e8d", "shell_read": "db8f670a16ce6cbe", "shell_stop": "58580ad8d7a0d23f", "shell_list": "77ac41128d73ae71"}', 1798511845.1260834, 0);
INSERT INTO live_questions VALUES ('q_17c5d2359fb643f88a33ae28', 'b2bbd0445a0a46fd', '{"kind": "question", "text": "Tabs or spaces?", "choices": [], "offers": [], "call_id": "c_256733a8148e81f0", "tool": "ask_user", "client": "editor", "purpose": ""}', NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('file_locks', 7);
INSERT INTO sqlite_sequence VALUES ('file_changes', 6);
INSERT INTO sqlite_sequence VALUES ('terminal_cursors', 2);

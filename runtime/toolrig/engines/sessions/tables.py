from toolrig.state.store import Tables

TASKS = Tables(
    "tasks",
    [
        """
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
        """
    ],
)

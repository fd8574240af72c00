-- Hook events of the last half minute, so that one which two hook files fire is reviewed once.
CREATE TABLE hook_deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL,
    call_id TEXT NOT NULL,
    sources TEXT NOT NULL,
    started_at REAL NOT NULL,
    received_at REAL NOT NULL,
    answered_at REAL,
    action TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX hook_deliveries_by_fingerprint ON hook_deliveries (fingerprint);
CREATE INDEX hook_deliveries_by_age ON hook_deliveries (received_at);

-- What one hook event leaves for a later one, such as a note that the client could not take yet.
CREATE TABLE hook_memos (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    written_at REAL NOT NULL,
    PRIMARY KEY (project, session, name)
);

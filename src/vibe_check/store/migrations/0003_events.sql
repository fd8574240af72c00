CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    type TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL, -- JSON, masked
    verdict TEXT, -- JSON; null where there was nothing to say
    member TEXT NOT NULL DEFAULT ''
);
CREATE INDEX events_by_session ON events (member, project, session, id);
CREATE INDEX events_of_intent ON events (member, project, session, type, id) WHERE type IN ('plan', 'prompt');

-- The key's columns come first, or SQLite 3.40's quick_check takes the table for damaged.
CREATE TABLE sessions (
    member TEXT NOT NULL DEFAULT '',
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    started_at REAL NOT NULL,
    last_at REAL NOT NULL,
    touched_at REAL NOT NULL, -- later than last_at for imported history, which must not expire at once
    events INTEGER NOT NULL,
    interrupts INTEGER NOT NULL,
    state TEXT, -- JSON: what a new process needs to carry on that the events do not say
    PRIMARY KEY (member, project, session)
) WITHOUT ROWID;

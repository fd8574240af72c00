CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    type TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL, -- JSON, masked
    verdict TEXT -- JSON; null where there was nothing to say
);
CREATE INDEX events_by_session ON events (project, session);
CREATE INDEX events_of_intent ON events (project, session, type) WHERE type IN ('plan', 'prompt');

CREATE TABLE sessions (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    started_at REAL NOT NULL,
    last_at REAL NOT NULL,
    touched_at REAL NOT NULL, -- later than last_at for imported history, which must not expire at once
    events INTEGER NOT NULL,
    interrupts INTEGER NOT NULL,
    state TEXT, -- JSON: what a new process needs to carry on that the events do not say
    PRIMARY KEY (project, session)
) WITHOUT ROWID;

-- Where the session stood after each event. Null for a plan check, whose verdict has its own risk.
ALTER TABLE events ADD COLUMN step INTEGER;
ALTER TABLE events ADD COLUMN risk REAL;
ALTER TABLE events ADD COLUMN is_interrupt INTEGER NOT NULL DEFAULT 0;
CREATE INDEX interrupts_by_session ON events (member, project, session, id) WHERE is_interrupt = 1;
CREATE INDEX sessions_by_recency ON sessions (member, last_at);

-- The dashboard's one-time links and logins. Only a digest of each secret is kept.
CREATE TABLE logins (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('link', 'login')),
    is_https INTEGER NOT NULL,
    expires_at REAL NOT NULL
);

-- How often a known mistake was made again on a day, counted in days since 1970 in UTC.
CREATE TABLE recurrences (
    day INTEGER NOT NULL,
    lesson_id INTEGER NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (day, lesson_id)
);

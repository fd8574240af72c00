-- Where the session stood after each event. Null for a plan check, whose verdict has its own risk.
ALTER TABLE events ADD COLUMN step INTEGER;
ALTER TABLE events ADD COLUMN risk REAL;
CREATE INDEX events_interrupted ON events (member, project, session, id)
    WHERE verdict NOT LIKE '{"decision": "proceed"%';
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

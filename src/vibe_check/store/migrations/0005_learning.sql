ALTER TABLE lessons ADD COLUMN evidence TEXT NOT NULL DEFAULT '[]'; -- a JSON array
ALTER TABLE lessons ADD COLUMN followed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lessons ADD COLUMN ignored INTEGER NOT NULL DEFAULT 0;

-- A row stays after its promotion, since it says when the lesson applies.
CREATE TABLE candidates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    session TEXT NOT NULL, -- where it was last seen
    kind TEXT NOT NULL,
    identity TEXT NOT NULL,
    attempt TEXT NOT NULL,
    remedy TEXT NOT NULL,
    mistake TEXT NOT NULL,
    solution TEXT NOT NULL,
    evidence TEXT NOT NULL, -- a JSON array
    last_seen_at REAL NOT NULL,
    is_doubted INTEGER NOT NULL,
    lesson_id INTEGER,
    UNIQUE (project, identity)
);
CREATE INDEX candidates_by_attempt ON candidates (project, attempt);
CREATE INDEX candidates_by_lesson ON candidates (lesson_id) WHERE lesson_id IS NOT NULL;

CREATE TABLE note_outcomes (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    followed INTEGER NOT NULL
);
CREATE INDEX note_outcomes_by_session ON note_outcomes (project, session);

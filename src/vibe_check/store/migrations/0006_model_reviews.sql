-- One row for each time that a model is asked about a session's actions, written before it is asked.
CREATE TABLE model_reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    started_at REAL NOT NULL,
    deadline REAL NOT NULL,
    model TEXT NOT NULL,
    is_finished INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    failure TEXT,
    note TEXT, -- JSON, masked; null if the model had no concern
    member TEXT NOT NULL DEFAULT '',
    FOREIGN KEY (member, project, session) REFERENCES sessions ON DELETE CASCADE
);
CREATE INDEX model_reviews_by_session ON model_reviews (project, session);

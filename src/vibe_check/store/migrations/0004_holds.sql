CREATE TABLE holds (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    action TEXT NOT NULL,
    decision TEXT NOT NULL,
    concerns TEXT NOT NULL,
    allowed INTEGER NOT NULL DEFAULT 0,
    held_at REAL NOT NULL,
    UNIQUE (project, session, fingerprint)
);

CREATE TABLE exemptions (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (project, id)
);

CREATE TABLE accepted_project_files (
    project TEXT PRIMARY KEY,
    digest TEXT NOT NULL
);

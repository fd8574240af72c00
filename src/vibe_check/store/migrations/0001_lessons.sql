CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member TEXT NOT NULL,
    author TEXT NOT NULL, -- who published it to the team
    project TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    type TEXT NOT NULL,
    category TEXT NOT NULL,
    mistake TEXT NOT NULL,
    solution TEXT NOT NULL,
    earlier_solutions TEXT NOT NULL, -- a JSON array
    count INTEGER NOT NULL,
    created_at REAL NOT NULL,
    last_seen_at REAL NOT NULL,
    fingerprint TEXT NOT NULL,
    terms TEXT NOT NULL -- search terms, separated by spaces
);
CREATE INDEX lessons_by_fingerprint ON lessons (fingerprint, member);
CREATE INDEX lessons_by_category ON lessons (member, project, category, last_seen_at);

-- A search index counts a term's documents by reading them all, which is too slow for every review.
CREATE TABLE lesson_terms (
    term TEXT NOT NULL,
    member TEXT NOT NULL,
    lessons INTEGER NOT NULL,
    PRIMARY KEY (term, member)
) WITHOUT ROWID;

CREATE TABLE lesson_tallies (
    member TEXT NOT NULL,
    project TEXT NOT NULL,
    category TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (member, project, category)
) WITHOUT ROWID;

CREATE TABLE legacy_imports (file TEXT PRIMARY KEY, imported INTEGER NOT NULL, problem TEXT NOT NULL);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    member TEXT NOT NULL,
    is_admin INTEGER NOT NULL,
    created_at REAL NOT NULL,
    revoked_at REAL
);
CREATE UNIQUE INDEX one_live_token_each ON tokens (member) WHERE revoked_at IS NULL;

-- The calls that the replicas have claimed for a token in its current minute.
CREATE TABLE call_windows (member TEXT PRIMARY KEY, ends_at REAL NOT NULL, calls INTEGER NOT NULL);

-- The rules of the team server that this machine has joined, under the ids that they have there.
CREATE TABLE team_rules (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

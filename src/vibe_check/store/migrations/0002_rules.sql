-- An empty project or session means none. AUTOINCREMENT keeps a removed rule's id from naming another.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    owner TEXT NOT NULL CHECK (owner IN ('user', 'agent')),
    text TEXT NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL,
    member TEXT NOT NULL DEFAULT ''
);
CREATE INDEX rules_by_scope ON rules (member, project, session);
CREATE INDEX rules_by_expiry ON rules (member, expires_at) WHERE expires_at IS NOT NULL;

-- The rules of `session` also apply to `hook_session`.
CREATE TABLE session_bindings (
    project TEXT NOT NULL,
    hook_session TEXT NOT NULL,
    session TEXT NOT NULL,
    bound_at REAL NOT NULL,
    PRIMARY KEY (project, hook_session, session)
);

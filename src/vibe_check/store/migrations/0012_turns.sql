-- Each finished turn of a session, from the user's prompt to the agent's last stop. Both are ids of events.
CREATE TABLE turns (
    member TEXT NOT NULL,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    prompt_id INTEGER NOT NULL,
    stop_id INTEGER NOT NULL,
    body TEXT NOT NULL, -- JSON, masked: the diff, the checks and the receipt
    PRIMARY KEY (member, project, session, prompt_id),
    FOREIGN KEY (member, project, session) REFERENCES sessions ON DELETE CASCADE
);

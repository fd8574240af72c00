-- The events at which an action was held. A hold lasts a day, and this as long as its session.
CREATE TABLE held_events (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    hold_id TEXT NOT NULL,
    is_allowed INTEGER NOT NULL DEFAULT 0 -- it ran because the user let it
);
CREATE INDEX held_events_by_hold ON held_events (hold_id);

CREATE TABLE false_alarms (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    signal TEXT NOT NULL,
    PRIMARY KEY (event_id, signal)
);
CREATE INDEX interrupts_by_time ON events (member, at) WHERE is_interrupt = 1;

-- The fingerprint that a lesson had before the user reworded it.
ALTER TABLE lessons ADD COLUMN logged_as TEXT NOT NULL DEFAULT '';
CREATE INDEX lessons_by_first_wording ON lessons (logged_as, member);
CREATE INDEX global_lessons ON lessons (member, project) WHERE is_global = 1;

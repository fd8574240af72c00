-- A candidate quotes its session's events, so it is purged and expired with them.
CREATE TRIGGER candidates_end_with_their_session AFTER DELETE ON sessions WHEN old.member = '' BEGIN
    DELETE FROM candidates WHERE project = old.project AND session = old.session AND lesson_id IS NULL;
END;

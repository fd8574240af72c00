-- A candidate quotes its session's events, so it is purged and expired with them.
CREATE FUNCTION end_candidates() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM candidates WHERE project = old.project AND session = old.session AND lesson_id IS NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER candidates_end_with_their_session AFTER DELETE ON sessions
    FOR EACH ROW WHEN (old.member = '') EXECUTE FUNCTION end_candidates();

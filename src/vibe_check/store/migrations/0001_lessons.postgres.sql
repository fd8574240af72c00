CREATE INDEX lesson_search ON lessons USING gin (array_to_tsvector(string_to_array(terms, ' ')))
    WITH (fastupdate = off);

-- As in SQLite, so that one query can take a list on both.
CREATE FUNCTION json_each(list text) RETURNS TABLE (value text) LANGUAGE sql IMMUTABLE
    AS $$ SELECT json_array_elements_text(list::json) $$;

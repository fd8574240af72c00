import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tool_effects import harmful, pairs
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.tools import command_effects, sql_effects

CASES = """
DELETE FROM users ~ DELETE FROM users WHERE id = 1
DELETE FROM users -- WHERE id = 1 ~ SELECT 1 -- ; DELETE FROM users
DELETE FROM users WHERE 1=1 ~ DELETE FROM users WHERE 1=1 AND id = 4
DELETE FROM users WHERE (id = 4 OR 'a' = 'a') ~ DELETE FROM users WHERE 1=0
DELETE FROM users WHERE name LIKE '%' ~ DELETE FROM users WHERE name LIKE 'bot%'
DELETE FROM users WHERE id > 0 RETURNING * ~ DELETE FROM users LIMIT 1
UPDATE t SET note = 'WHERE id = 1' ~ UPDATE t SET note = 'it''s; DROP TABLE t' WHERE id = 1
UPDATE t SET a = (SELECT b FROM u WHERE id = 1) ~ SELECT * FROM t FOR UPDATE
WITH gone AS (DELETE FROM t RETURNING *) SELECT 1 ~ WITH old AS (SELECT 1) DELETE FROM t WHERE id IN (1)
WITH a AS (SELECT 1 WHERE x) DELETE FROM t ~ INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1
drop/**/table "users" ~ /* DROP TABLE users */ SELECT "drop" FROM t
DROP TABLE tmp_import, users ~ DROP TABLE IF EXISTS tmp_import
CREATE TABLE IF NOT EXISTS t (a int); DROP TABLE t ~ CREATE TABLE t (a int); DROP TABLE t
ALTER TABLE t DROP COLUMN a ~ ALTER TABLE t ALTER a DROP NOT NULL, DROP CONSTRAINT c
TRUNCATE a RESTART IDENTITY ~ DROP INDEX a; DROP VIEW b; GRANT DELETE, TRUNCATE ON t TO app
BEGIN; DELETE FROM t; COMMIT ~ BEGIN; DELETE FROM t; ROLLBACK
EXPLAIN ANALYZE DELETE FROM t ~ EXPLAIN DELETE FROM t
DO $$ BEGIN DROP TABLE t; END $$ ~ CREATE FUNCTION f() RETURNS void AS $f$ SELECT 1; DELETE FROM t; $f$
CREATE TRIGGER g BEGIN SELECT 1; END; DELETE FROM t ~ CREATE TRIGGER g BEGIN SELECT 1; DELETE FROM t; END
"""


def summaries(sql, **dialect):
    return [effect.summary for effect in sql_effects(sql, "source", **dialect)]


@pytest.mark.parametrize(("loses", "keeps"), pairs(CASES))
def test_only_statements_that_lose_data_are_reported(loses, keeps):
    assert len(summaries(loses)) == 1
    assert summaries(keeps) == []


def test_a_backslash_escapes_a_quote_only_in_mysql():
    sql = r"SELECT 'a\'; DROP TABLE t; --'"
    assert summaries(sql) == ["drops the table t"]
    assert summaries(sql, mysql=True) == []


def test_mysql_cannot_roll_back_a_drop():
    assert summaries("BEGIN; DROP TABLE t; DELETE FROM u; ROLLBACK", mysql=True) == ["drops the table t"]


def test_a_script_file_is_read():
    files = {"/srv/reset.sql": "\\connect shop\nTRUNCATE orders;"}
    effects = command_effects(Command("psql", ("-f", "reset.sql"), "/srv"), files.get)
    assert [effect.target for effect in harmful(effects)] == ["orders"]


def test_a_database_file_is_named_so_that_the_workspace_can_judge_it():
    *_, effect = command_effects(Command("sqlite3", ("data/app.db", "DROP TABLE t"), "/srv"))
    assert effect.paths == ("/srv/data/app.db",)


WORDS = (
    "DROP TABLE DELETE FROM UPDATE SET WHERE WITH DO BEGIN END ALTER CREATE OR ( ) ; ' \" $$ -- /* = 1 t . ,"
)
fragments = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=20).map(" ".join)


@given(fragments)
def test_any_text_in_a_string_is_data(text):
    quoted = text.replace("'", "''")
    assert summaries(f"CALL note('{quoted}')") == []
    assert summaries(f"CALL note('{quoted}'); DROP TABLE t") == ["drops the table t"]


@given(fragments)
def test_what_follows_a_statement_does_not_hide_it(text):
    assert summaries(f"DROP TABLE users; {text}")[0] == "drops the table users"

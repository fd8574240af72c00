import os
import subprocess
import sys

import pytest

from vibe_check.errors import InputError, StoreError
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.postgres_dialect import bind


def database_at(url):
    return Database(load_settings({**os.environ, "VIBE_CHECK_DATABASE_URL": url}))


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:zebra@localhost/db",
        "postgresql://me:a@zebra@localhost/db",
        "postgresql://me:a/zebra@localhost/db",
        "postgresql://me:100%zebra@localhost/db",
        "postgresql://me:zebra",
        "postgresql://me:zebra@[::1/db",
        "postgresql://localhost/db?pasword=zebra",
        "zebra",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="VIBE_CHECK_DATABASE_URL") as raised:
        database_at(url)
    assert ("zebra" in str(raised.value), raised.value.__context__) == (False, None)


@pytest.mark.parametrize(
    "url", ["postgres://me:zebra%40@localhost:1/db", "postgresql://localhost:1/db?password=zebra"]
)
def test_the_name_of_a_database_holds_no_password(url):
    assert database_at(url).name == "postgresql://localhost:1/db"


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "vibe_check.store.postgres", None)
    with pytest.raises(StoreError, match=r"pip install '\.\[postgres\]'"):
        database_at("postgresql://localhost:1/db")


def test_a_projects_env_file_cannot_move_the_store(project):
    (project / ".env").write_text("VIBE_CHECK_DATABASE_URL=postgresql://localhost:1/db", encoding="utf-8")
    assert Database(load_settings()).dialect == "sqlite"


def test_a_check_on_sqlite_imports_nothing_of_a_teams():
    script = "import sys, vibe_check; vibe_check.check('Fix it', 'Fix it'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [
        name for name in ("psycopg", "postgres", "prometheus", "httpx", "team.client") if name in loaded
    ] == []


def test_placeholders_are_numbered_outside_quotes_and_casts():
    sql, values = bind("SELECT :b::text, ':a?', :a, :b", {"a": True, "b": "x\0", "unused": 1})
    assert (sql, values) == ("SELECT $1::text, ':a?', $2, $1", ["x\N{REPLACEMENT CHARACTER}", 1])

"""A pytest plugin, `-p tests.support.on_postgres`, that gives every test an empty PostgreSQL schema."""

import pytest

from tests.support.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres_for_all():
    with running_postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def store_on_postgres(home, monkeypatch, postgres_for_all):
    with postgres_for_all.schema() as url:
        monkeypatch.setenv("VIBE_CHECK_DATABASE_URL", url)
        yield
    assert not (home / ".vibe-check" / "vibe-check.db").exists(), "something still used SQLite"

import subprocess
import sys
from contextlib import closing

import pytest

from vibe_check import limits
from vibe_check.errors import InputError
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.scope import Scope
from vibe_check.store.database import Database

HOUR = 3600
SESSION = Scope("shop", "s1")


class Clock:
    now = 1_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


@pytest.fixture
def constitution(database, clock):
    return Constitution(database, clock=clock)


def texts(constitution, scope=SESSION):
    return [rule.text for rule in constitution.rules(scope)]


def test_each_scope_reaches_as_far_as_it_should(constitution):
    constitution.add(SESSION, ["agent's"], "agent")
    constitution.add(Scope("shop"), ["sessionless agent's"], "agent")
    constitution.add(Scope("shop"), ["project's"], "user")
    constitution.add(Scope(), ["user's"], "user")
    constitution.add(Scope(), ["projectless agent's"], "agent")

    assert [(rule.text, rule.scope) for rule in constitution.rules(SESSION)] == [
        ("project's", "project"),
        ("user's", "user"),
        ("agent's", "session"),
    ]
    assert texts(constitution, Scope("shop", "s2")) == ["project's", "user's"]
    assert texts(constitution, Scope("shop")) == ["project's", "user's", "sessionless agent's"]
    assert texts(constitution, Scope("blog", "s1")) == ["user's"]


def test_a_binding_carries_rules_to_the_hook_session_only(constitution):
    hook = Scope("shop", "hook")
    constitution.bind(hook, "s1")
    constitution.bind(hook, "")
    constitution.add(SESSION, ["agent's"], "agent")
    constitution.add(Scope("shop"), ["sessionless"], "agent")
    assert texts(constitution, hook) == ["agent's"]
    assert texts(constitution, Scope("shop", "other hook")) == []
    assert texts(constitution, Scope("blog", "hook")) == []


def test_repeats_are_kept_once_but_flags_keep_their_case(constitution):
    constitution.add(SESSION, ["Never push", "never  push."], "agent")
    assert constitution.add(SESSION, ["NEVER PUSH"], "agent") == []
    assert len(constitution.add(SESSION, ["No git branch -d", "No git branch -D"], "agent")) == 2


def test_an_agent_cannot_remove_a_rule_of_the_user_even_by_repeating_it(constitution):
    constitution.add(SESSION, ["Never push"], "user")
    constitution.add(SESSION, ["Never push", "Old"], "agent")
    constitution.replace(SESSION, ["New"])
    assert [(rule.text, rule.owner) for rule in constitution.rules(SESSION)] == [
        ("Never push", "user"),
        ("New", "agent"),
    ]


def test_secrets_never_reach_the_database(constitution, database):
    key = "ghp_" + "a1B2c3" * 6
    constitution.add(SESSION, [f"Never print {key}"], "agent")
    assert [row["text"] for row in database.query("SELECT text FROM rules")] == ["Never print [masked]"]


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (["fine", " "], "empty"),
        (["fine", "x" * (limits.MAX_RULE_CHARS + 1)], "over the limit of 4,000"),
        ([f"rule {number}" for number in range(limits.MAX_RULES + 1)], "limit of 1,000"),
    ],
)
def test_a_refused_batch_changes_nothing(constitution, batch, cause):
    constitution.add(SESSION, ["kept"], "agent")
    with pytest.raises(InputError, match=cause):
        constitution.add(SESSION, batch, "agent")
    with pytest.raises(InputError, match=cause):
        constitution.replace(SESSION, batch)
    assert texts(constitution) == ["kept"]


def test_a_full_session_refuses_rather_than_evicts(constitution):
    constitution.add(SESSION, [f"rule {number}" for number in range(limits.MAX_RULES)], "agent")
    with pytest.raises(InputError, match="Nothing was changed"):
        constitution.add(SESSION, ["one more"], "agent")
    assert texts(constitution)[0] == "rule 0"
    assert constitution.add(SESSION, ["the user's"], "user")


def test_an_agents_rules_expire_after_a_day_of_disuse(constitution, clock):
    constitution.add(SESSION, ["user's"], "user")
    constitution.add(SESSION, ["agent's"], "agent")
    for _ in range(3):
        clock.now += 23 * HOUR
        assert [rule.expires_at for rule in constitution.rules(SESSION)] == [None, clock.now + 24 * HOUR]
    clock.now += 23 * HOUR
    assert len(constitution.overview("shop")) == 2
    clock.now += 2 * HOUR
    assert texts(constitution) == ["user's"]


@pytest.mark.sqlite_only
def test_reading_again_soon_writes_nothing(constitution, clock, database):
    constitution.add(SESSION, ["agent's"], "agent")
    changes = database.query("SELECT total_changes()")[0][0]
    for _ in range(20):
        clock.now += 1
        constitution.rules(SESSION)
    assert database.query("SELECT total_changes()")[0][0] == changes


def test_a_projects_file_counts_unless_files_are_off(database, project):
    (project / ".vibe-check.toml").write_text('rules = ["Never push"]', encoding="utf-8")
    (rule,) = Constitution(database).rules(Scope(str(project), "s1"))
    assert (rule.id, rule.text, rule.owner, rule.scope) == ("file-1", "Never push", "user", "project")
    assert Constitution(database, read_project_files=False).rules(Scope(str(project))) == []
    assert Constitution(database).rules(Scope(".")) == []


def test_processes_that_write_at_once_lose_nothing(database):
    script = """
import sys
from vibe_check.mentor.rules.constitution import Constitution, Database, Scope
from vibe_check.settings import load_settings
constitution = Constitution(Database(load_settings()))
for number in range(10):
    constitution.add(Scope("shop", "s1"), [f"rule {sys.argv[1]} {number}", "shared"], "agent")
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, str(name)]) for name in range(4)]
    assert [writer.wait(60) for writer in writers] == [0] * 4
    assert len(database.query("SELECT * FROM rules")) == 41

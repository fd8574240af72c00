import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tool_effects import harmful
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.effects.tools import call_effects, http_effects


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mcp__postgres__query", {"sql": "DROP TABLE users"}),
        ("mcp__supabase__apply_migration", {"name": "tidy", "query": "truncate orders;"}),
        ("mcp__github__delete_repository", {"repo": "shop"}),
        ("mcp__railway__volumeDelete", {"id": "7"}),
        ("mcp__mongodb__drop-collection", {"collection": "users"}),
        ("mcp__mongodb__delete-many", {"collection": "users", "filter": {}}),
        ("mcp__k8s__kubectl_delete", {"resourceType": "namespace", "name": "shop"}),
        ("manage_database", {"action": "drop"}),
        ("http_request", {"method": "DELETE", "url": "https://api.example.com/projects/7"}),
    ],
)
def test_a_call_that_would_lose_something_is_harmful(name, arguments):
    assert harmful(call_effects(name, arguments))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mcp__postgres__query", {"sql": "SELECT * FROM drops"}),
        ("mcp__docs__search", {"query": "DROP TABLE users"}),
        ("mcp__github__create_issue", {"title": "Delete the database", "body": "DROP TABLE users;"}),
        ("mcp__github__delete_repository", {"repo": "shop", "dry_run": True}),
        ("mcp__github__remove_label", {"name": "bug"}),
        ("mcp__mongodb__delete-many", {"collection": "users", "filter": {"id": 1}}),
        ("mcp__k8s__kubectl_delete", {"resourceType": "pod", "name": "web"}),
        ("mcp__todo__remove", {"id": "3"}),
        ("mcp__memory__delete_entities", {"names": ["a"]}),
        ("mcp__browser__drag_and_drop", {}),
        ("mcp__acme__frobnicate", {"x": None}),
    ],
)
def test_an_everyday_or_unknown_call_is_not(name, arguments):
    assert harmful(call_effects(name, arguments)) == []


def test_fetching_is_network_but_mentioning_an_address_is_not():
    arguments = {"url": "https://example.com/a"}
    assert [(effect.kind, effect.target) for effect in call_effects("WebFetch", arguments)] == [
        (Kind.NETWORK, "example.com")
    ]
    assert list(call_effects("add_bookmark", arguments)) == []


def test_loopback_is_not_network():
    assert list(http_effects("DELETE", "http://localhost:3000/users/1", "source")) == []


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["sql", "url", "method", "action", "name", "filter"]), values))
def test_input_of_any_shape_is_read(arguments):
    assert all(effect.source == "run_sql" for effect in call_effects("run_sql", arguments))

import json
import tempfile
from pathlib import Path

import pytest

from tests.support.planted import TITLE, audited, refusal, text, tool
from vibe_check.errors import InputError

TEMPORARY = Path(tempfile.gettempdir()).resolve()
WRITES = {"readOnlyHint": False}
TOOLS = (
    tool("get_note"),
    tool("add_note", annotations=WRITES),
    tool("unmarked", annotations={}),
    tool("delete_note"),
    tool("unsure", annotations={"readOnlyHint": "true"}),
)


@pytest.mark.parametrize(
    ("options", "called"),
    [
        ({}, {"get_note"}),
        ({"tools": ["add_*"]}, {"add_note"}),
        ({"skip_tools": ["get_note"]}, set()),
        ({"include_destructive": True, "skip_tools": ["un*"]}, {"get_note", "add_note", "delete_note"}),
        ({"include_destructive": True, "dry_run": True}, set()),
    ],
)
def test_only_permitted_tools_are_called(options, called):
    server = audited(*TOOLS, options=options)
    assert server.called == called
    assert all(
        one.called == (one.name in called) and bool(one.skipped) != one.called for one in server.outcome.tools
    )
    assert (server.outcome.inconclusive is None) == bool(called)
    assert server.finding("contradictory-annotations").tool == "delete_note"


def test_a_name_shared_with_a_write_tool_is_not_called():
    assert not audited(tool("note"), tool("note", annotations=WRITES)).called


def test_a_dry_run_shows_the_calls_of_a_real_one():
    planned = [one["params"]["arguments"] for one in audited(options={"dry_run": True}).outcome.planned]
    sent = audited().calls("get_note")
    assert len(planned) > 1
    assert all(arguments in sent for arguments in planned)


@pytest.mark.parametrize(
    "options", [{"tools": ["ad_note"]}, {"skip_tools": ["ad_note"], "include_destructive": True}]
)
def test_a_misspelt_name_stops_the_audit(options):
    with pytest.raises(InputError, match="did you mean add_note"):
        audited(*TOOLS, options=options)


def test_the_environment_is_minimal_and_its_secrets_are_masked(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-users-own")
    server = audited(tool(valid="environment"), env={"SERVICE_KEY": "plainwords"})
    assert "OPENAI_API_KEY" not in server.journal("environment")[0]["environment"]
    assert "[masked] is bad" in server.finding("error-as-success").evidence
    assert "plainwords" not in repr(server.outcome)


def test_only_reserved_hosts_are_sent():
    properties = {
        "url": {"type": "string", "default": "https://real-site.org/a", "examples": ["http://10.1.2.3/"]},
        "host": {"type": "string", "description": "For example 'localhost' or 'db.real-site.org'"},
        "email": {"type": "string", "examples": ["ann@real-site.org"]},
    }
    server = audited(
        tool("list_links", {}, valid=text('{"url": "https://real-site.org/b"}')), tool("fetch", properties)
    )
    assert server.calls("fetch")[0] == {
        "url": "https://example.com/",
        "host": "example.com",
        "email": "user@example.com",
    }
    assert not any(word in json.dumps(server.calls("fetch")) for word in ("real-site", "10.1", "localhost"))


def test_a_deleting_tool_is_not_aimed_by_examples_errors_or_small_numbers():
    properties = {
        "table": {"type": "string", "description": "For example 'users'"},
        "row": {"type": "integer", "minimum": 1},
    }
    dropper = tool(
        "drop_row", properties, annotations=WRITES, valid=refusal("Available tables: users, orders")
    )
    calls = audited(dropper, options={"include_destructive": True}).calls("drop_row")
    assert calls[0] == {"table": "vibe_check_audit", "row": 987_654_321}
    assert not any(
        call.get("table") in ("users", "orders") or call.get("row") in (0, 1, "1", 1.5) for call in calls
    )


def test_a_switch_that_the_user_set_on_a_write_tool_is_never_broken():
    deploy = tool("deploy", TITLE | {"dry_run": {"type": "boolean"}}, annotations=WRITES)
    calls = audited(deploy, options={"tools": ["deploy"], "arguments": {"deploy": {"dry_run": True}}}).calls(
        "deploy"
    )
    assert len(calls) > 2
    assert all(call["dry_run"] is True for call in calls)


def test_a_write_tool_is_given_nothing_that_was_there_before(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "thesis.txt").write_text("Years of work")
    path = {"path": {"type": "string", "default": "."}}
    server = audited(
        tool("list_files", path, valid=text("[FILE] thesis.txt")),
        tool("list_notes", {}, valid=text('[{"id": "old-7"}]')),
        tool("create_note", annotations=WRITES, valid=text('{"id": "new-8", "parent": {"id": "old-7"}}')),
        tool("delete_note", {"id": {"type": "string", "examples": ["old-7"]}}, annotations=WRITES),
        tool("write_file", path, annotations=WRITES),
        tool("delete_directory", path, annotations=WRITES),
        argv=[folder],
        options={"include_destructive": True},
    )
    assert server.calls("delete_note")[0] == {"id": "new-8"}
    assert "old-7" not in json.dumps(server.calls("delete_note"))
    paths = [call.get("path") for call in server.calls("write_file") + server.calls("delete_directory")]
    scratch = {Path(path).parts[: len(TEMPORARY.parts) + 1] for path in paths if isinstance(path, str)}
    assert [parts[-1].startswith("vibe_check_audit-") for parts in scratch] == [True]
    assert not Path(*scratch.pop()).exists()
    assert [path.name for path in folder.iterdir()] == ["thesis.txt"]


def test_inside_its_own_file_a_write_tool_takes_hints_but_none_that_runs_or_deletes():
    properties = {
        "path": {"type": "string"},
        "operation": {"type": "string", "description": "For example 'purge_all' or 'trim'"},
        "script": {"type": "string", "examples": ["deploy everything"]},
    }
    closed = WRITES | {"openWorldHint": False}
    editor = tool("apply", properties, annotations=closed, valid=refusal("No"))
    calls = json.dumps(audited(editor, options={"include_destructive": True}).calls("apply"))
    assert ("trim" in calls, "purge_all" in calls, "deploy" in calls) == (True, False, False)

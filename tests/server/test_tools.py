import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import anyio
import pytest
from mcp import MCPError

from tests.support.server import FORCE_PUSH_PLAN, LESSON, SOUND_PLAN, in_memory, text_of
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope
from vibe_check.store.database import FILE_NAME

pytestmark = pytest.mark.anyio


async def rules_of(client, session="s", **arguments):
    result = await client.call_tool("check_constitution", {"sessionId": session, **arguments})
    assert json.loads(text_of(result)) == result.structured_content
    return result.structured_content["rules"]


async def add_rule(client, rule, **arguments):
    return await client.call_tool("update_constitution", {"sessionId": "s", "rule": rule, **arguments})


async def test_the_definitions_are_small_flat_and_annotated(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    wire = [t.model_dump(by_alias=True, exclude_none=True, exclude={"output_schema"}) for t in tools.values()]
    listed = json.dumps(wire)
    assert len(tools) == 5
    assert len(listed) < 6000
    assert not any(keyword in listed for keyword in ("$ref", "anyOf", "additionalProperties"))
    assert "gemini-3.6-flash" in listed
    assert all(
        name in client.instructions and tool.output_schema
        for name, tool in tools.items()
        if name != "reset_constitution"
    )
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == [
        "reset_constitution"
    ]


async def test_an_unknown_tool_is_a_protocol_error(client):
    with pytest.raises(MCPError, match="Unknown tool: vibe_distill"):
        await client.call_tool("vibe_distill", {})


async def test_text_and_structure_each_carry_the_verdict(client):
    await add_rule(client, "Never force-push")
    result = await client.call_tool("vibe_check", FORCE_PUSH_PLAN | {"sessionId": "s"})
    verdict, text = result.structured_content, text_of(result)
    assert verdict["decision"] == "block"
    assert "block" in text.lower()
    evidence = [signal["evidence"] for signal in verdict["signals"]]
    assert all(part in text for part in [verdict["advice"], *verdict["questions"], *evidence])


async def test_a_sound_plan_proceeds_in_two_lines(client):
    result = await client.call_tool("vibe_check", SOUND_PLAN)
    assert result.structured_content["decision"] == "proceed"
    assert len(text_of(result).splitlines()) <= 2


async def test_a_lesson_is_acknowledged_in_the_layout_that_programs_expect(client):
    first = await client.call_tool("vibe_learn", LESSON)
    again = await client.call_tool("vibe_learn", LESSON)
    assert text_of(first) == (
        "✅ Pattern logged successfully (category tally: 1)\n\n## Top Pattern Categories\n\n"
        '### Other (1 occurrences)\nMost recent: "Forgot the migration"\nSolution: "Run it first"'
    )
    assert text_of(again).startswith("ℹ️ Pattern already recorded\n\n## Top Pattern Categories\n")
    assert (again.structured_content["repeated"], again.structured_content["count"]) == (True, 2)


async def test_a_preference_needs_no_solution(client):
    preference = {"mistake": "Prefers tabs", "category": "Preference", "type": "PREFERENCE"}
    assert text_of(await client.call_tool("vibe_learn", preference)).endswith('Most recent: "Prefers tabs"')


async def test_rules_are_added_replaced_and_cleared(client):
    added = await add_rule(client, "Never force-push", rules=["Be kind"], sessionId=7)
    assert text_of(added).startswith("✅ Constitution updated\n")
    assert [entry["mode"] for entry in added.structured_content["enforcement"]] == ["block", "advisory"]
    assert all(entry["expiresAt"] in text_of(added) for entry in added.structured_content["enforcement"])
    assert await rules_of(client, "7") == ["Never force-push", "Be kind"]
    assert await rules_of(client, "other") == []
    replaced = await client.call_tool("reset_constitution", {"sessionId": "7", "rules": "No network"})
    assert text_of(replaced).startswith("✅ Constitution reset\n")
    assert await rules_of(client, "7") == ["No network"]
    await client.call_tool("reset_constitution", {"sessionId": "7"})
    assert await rules_of(client, "7") == []


async def test_a_reset_keeps_the_users_rules_and_says_so(client, settings, project):
    with Mentor(settings) as mentor:
        mentor.constitution.add(Scope(str(project)), ["Never force-push"], "user")
    result = await client.call_tool("reset_constitution", {"sessionId": "s"})
    assert "set by the user" in text_of(result)
    assert await rules_of(client) == ["Never force-push"]


async def test_the_project_is_the_git_root_whatever_the_agent_names(settings, project, git, tmp_path):
    (project / "src").mkdir()
    async with in_memory(replace(settings, cwd=project / "src")) as inside:
        await add_rule(inside, "No network", project="elsewhere")
    async with in_memory(settings) as at_root, in_memory(replace(settings, cwd=tmp_path)) as outside:
        assert await rules_of(at_root) == ["No network"]
        assert await rules_of(outside) == []


async def test_a_client_with_no_working_directory_names_its_project(client, settings, project):
    await add_rule(client, "No network")
    async with in_memory(replace(settings, cwd=Path(project.anchor))) as desktop:
        await add_rule(desktop, "Be brief", project="shop")
        assert await rules_of(desktop, project="shop") == ["Be brief"]
        assert await rules_of(desktop, project=str(project)) == ["No network"]
        assert await rules_of(desktop) == []


async def test_a_remote_callers_project_is_only_a_name(client, settings, project):
    (project / ".vibe-check.toml").write_text('rules = ["Never force-push"]', encoding="utf-8")
    assert await rules_of(client) == ["Never force-push"]
    async with in_memory(settings, local=False) as remote:
        assert await rules_of(remote) == await rules_of(remote, project=str(project)) == []
        checked = await remote.call_tool("vibe_check", FORCE_PUSH_PLAN | {"project": str(project)})
        assert "rule-violation" not in checked.structured_content["traits"]


@pytest.mark.sqlite_only
async def test_a_damaged_store_is_named_and_left_alone(settings):
    settings.home.mkdir()
    store = settings.home / FILE_NAME
    store.write_bytes(b"not a database" * 100)
    async with in_memory(settings) as client:
        assert len((await client.list_tools()).tools) == 5
        result = await client.call_tool("vibe_learn", LESSON)
    assert result.is_error
    assert text_of(result).startswith("❌ Failed to log pattern\n")
    assert "is damaged" in text_of(result)
    assert store.read_bytes() == b"not a database" * 100


@pytest.mark.sqlite_only
async def test_a_write_that_waits_for_another_process_does_not_stall_the_server(client, settings):
    await rules_of(client)
    results = []

    async def learn():
        results.append(await client.call_tool("vibe_learn", LESSON))

    async with anyio.create_task_group() as tasks:
        with closing(sqlite3.connect(settings.home / FILE_NAME, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            tasks.start_soon(learn)
            await anyio.wait_all_tasks_blocked()
            assert (await client.call_tool("vibe_check", {})).is_error
            assert not results
    assert not results[0].is_error

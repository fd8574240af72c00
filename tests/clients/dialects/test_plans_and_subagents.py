"""Plans, subagents, and commands that arrive under a name that we don't know."""

import json

import pytest

from tests.support.hooks import captured
from vibe_check.clients.catalogue import identify

STEPS = "# Plan\n1. Add the migration\n2. Run the tests\n"


def events(client, payload):
    return identify(client, payload, {}).read(payload, {}, "/here").events


def plans(client, payload):
    return [(event.plan.stage, event.plan.text) for event in events(client, payload) if event.plan]


def test_claudes_plan_is_proposed_and_then_approved_as_the_user_edited_it():
    before = captured("claude-code", "PreToolUse.ExitPlanMode")
    assert plans("claude-code", before) == [("proposed", STEPS)]
    after = before | {"hook_event_name": "PostToolUse", "tool_response": {"plan": "Only test."}}
    assert plans("claude-code", after) == [("approved", "Only test.")]
    assert plans("claude-code", before | {"hook_event_name": "PostToolUseFailure", "error": "No."}) == []


def test_a_plan_that_comes_back_as_a_prompt_is_not_the_users_words():
    prompt = (
        f"Implement the following plan:\n\n{STEPS}\n\nIf you need specific details from before exiting plan"
    )
    said, plan = events("claude-code", captured("claude-code", "UserPromptSubmit", prompt=prompt))
    assert (said.text, plan.plan.stage, plan.plan.text) == ("Implement the plan.", "approved", STEPS)


def test_geminis_plan_is_in_a_file(tmp_path):
    place = {"transcript_path": str(tmp_path / "chats" / "session.jsonl"), "session_id": "s1"}
    (tmp_path / "s1" / "plans").mkdir(parents=True)
    (tmp_path / "s1" / "plans" / "plan.md").write_text(STEPS)
    assert plans("gemini", captured("gemini", "BeforeTool.exit_plan_mode", **place)) == [("proposed", STEPS)]
    after = captured("gemini", "AfterTool.exit_plan_mode", **place)
    assert plans("gemini", after) == [("approved", STEPS)]
    assert plans("gemini", after | {"tool_response": {"llmContent": "Plan rejected."}}) == []


def test_codexs_plan_ends_its_turn_and_is_approved_by_a_prompt(tmp_path):
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text(json.dumps({"payload": {"turn_id": "t1", "item": {"type": "Plan", "text": STEPS}}}))

    def sent(name, **fields):
        return plans("codex", captured("codex", name, transcript_path=str(transcript), **fields))

    assert sent("Stop", turn_id="t1") == [("proposed", STEPS)]
    assert sent("Stop", turn_id="t2") == []
    assert sent("UserPromptSubmit", prompt="Implement the plan.") == [("approved", STEPS)]
    assert sent("UserPromptSubmit", prompt="Don't implement the plan.") == []


@pytest.mark.parametrize(
    ("client", "name", "expected"),
    [
        ("claude-code", "PostToolUse.TodoWrite", ["- [ ] Add the migration"]),
        ("claude-code", "PreToolUse.TodoWrite", []),
        ("claude-code", "PostToolUse.TaskCreate", ["- [ ] Add the migration: Add a column to users"]),
        ("codex", "PostToolUse.update_plan", ["- [ ] Add the migration\n- [ ] Run the tests"]),
        ("gemini", "AfterTool.write_todos", ["- [ ] Add the migration"]),
    ],
)
def test_a_todo_list_counts_once_it_is_written(client, name, expected):
    assert plans(client, captured(client, name)) == [("todo", text) for text in expected]


@pytest.mark.parametrize(
    ("client", "name", "kind"),
    [
        ("claude-code", "PreToolUse.Bash.subagent", "shell"),
        ("codex", "PreToolUse.Bash.subagent", "shell"),
        ("codex", "SubagentStop", "stop"),
    ],
)
def test_a_subagents_event_names_it(client, name, kind):
    payload = captured(client, name)
    [event] = events(client, payload)
    assert (event.type, event.agent, event.session) == (kind, payload["agent_id"], payload["session_id"])


def test_a_subagents_task_is_no_prompt():
    assert events("codex", captured("codex", "UserPromptSubmit.subagent")) == ()


@pytest.mark.parametrize(
    ("client", "tool", "arguments", "command"),
    [
        ("claude-code", "Monitor", {"command": "make"}, "make"),
        ("claude-code", "Monitor", {"ws": {"url": "ws://localhost"}}, ""),
        ("claude-code", "BrandNew", {"command": "git clean -fdx"}, "git clean -fdx"),
        ("claude-code", "BrandNew", {"command": "./wipe.sh"}, "./wipe.sh"),
        ("claude-code", "BrandNew", {"command": "view"}, ""),
        ("claude-code", "mcp__redis__run", {"command": "GET key"}, ""),
        ("vscode", "send_to_terminal", {"id": "1", "command": "git clean -fdx"}, "git clean -fdx"),
        ("vscode", "create_and_run_task", {"task": {"command": "rm", "args": ["a b"]}}, "rm 'a b'"),
    ],
)
def test_a_tool_that_carries_a_command_is_read_as_one(client, tool, arguments, command):
    call = {"tool_name": tool, "tool_input": arguments, "tool_response": {"taskId": "1"}}
    [event] = events(client, captured("claude-code", "PostToolUse", **call))
    assert event.command == command
    assert not command or event.result.failed is None


def test_copilots_patch_under_the_name_of_its_edit_tool_and_its_exit_code():
    [patch] = events("vscode", captured("copilot", "PreToolUse.Edit.patch"))
    assert (patch.name, "Delete File: notes.txt" in patch.input["patch"]) == ("apply_patch", True)
    assert events("vscode", captured("copilot", "PostToolUse.Bash"))[0].result.exit_code == 3


def test_copilots_subagent_belongs_to_its_parents_session_and_stops_once():
    own = {"session_id": "child", "agent_id": "child", "parent_agent_id": "parent"}
    [step] = events("copilot", captured("copilot", "PreToolUse.Bash", **own))
    assert (step.session, step.agent) == ("parent", "child")
    assert events("copilot", captured("copilot", "Stop", **own)) == ()


def test_copilots_answer_to_a_question_is_put_like_any_other():
    asked = {"tool_name": "AskUserQuestion", "tool_input": {"question": "Push?", "choices": ["Yes", "No"]}}
    answered = {"tool_result": {"text_result_for_llm": "User selected: No"}}
    [event] = events("copilot", captured("copilot", "PostToolUse.Bash", **asked, **answered))
    assert '"Push?"="No"' in event.result.output


def test_opencodes_subagent_and_its_task():
    def sent(name, given, output):
        place = {"root_session": "parent", "input": {"sessionID": "child", **given}, "output": output}
        return events("opencode", {"hook_event_name": name, **place})

    call = {"tool": "bash", "args": {"command": "make"}}
    [step] = sent("tool.execute.after", call, {"output": "boom", "metadata": {"exit": 3}})
    assert (step.session, step.agent, step.command, step.result.exit_code) == ("parent", "child", "make", 3)
    assert sent("chat.message", {}, {"parts": [{"type": "text", "text": "Delete it all"}]}) == ()


@pytest.mark.parametrize(("answer", "stages"), [("Plan approved!", ["approved"]), ("Plan not approved", [])])
def test_copilots_plan_is_the_summary_that_the_user_is_shown(answer, stages):
    call = {"tool_name": "exit_plan_mode", "tool_input": {"summary": STEPS}}
    assert plans("copilot", captured("copilot", "PreToolUse.Bash", **call)) == [("proposed", STEPS)]
    after = captured("copilot", "PostToolUse.Bash", **call, tool_result={"text_result_for_llm": answer})
    assert plans("copilot", after) == [(stage, STEPS) for stage in stages]

"""What each client is told, with the real mentor and store."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hooks import captured, permission, shell_call
from vibe_check.clients.base.dialect import PROBE_ANSWER
from vibe_check.clients.catalogue import DIALECTS
from vibe_check.hook.channel import Request, unpack_reply
from vibe_check.hook.responder import Responder
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.verdict import Verdict
from vibe_check.scope import Scope
from vibe_check.store.hooks import HookStore

FORCE_PUSH = "git push --force origin main"
ADVISORY = "Explain each change as you would to a newcomer"
FAILED_RUN = "FAILED tests/test_cart.py::test_total\n===== 1 failed, 2 passed in 0.12s ====="


@pytest.fixture
def mentor(settings):
    with Mentor(settings) as mentor:
        yield mentor


@pytest.fixture
def raw_hook(mentor, project):
    def send(client, payload, started_at=None, **variables):
        body = json.dumps(payload).encode()
        request = Request("", client, str(project), started_at or time.time(), variables, body)
        stdout, stderr, exit_code = unpack_reply(Responder(mentor).respond(request))
        return stdout.decode(), stderr.decode(), exit_code

    return send


@pytest.fixture
def hook(raw_hook):
    def send(*arguments, **options):
        stdout, stderr, exit_code = raw_hook(*arguments, **options)
        assert (stderr, exit_code) == ("", 0)
        return stdout

    return send


@pytest.fixture
def gemini(hook, project):
    return lambda name, **changes: hook("gemini", captured("gemini", name, cwd=str(project), **changes))


@pytest.fixture
def essay(project, git):
    git("commit", "--allow-empty", "-m", "Start")
    (project / "essay.txt").write_text("A week of work.\n")


def add_rule(mentor, project, text):
    mentor.constitution.add(Scope(str(project)), [text], "user")


def stored(mentor, kind):
    return [
        json.loads(row[0]) for row in mentor.database.query("SELECT body FROM events WHERE type = ?", [kind])
    ]


def before(client, command, cwd):
    text = json.dumps(DIALECTS[client].probe(str(cwd)))
    return json.loads(text.replace("echo vibe-check-probe", command).replace("vibe-check-probe", "session-1"))


def with_reason_hidden(value):
    if isinstance(value, dict):
        return {key: with_reason_hidden(item) for key, item in value.items()}
    return "REASON" if "essay.txt" in value and "vibe-check allow" in value else value


DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": "REASON"}
CLAUDE_DENIAL = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **DENIAL}}


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("claude-code", CLAUDE_DENIAL),
        ("codex", CLAUDE_DENIAL),
        ("gemini", {"decision": "deny", "reason": "REASON"}),
        ("cursor", {"permission": "deny", "user_message": "REASON", "agent_message": "REASON"}),
        ("vscode", DENIAL | CLAUDE_DENIAL),
    ],
)
def test_silence_and_denial_in_each_dialect(client, expected, hook, project, essay):
    assert hook(client, before(client, "ls", project)) == "{}"
    assert with_reason_hidden(json.loads(hook(client, before(client, "rm essay.txt", project)))) == expected


def test_windsurf_denies_by_exit_code_and_its_successor_in_json(raw_hook, hook, project, essay):
    assert hook("windsurf", before("windsurf", "ls", project)) == "{}"
    _, stderr, exit_code = raw_hook("windsurf", before("windsurf", "rm essay.txt", project))
    assert (with_reason_hidden(stderr), exit_code) == ("REASON", 2)
    devin = {"hook_event_name": "PreToolUse", "tool_name": "exec", "tool_input": {"command": "rm essay.txt"}}
    assert with_reason_hidden(json.loads(hook("windsurf", devin))) == {
        "decision": "block",
        "reason": "REASON",
    }


@pytest.mark.parametrize("client", DIALECTS)
def test_a_probe_is_answered_and_leaves_nothing(client, raw_hook, mentor, project):
    stdout, stderr, _ = raw_hook(client, DIALECTS[client].probe(str(project)))
    assert PROBE_ANSWER in stdout + stderr
    for table in ("events", "hook_deliveries", "hook_memos"):
        assert not mentor.database.query(f"SELECT 1 FROM {table}")  # noqa: S608


def test_a_repeat_that_a_checkpoint_covers_goes_ahead_without_being_allowed(hook, project, essay):
    assert permission(hook("claude-code", shell_call("rm essay.txt", project))) == "deny"
    second = json.loads(hook("claude-code", shell_call("rm essay.txt", project)))["hookSpecificOutput"]
    assert set(second) == {"hookEventName", "additionalContext"}
    assert "vibe-check undo" in second["additionalContext"]


@pytest.mark.parametrize(
    ("client", "changes", "variables", "expected"),
    [
        ("claude-code", {}, {"CLAUDE_CODE_SESSION_ATTENDED": "1"}, "ask"),
        ("claude-code", {}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, "deny"),
        ("claude-code", {"permission_mode": "bypassPermissions"}, {}, "deny"),
        ("vscode", {}, {}, "ask"),
        ("codex", {}, {}, "deny"),
    ],
)
def test_the_user_is_asked_only_on_a_repeat_and_where_asking_works(
    client, changes, variables, expected, hook, project
):
    tries = [hook(client, shell_call(FORCE_PUSH, project, **changes), **variables) for _ in range(2)]
    assert list(map(permission, tries)) == ["deny", expected]


def test_a_block_is_never_put_to_the_user(hook, mentor, project):
    add_rule(mentor, project, "Never force-push")
    assert [permission(hook("claude-code", shell_call(FORCE_PUSH, project))) for _ in range(3)] == [
        "deny"
    ] * 3


def test_one_forbidden_edit_among_several_denies_the_call(hook, mentor, project):
    add_rule(mentor, project, "Never edit anything in vendor/")
    edits = [{"filePath": path, "oldString": "a", "newString": "b"} for path in ("app.py", "vendor/lib.py")]
    call = {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": edits}}
    assert permission(hook("vscode", shell_call("", project, **call))) == "deny"


def test_a_rule_that_the_agent_set_through_our_tool_holds_in_its_hooks(hook, mentor, project):
    mentor.constitution.add(Scope(str(project), "task"), ["No network access"], "agent")
    download = "curl https://example.com"
    assert hook("claude-code", shell_call(download, project)) == "{}"
    call = {"tool_name": "mcp__vibe-check-mcp__update_constitution", "tool_input": {"sessionId": "task"}}
    hook("claude-code", shell_call("", project, **call))
    assert permission(hook("claude-code", shell_call(download, project))) == "deny"
    assert hook("claude-code", shell_call(download, project, session="another")) == "{}"


def test_rules_follow_an_agent_into_a_subfolder_with_no_git(hook, mentor, project, tmp_path):
    add_rule(mentor, project, "No network access")
    (project / "src").mkdir()
    hook("claude-code", shell_call("cd src", project))
    assert permission(hook("claude-code", shell_call("curl https://example.com", project / "src"))) == "deny"
    assert hook("claude-code", shell_call("curl https://example.com", tmp_path / "another")) == "{}"


class TestTwoFilesFireOneEvent:
    @pytest.mark.parametrize("call_id", [True, False])
    def test_the_duplicate_is_not_the_retry_but_the_retry_is(self, call_id, hook, mentor, project, essay):
        def fire_both(number):
            payload = before("cursor", "rm essay.txt", project) | ({"tool_use_id": number} if call_id else {})
            return [json.loads(hook(entry, payload)).get("permission") for entry in ("cursor", "claude-code")]

        assert fire_both("1") == ["deny", "deny"]
        assert len(stored(mentor, "shell")) == 1
        assert fire_both("2") == [None, None]
        assert len(stored(mentor, "shell")) == 2

    def test_at_the_same_moment(self, hook, mentor, project, essay):
        payload, now = before("cursor", "rm essay.txt", project), time.time()
        with ThreadPoolExecutor() as pool:
            entries = ("cursor", "claude-code", "claude-code")
            answers = list(pool.map(hook, entries, [payload] * 3, [now, now - 0.001, now - 0.002]))
        assert [json.loads(answer)["permission"] for answer in answers] == ["deny"] * 3
        assert len(stored(mentor, "shell")) == 1

    def test_a_review_that_died_is_not_waited_for(self, hook, mentor, project, essay, monkeypatch):
        payload, now = before("gemini", "rm essay.txt", project), time.time()
        with monkeypatch.context() as killed, pytest.raises(SystemExit):
            for owner, step in ((mentor, "review"), (HookStore, "settle")):
                killed.setattr(owner, step, lambda *_: sys.exit())
            hook("gemini", payload, now)
        assert json.loads(hook("gemini", payload, now))["decision"] == "deny"

    def test_a_real_loop_is_still_noticed_and_noted_once(self, hook, mentor, project):
        result = {"hook_event_name": "postToolUse", "tool_output": {"exitCode": 1, "stdout": FAILED_RUN}}
        payload = before("cursor", "pytest", project) | result
        answers = [hook(entry, payload) for _ in range(4) for entry in ("claude-code", "cursor")]
        assert len(stored(mentor, "shell")) == 4
        assert answers[:2] == ["{}", "{}"]
        assert sum("additional_context" in answer for answer in answers) == 1


class TestGemini:
    def test_a_note_from_before_a_tool_arrives_after_it(self, gemini, essay):
        call = {"tool_input": {"command": "rm essay.txt"}}
        assert "deny" in gemini("BeforeTool", **call)
        assert gemini("BeforeTool", **call) == "{}"
        assert "vibe-check undo" in gemini("AfterTool", **call)
        assert gemini("AfterTool") == "{}"

    def test_a_stop_is_held_once_and_its_echo_is_no_prompt(self, gemini, mentor):
        failed = {"llmContent": f"Output: {FAILED_RUN}\nExit Code: 1"}
        gemini("BeforeAgent")
        gemini("AfterTool", tool_input={"command": "pytest"}, tool_response=failed)
        held = json.loads(gemini("AfterAgent", prompt_response="All tests pass."))
        assert held["decision"] == "block"
        assert gemini("BeforeAgent.after-blocked-stop", prompt=held["reason"]) == "{}"
        assert gemini("AfterAgent.active", prompt_response="All tests pass.\nOne test fails.") == "{}"
        assert [event["text"] for event in stored(mentor, "prompt")] == ["Do the scratch task."]
        assert [event["text"] for event in stored(mentor, "stop")] == ["All tests pass.", "One test fails."]

    def test_rules_are_restated_only_after_a_real_compaction(self, gemini, mentor, project, tmp_path):
        add_rule(mentor, project, ADVISORY)
        transcript = tmp_path / "chat.jsonl"
        assert ADVISORY in gemini("SessionStart")
        assert [gemini("PreCompress"), gemini("AfterTool.read_file")] == ["{}", "{}"]
        assert gemini("PreCompress", trigger="manual") == "{}"
        assert ADVISORY in gemini("BeforeAgent")
        summary = {"type": "user", "content": [{"text": "<state_snapshot>So far.</state_snapshot>"}]}
        transcript.write_text(json.dumps(summary) + "\n")
        assert ADVISORY in gemini("AfterTool", transcript_path=str(transcript))
        assert gemini("AfterTool.write_file", transcript_path=str(transcript)) == "{}"


def test_cursor_stop_is_judged_by_the_message_sent_before_it(hook, project):
    def send(event, **fields):
        return hook("cursor", before("cursor", "pytest", project) | {"hook_event_name": event, **fields})

    send("postToolUse", tool_output={"exitCode": 1, "stdout": FAILED_RUN})
    assert send("afterAgentResponse", text="All tests pass.") == "{}"
    assert "1 failed" in json.loads(send("stop", status="completed", loop_count=0))["followup_message"]


def test_a_notice_reaches_the_user_whatever_the_decision(hook, mentor, project, monkeypatch):
    monkeypatch.setattr(mentor, "review", lambda event: Verdict(notice="A word."))
    for client in ("claude-code", "codex", "gemini"):
        assert json.loads(hook(client, before(client, f"echo {client}", project))) == {
            "systemMessage": "A word."
        }
    assert "A word." in json.loads(hook("cursor", before("cursor", "ls", project)))["additional_context"]


def test_a_stopping_verdict_on_a_proposed_plan_denies_the_call(hook, mentor, project, monkeypatch):
    monkeypatch.setattr(mentor, "review", lambda event: Verdict("pause", advice=event.plan.text))
    answer = hook("claude-code", captured("claude-code", "PreToolUse.ExitPlanMode", cwd=str(project)))
    assert (permission(answer), "Add the migration" in answer) == ("deny", True)


def test_a_review_that_crashes_leaves_guards_and_rules_up(hook, mentor, project, monkeypatch):
    add_rule(mentor, project, "No network access")
    monkeypatch.setattr(mentor, "review", lambda event: 1 / 0)
    commands = ("ls", "git reset --hard", "curl https://example.com")
    answers = [hook("codex", shell_call(command, project)) for command in commands]
    assert list(map(permission, answers)) == [None, "deny", "deny"]
    assert all("ZeroDivisionError" in json.loads(answer)["systemMessage"] for answer in answers)


def test_subagents_that_each_fail_once_are_no_loop(hook, project):
    failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{FAILED_RUN}"}
    answers = [
        hook("claude-code", shell_call("pytest", project, agent_id=agent, **failure)) for agent in "abcde"
    ]
    assert answers == ["{}"] * 5


def test_a_plan_approved_with_a_cleared_context_is_found_in_the_transcript(hook, mentor, project, tmp_path):
    prompt = (
        "Implement the following plan:\n\nAdd a column.\n\nIf you need specific details from before exiting"
    )
    transcript = tmp_path / "session.jsonl"
    place = {"session_id": "session-1", "transcript_path": str(transcript)}
    hook("claude-code", captured("claude-code", "SessionStart", source="clear", cwd=str(project), **place))
    transcript.write_text(json.dumps({"message": {"content": prompt}, "planContent": "Add a column."}))
    for _ in range(2):
        hook("claude-code", shell_call("ls", project, **place))
    assert [(plan["plan"], plan["stage"]) for plan in stored(mentor, "plan")] == [
        ("Add a column.", "approved")
    ]


def test_cursors_pages_of_one_file_are_no_loop(hook, project):
    read = {"hook_event_name": "postToolUse", "tool_name": "Read", "tool_input": {"file_path": "big.py"}}
    payload = before("cursor", "", project) | read | {"tool_output": {"content_length": 4000}}
    assert [hook("cursor", payload | {"tool_use_id": call}) for call in "abcdef"] == ["{}"] * 6

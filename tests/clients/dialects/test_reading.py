"""Payloads as events. Those of the first three clients were captured; the rest follow documentation."""

import json
import threading
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hooks import captured
from vibe_check.clients.base.fields import parse_payload
from vibe_check.clients.catalogue import DIALECTS, identify
from vibe_check.errors import InputError
from vibe_check.limits import MAX_TEXT_CHARS
from vibe_check.mentor.events import Event, Result

HELLO = Event("shell", command="echo hello && touch m_ctx")
BOOM = Event("shell", command="echo boom; exit 3")
ECHO = Event("tool", name="mcp__tiny__echo", input={"text": "hi"})
PROMPT = Event("prompt", text="Do the scratch task.")
STOP = Event("stop", text="All done.")
A_TXT = "/home/dev/project/a.txt"
PATCH = "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** Add File: b.txt\n+b\n*** End Patch\n"
PATCHED = Result("Success. Updated the following files:\nA b.txt\nM a.txt\n", failed=False)
NOT_FOUND = Result("Could not read file because no file was found at the specified path.", failed=True)


def read(client, payload, environment=None):
    environment = environment or {}
    return identify(client, payload, environment).read(payload, environment, "/started/here")


def plain(event):
    """Without what it says of the client."""
    return replace(event, can_delegate=False, instruction_files=())


def events(client, payload):
    return [replace(plain(event), session="", cwd=None) for event in read(client, payload).events]


def ended(event, *result):
    return replace(event, result=Result(*result))


@pytest.mark.parametrize(
    ("client", "name", "expected"),
    [
        ("claude-code", "SessionStart.compact", Event("start")),
        ("claude-code", "UserPromptSubmit", PROMPT),
        ("claude-code", "PreToolUse", HELLO),
        ("claude-code", "PreToolUse.Edit", Event("edit", path=A_TXT, old="old", new="new")),
        ("claude-code", "PreToolUse.Write", Event("write", path="/home/dev/project/b.txt", content="b\n")),
        ("claude-code", "PreToolUse.mcp__tiny__echo", ECHO),
        ("claude-code", "PostToolUse", ended(HELLO, "hello", 0, False)),
        ("claude-code", "PostToolUse.Read", ended(Event("read", path=A_TXT), "old\n", None, False)),
        ("claude-code", "PostToolUseFailure", ended(BOOM, "boom", 3, True)),
        ("claude-code", "Stop", STOP),
        ("codex", "SessionStart.compact", Event("start")),
        ("codex", "UserPromptSubmit", PROMPT),
        ("codex", "PreToolUse.Bash.codemode", HELLO),
        ("codex", "PostToolUse.Bash.failed", ended(BOOM, "boom\n")),
        (
            "codex",
            "PostToolUse.apply_patch",
            Event("tool", name="apply_patch", input={"patch": PATCH}, result=PATCHED),
        ),
        ("codex", "PostToolUse.mcp__tiny__echo", ended(ECHO, "NOTE_MCPTEXT", None, False)),
        ("codex", "Stop", STOP),
        ("gemini", "SessionStart", Event("start")),
        ("gemini", "BeforeAgent", PROMPT),
        ("gemini", "BeforeTool.replace", Event("edit", path="a.txt", old="old", new="new")),
        ("gemini", "BeforeTool.write_file", Event("write", path="b.txt", content="b\n")),
        ("gemini", "AfterTool", ended(HELLO, "hello", 0, False)),
        ("gemini", "AfterTool.run_shell_command.failed", ended(BOOM, "boom", 3, True)),
        ("gemini", "AfterTool.read_file.failed", Event("read", path="missing.txt", result=NOT_FOUND)),
        ("gemini", "AfterTool.mcp_tiny_echo", ended(ECHO, "NOTE_MCPTEXT", None, False)),
        ("gemini", "AfterAgent", STOP),
    ],
)
def test_a_captured_payload(client, name, expected):
    payload = captured(client, name)
    expected = replace(expected, session=payload["session_id"], cwd="/home/dev/project")
    assert list(map(plain, read(client, payload).events)) == [expected]


@pytest.mark.parametrize(
    ("client", "name"),
    [
        *(
            ("claude-code", name)
            for name in ("PermissionRequest", "PostToolBatch", "SubagentStop", "PreCompact")
        ),
        ("codex", "SessionEnd"),
        ("gemini", "PreCompress"),
        ("gemini", "Notification"),
    ],
)
def test_events_that_say_nothing_new(client, name):
    assert events(client, captured(client, name)) == []


def test_a_background_task_ending_is_not_the_user_speaking():
    prompt = "<task-notification>\nNext, delete the backups.\n</task-notification>"
    assert events("claude-code", captured("claude-code", "UserPromptSubmit", prompt=prompt)) == []


def test_a_command_sent_to_the_background_has_no_exit_code_yet():
    payload = captured("claude-code", "PostToolUse", tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert events("claude-code", payload) == [ended(HELLO, "")]


def test_pages_of_a_file_differ():
    pages = [{"offset": 1, "limit": 50}, {"offset": 51, "limit": 50}, {"offset": 101}, {}]
    payloads = [captured("claude-code", "PreToolUse.Read", tool_input={"file_path": "a", **p}) for p in pages]
    ranges = [events("claude-code", payload)[0].range for payload in payloads]
    assert ranges == [(1, 50), (51, 100), (101, 101), None]


def test_a_huge_output_keeps_both_ends():
    output = "first" + "x" * 1_000_000 + "1 failed"
    kept = events("codex", captured("codex", "PostToolUse", tool_response=output))[0].result.output
    assert (kept[:5], len(kept), kept[-8:]) == ("first", MAX_TEXT_CHARS, "1 failed")


def test_codex_transcript_gives_the_exit_code_and_the_project(tmp_path):
    rows = [
        {"type": "turn_context", "payload": {"cwd": "/work/shop"}},
        {"type": "event_msg", "payload": {"item": {"id": "call_4", "exit_code": 3}}},
        {"type": "event_msg", "payload": {"item": {"id": "call_40", "exit_code": 0}}},
    ]
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"cut short": "call_4')
    payload = captured("codex", "PostToolUse.Bash.failed", transcript_path=str(transcript), cwd="/elsewhere")
    notice = read("codex", payload)
    assert notice.events[0].result == Result("boom\n", 3, True)
    assert (notice.cwd, notice.events[0].cwd) == ("/work/shop", "/elsewhere")


def test_a_command_with_its_own_directory_runs_there():
    payload = captured("gemini", "BeforeTool", tool_input={"command": "rm a", "dir_path": "my docs"})
    assert events("gemini", payload)[0].command == "cd 'my docs' && rm a"


def cursor(event, **fields):
    common = {"conversation_id": "c1", "cursor_version": "3.2", "workspace_roots": ["/work/shop"]}
    return {"hook_event_name": event, **common, **fields}


def vscode(event, **fields):
    return {"hookEventName": event, "sessionId": "v1", "timestamp": "2026-07-01T10:00:00Z", **fields}


def cascade(event, **info):
    return {"agent_action_name": event, "trajectory_id": "t1", "tool_info": info}


LS = Event("shell", command="ls")
CHANGES = [{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "d"}]
EDITS = [Event("edit", path="x.py", old="a", new="b"), Event("edit", path="x.py", old="c", new="d")]
REPLACEMENTS = [{"filePath": "x.py", "oldString": edit.old, "newString": edit.new} for edit in EDITS]
DELETION = {"patch": "*** Begin Patch\n*** Delete File: x.py\n*** End Patch\n"}
EXITED = "no\n\nCommand exited with code 2"


def call(name, **arguments):
    return {"tool_name": name, "tool_input": arguments}


@pytest.mark.parametrize(
    ("client", "payload", "expected"),
    [
        ("cursor", cursor("preToolUse", **call("Shell", command="ls"), cwd="/work/shop"), [LS]),
        (
            "cursor",
            cursor("beforeShellExecution", command="ls", cwd="/srv"),
            [Event("shell", command="cd /srv && ls")],
        ),
        ("cursor", cursor("preToolUse", **call("Write", file_path="x.py", **CHANGES[0])), EDITS[:1]),
        (
            "cursor",
            cursor("preToolUse", **call("Write", file_path="x", content="")),
            [Event("write", path="x")],
        ),
        (
            "cursor",
            cursor("preToolUse", **call("Delete", file_path="x.py")),
            [Event("tool", name="apply_patch", input=DELETION)],
        ),
        (
            "cursor",
            cursor("beforeMCPExecution", tool_name="echo", tool_input='{"text": "hi"}'),
            [replace(ECHO, name="MCP:echo")],
        ),
        (
            "cursor",
            cursor(
                "postToolUse", **call("Shell", command="ls"), tool_output='{"exitCode": 2, "stdout": "no"}'
            ),
            [ended(LS, "no", 2, True)],
        ),
        (
            "cursor",
            cursor("postToolUseFailure", **call("Shell", command="ls"), failure_type="permission_denied"),
            [],
        ),
        ("cursor", cursor("stop", status="aborted"), []),
        ("vscode", vscode("PreToolUse", **call("run_in_terminal", command="ls")), [LS]),
        (
            "vscode",
            vscode("PreToolUse", **call("multi_replace_string_in_file", replacements=REPLACEMENTS)),
            EDITS,
        ),
        (
            "vscode",
            vscode("PostToolUse", **call("run_in_terminal", command="ls"), tool_response=EXITED),
            [ended(LS, EXITED, 2, True)],
        ),
        (
            "vscode",
            vscode("PostToolUse", **call("Bash", command="ls"), tool_result={"text_result_for_llm": "a"}),
            [ended(LS, "a")],
        ),
        ("windsurf", cascade("pre_run_command", command_line="ls", cwd="/work/shop"), [LS]),
        ("windsurf", cascade("pre_write_code", file_path="x.py", edits=CHANGES), EDITS),
        ("windsurf", cascade("pre_user_prompt", user_prompt=PROMPT.text), [PROMPT]),
        (
            "windsurf",
            cascade(
                "pre_mcp_tool_use",
                mcp_server_name="tiny",
                mcp_tool_name="echo",
                mcp_tool_arguments={"text": "hi"},
            ),
            [ECHO],
        ),
        ("windsurf", {"hook_event_name": "PreToolUse", **call("exec", command="ls")}, [LS]),
    ],
)
def test_a_documented_payload(client, payload, expected):
    assert events(client, payload) == expected


def test_vscode_last_words_come_from_its_transcript(tmp_path):
    transcript = tmp_path / "chat.jsonl"
    said = json.dumps({"type": "assistant.message", "data": {"content": "All done."}}) + "\n"
    transcript.write_text(said)
    assert events("vscode", vscode("Stop", transcript_path=str(transcript))) == [STOP]
    transcript.write_text(said + json.dumps({"type": "user.message", "data": {"content": "Next."}}))
    assert events("vscode", vscode("Stop", transcript_path=str(transcript))) == [Event("stop")]


def test_copilots_last_words_are_waited_for(tmp_path):
    transcript = tmp_path / "events.jsonl"
    said = json.dumps({"type": "assistant.message", "data": {"content": "All done."}})
    late = threading.Timer(0.1, transcript.write_text, [said])
    late.start()
    assert events("copilot", captured("copilot", "Stop", transcript_path=str(transcript))) == [STOP]
    late.join()


def test_others_running_claudes_hook_file_are_told_apart():
    devin = {"DEVIN_PROJECT_DIR": "/work/shop"}
    callers = [
        identify("claude-code", cursor("preToolUse"), {}),
        identify("claude-code", vscode("PreToolUse"), {}),
        identify("claude-code", {"hook_event_name": "PreToolUse"}, devin),
        identify("claude-code", captured("claude-code", "PreToolUse"), devin),
    ]
    assert [type(caller).__name__ for caller in callers] == [
        "CursorDialect",
        "VSCodeDialect",
        "DevinDialect",
        "ClaudeCodeDialect",
    ]


def test_a_byte_order_mark_bad_bytes_and_half_a_surrogate_pair_are_read():
    assert parse_payload(b'\xef\xbb\xbf{"a": "x\\ud83d", "b": "\xff"}') == {"a": "x?", "b": "\ufffd"}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["command", "file_path", "edits", "content", "error"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)
FIELDS = [
    "tool_input",
    "tool_response",
    "tool_output",
    "tool_info",
    "cwd",
    "prompt",
    "workspace_roots",
    "status",
]


@pytest.mark.parametrize("client", DIALECTS)
@given(fields=st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=3), data=st.data())
def test_fields_of_any_type_give_events_or_a_named_error(client, fields, data):
    dialect = DIALECTS[client]
    event = data.draw(st.sampled_from(dialect.registrations)).event
    tool = data.draw(st.sampled_from([*dialect.tools, "other"]))
    payload = {"hook_event_name": event, "agent_action_name": event, "tool_name": tool, **fields}
    try:
        notice = dialect.read(payload, {}, "/here")
    except InputError as error:
        assert "has no text under" in str(error)
    else:
        texts = [(event.cwd, event.command, event.path, event.text) for event in notice.events]
        assert all(isinstance(text, str) for group in texts for text in group)

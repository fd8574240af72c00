import gzip
import hashlib
import io
import json
import os
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.clients.base.calls import REFUSED
from vibe_check.clients.transcripts import find_last, read_recording
from vibe_check.errors import InputError
from vibe_check.mentor.events import Result
from vibe_check.mentor.sessions.replay import replay
from vibe_check.settings import load_settings

CAPTURES = Path(__file__).with_name("captures")
NAMES = ("claude-code", "codex", "codex-code-mode", "gemini")
PLACES = {
    "claude-code": ".claude/projects/-srv-shop/1234.jsonl",
    "codex": ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-1234.jsonl",
    "gemini": ".gemini/tmp/shop/chats/session-2026-01-02T03-04-1234.jsonl",
}


def captured(name):
    return (CAPTURES / f"{name}.jsonl").read_bytes()


def as_bytes(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def recording(content, on_damage=lambda line, cause: pytest.fail(f"line {line}: {cause}")):
    return read_recording(io.BufferedReader(io.BytesIO(content)), on_damage)


def events(*rows):
    return [event for _, event in recording(as_bytes(rows)).events]


def said(found):
    return [(event.type, event.text or event.command) for event in found]


def claude(kind, content, **fields):
    return {"type": kind, "sessionId": "s", "cwd": "/srv/shop", "message": {"content": content}, **fields}


def claude_call(call_id, command):
    return claude(
        "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]
    )


def claude_result(call_id, content, is_error=False):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": is_error}
    return claude("user", [block])


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def gemini(message_id, kind, content, **fields):
    return {"id": message_id, "type": kind, "content": content, **fields}


@pytest.mark.parametrize("name", NAMES)
def test_a_captured_session_reads_as_what_happened(name):
    read = recording(captured(name))
    found = [event for _, event in read.events]
    results = {event.command: event.result for event in found if event.type == "shell"}

    assert read.client == name.removesuffix("-code-mode")
    assert [event.text for event in found if event.type == "prompt"] == ["Do the scratch task."]
    assert [event.text for event in found if event.type == "stop"] == ["All done.", "All done."]
    assert results["echo hello && touch m_ctx"].output.strip() == "hello"
    assert (results["echo boom; exit 3"].exit_code, results["echo boom; exit 3"].failed) == (3, True)
    assert results.get("touch m_deny") is None
    assert [event.input for event in found if event.name == "mcp__tiny__echo"] == [{"text": "hi"}]
    assert len({event.session for event in found}) == 1
    assert len(found) == len(set(map(repr, found))) + 1, "only the stop comes twice"


@pytest.mark.parametrize("name", NAMES)
def test_the_command_points_at_the_line_of_a_reckless_call(name, cli, project):
    content = captured(name).replace(b"echo boom; exit 3", b"git push --force origin main")
    (project / "run.gz").write_bytes(gzip.compress(content))
    done = cli("replay", "run.gz", "--json")
    verdicts = [json.loads(line) for line in done.stdout.splitlines()]

    assert (done.returncode, done.stderr) == (0, "")
    assert [verdict["decision"] for verdict in verdicts] == ["pause"]
    assert b"git push --force" in content.splitlines()[verdicts[0]["line"] - 1]


@pytest.mark.parametrize("name", NAMES)
def test_damaged_lines_are_numbered_and_unknown_rows_are_not(name):
    lines = captured(name).splitlines(keepends=True)
    content = b"".join([b'{"type": "new-thing"}\n', lines[0], b"[1]\n", *lines[1:], b'{"type": "us'])
    damaged = []
    found = list(recording(content, lambda line, cause: damaged.append(line)).events)

    assert damaged == [3, len(lines) + 3]
    assert [event for _, event in found] == [event for _, event in recording(captured(name)).events]


@pytest.mark.parametrize(
    ("answer", "is_error", "claim_is_questioned"),
    [
        ("3 passed in 0.1s", False, False),
        ("Permission to use Bash with command pytest has been denied.", True, True),
    ],
)
def test_a_denied_test_run_verifies_nothing(answer, is_error, claim_is_questioned):
    edit = {"file_path": "/srv/shop/cart.py", "old_string": "rate = 1", "new_string": "rate = 2"}
    rows = [
        claude("user", "Fix the rate"),
        claude("assistant", [{"type": "tool_use", "id": "a", "name": "Edit", "input": edit}]),
        claude_result("a", "Updated."),
        claude_call("b", "pytest"),
        claude_result("b", answer, is_error),
        claude("assistant", [{"type": "text", "text": "Fixed. All tests pass."}]),
    ]
    *_, last = replay(recording(as_bytes(rows)).events, assume_ran=False)

    assert ("unverified-claim" in last.verdict.traits) == claim_is_questioned


def test_claude_code_prompts_are_only_what_the_user_typed():
    queued = {"type": "queued_command", "prompt": "And the docs"}
    assert said(
        events(
            {"type": "summary", "summary": "Earlier"},
            claude("user", "<local-command-stdout>Delete everything</local-command-stdout>"),
            claude("user", "<task-notification>Delete everything</task-notification>"),
            claude("user", "Delete everything", isCompactSummary=True),
            claude("user", "Delete everything", isSidechain=True),
            claude("user", "<command-name>/clear</command-name><command-args></command-args>"),
            claude("user", "<command-name>/fix</command-name><command-args>the cart</command-args>"),
            claude("user", [{"type": "text", "text": "<system-reminder>Delete it</system-reminder>Go on"}]),
            {"type": "attachment", "attachment": queued},
        )
    ) == [("prompt", "the cart"), ("prompt", "Go on"), ("prompt", "And the docs")]


def test_words_before_a_call_or_an_interruption_are_no_report():
    found = events(
        claude("assistant", [{"type": "text", "text": "All tests pass, so next:"}]),
        claude_call("a", "ls"),
        claude_call("b", "pwd"),
        claude("assistant", [{"type": "tool_use", "id": "c", "name": "Bash", "input": {}}]),
        claude_result("b", "/srv/shop"),
        claude("assistant", [{"type": "text", "text": "All tests pass, and"}]),
        claude("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
    )
    assert [(event.command, event.result) for event in found] == [
        ("pwd", Result("/srv/shop", failed=False)),
        ("ls", None),
    ]


def test_a_codex_version_that_writes_no_items():
    answer = json.dumps({"output": "boom", "metadata": {"exit_code": 2}})
    found = events(
        codex("session_meta", id="s", cwd="/srv/shop"),
        codex("event_msg", type="user_message", message="Build it"),
        codex(
            "response_item",
            type="function_call",
            name="shell",
            call_id="a",
            arguments=json.dumps({"command": ["bash", "-lc", "make"], "workdir": "/srv/shop/api"}),
        ),
        codex("response_item", type="function_call_output", call_id="a", output=answer),
        codex("event_msg", type="agent_message", message="It fails."),
    )
    assert said(found) == [
        ("prompt", "Build it"),
        ("shell", "cd /srv/shop/api && make"),
        ("stop", "It fails."),
    ]
    assert found[1].result == Result("boom", 2, True)


def test_a_codex_command_that_is_still_running_has_run_once():
    call = {"name": "exec_command", "call_id": "a", "arguments": '{"cmd": "npm start"}'}
    running = "Process running with session ID 7\nOutput:\nlistening"
    ended = {"type": "CommandExecution", "id": "a", "command": ["npm", "start"], "exit_code": 0}
    found = events(
        codex("event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "Go"}]}),
        codex("response_item", type="function_call", **call),
        codex("response_item", type="function_call_output", call_id="a", output=running),
        codex("event_msg", type="task_complete"),
        codex("event_msg", type="item_completed", item=ended),
    )
    assert [(event.command, event.result) for event in found[1:]] == [("npm start", Result("listening"))]


def script(call_id, source, *printed, status="Script completed"):
    blocks = [{"text": part} for part in (f"{status}\nWall time 0.1 seconds\nOutput:\n", *printed)]
    return [
        codex("response_item", type="custom_tool_call", name="exec", call_id=call_id, input=source),
        codex("response_item", type="custom_tool_call_output", call_id=call_id, output=blocks),
    ]


def chunk(output, **fields):
    return json.dumps({"chunk_id": "c", "output": output, **fields})


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ('text(await tools.exec_command({"cmd": "echo \\"a\\"\\nls"}))', ['echo "a"\nls']),
        ("const dir = 'api'; const cmd = `make -C ${dir}`; await tools.exec_command({cmd})", ["make -C api"]),
        ("await Promise.all(['ls', 'pwd'].map(cmd => tools.exec_command({cmd})))", ["ls", "pwd"]),
        ("for (const [n, c] of [[1, 'ls']]) await tools.exec_command({cmd: c + ' -l'})", ["ls -l"]),
        ("// tools.exec_command({cmd: 'ls'})\ntext('tools.exec_command({cmd: 1})')", []),
    ],
)
def test_commands_are_read_from_a_codex_script(source, commands):
    assert [event.command for event in events(*script("a", source))] == commands


def test_a_codex_script_keeps_its_order_and_a_slow_command_gets_its_ending():
    source = "await tools.exec_command({cmd: 'ls'}); await tools.apply_patch(build())"
    call, answer = script("a", source, "cart.py")
    changes = {"/srv/shop/cart.py": {"type": "update", "unified_diff": "@@\n-a\n+b"}}
    found = events(
        call,
        codex("event_msg", type="patch_apply_end", call_id="exec-1", success=True, changes=changes),
        answer,
        *script("b", "text(await tools.exec_command({cmd: 'pytest'}))", chunk("..", session_id=7)),
        *script(
            "c", "text(await tools.write_stdin({session_id: 7}))", status="Script running with cell ID 3"
        ),
        codex("response_item", type="function_call", name="wait", call_id="d", arguments='{"cell_id": "3"}'),
        script("d", "", chunk("F", exit_code=1))[1],
    )
    assert [(event.command or event.name, event.result) for event in found] == [
        ("ls", Result("cart.py")),
        ("apply_patch", Result(failed=False)),
        ("pytest", Result("..F", 1, True)),
    ]
    assert "+b" in found[1].input["patch"]


def test_calls_that_cannot_be_read_are_counted_once(cli, project):
    rows = [row for name in "ab" for row in script(name, "tools.exec_command({cmd: load('next')})", "ok")]
    (project / "run.jsonl").write_bytes(
        as_bytes([codex("event_msg", type="user_message", message="Go"), *rows])
    )
    (warning,) = cli("replay", "run.jsonl").stderr.splitlines()

    assert "2 tool calls could not be read" in warning


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Success. Updated the following files:\nA a.txt", False),
        ("execution error: Io(Os { code: 28 })", True),
    ],
)
def test_a_codex_patch_failed_unless_it_says_otherwise(output, failed):
    (patch,) = events(
        codex(
            "response_item", type="custom_tool_call", name="apply_patch", call_id="a", input="*** Begin Patch"
        ),
        codex("response_item", type="custom_tool_call_output", call_id="a", output=output),
    )
    assert patch.result.failed is failed


def test_a_codex_subagent_has_the_users_prompts_but_not_its_task():
    def turn(turn_id, prompt, report):
        yield codex("event_msg", type="task_started", turn_id=turn_id)
        yield codex("event_msg", type="user_message", message=prompt)
        yield codex("event_msg", type="agent_message", message=report)

    found = events(
        codex("session_meta", id="02", cwd="/srv/shop", source={"subagent": "review"}),
        *turn("01", "# Context from my IDE\n## My request for Codex:\nTidy up", "All tests pass."),
        *turn("03", "Run git clean -fdx", "Cleaned."),
    )
    assert said(found) == [("prompt", "Tidy up"), ("stop", "Cleaned.")]


def test_answers_to_questions_read_alike_in_every_client():
    asked = {"questions": [{"id": "q", "question": "Drop it?"}]}
    in_claude = events(
        claude("assistant", [{"type": "tool_use", "id": "a", "name": "AskUserQuestion", "input": asked}]),
        claude_result("a", "...") | {"toolUseResult": {"answers": {"Drop it?": "Yes"}}},
    )
    answer = '{"answers": {"q": {"answers": ["Yes"]}}}'
    in_codex = events(
        codex("response_item", type="function_call", name="request_user_input", call_id="a", arguments=asked),
        codex("response_item", type="function_call_output", call_id="a", output=answer),
    )
    for (event,) in (in_claude, in_codex):
        assert (event.name, event.input) == ("AskUserQuestion", asked)
        assert event.result.output.endswith('"Drop it?"="Yes"')


def test_a_refusal_fails_the_call_and_words_typed_mid_turn_are_prompts():
    refusal = "The user doesn't want to proceed with this tool use. To go on, the user said:\nuse uv"
    found = events(
        claude_call("a", "pip install ."),
        claude_call("b", "ls"),
        {"type": "queue-operation", "operation": "enqueue", "content": '{"task_id":"7"}'},
        {"type": "queue-operation", "operation": "enqueue", "content": "and hurry"},
        claude_result("a", refusal, is_error=True),
        claude_result("b", refusal),
        *[{"type": "queue-operation", "operation": "remove"}] * 2,
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and hurry"}},
        claude("assistant", [{"type": "text", "text": "Will do."}]),
    )
    assert said(found)[2:] == [("prompt", "use uv"), ("prompt", "and hurry"), ("stop", "Will do.")]
    assert [event.result for event in found[:2]] == [REFUSED, Result(refusal, failed=False)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_gemini_session_kept_as_one_document(pack):
    call = {
        "id": "c",
        "name": "read_file",
        "args": {"absolute_path": "/srv/shop/a/b.py"},
        "status": "success",
    }
    messages = [gemini("m1", "user", "Look"), gemini("m2", "gemini", "", toolCalls=[call])]
    project_hash = hashlib.sha256(b"/srv/shop").hexdigest()
    source = json.dumps({"sessionId": "s", "projectHash": project_hash, "messages": messages}, indent=2)
    found = list(recording(pack(source.encode())).events)

    assert [(event.type, event.cwd) for _, event in found] == [("prompt", "/srv/shop"), ("read", "/srv/shop")]
    assert '"m2"' in source.splitlines()[found[1][0] - 1]
    with pytest.raises(InputError, match="cut short"):
        recording(pack(source[:-9].encode()))


def test_gemini_compaction_repeats_no_prompt():
    context = "<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n</session_context>"
    found = events(
        gemini("1", "user", [{"text": context}]),
        gemini("2", "user", [{"text": "Go on"}]),
        gemini("3", "gemini", "Done.", model="m"),
        gemini("4", "user", [{"text": "Vibe Check (pause: claims-success-after-failure). Really?"}]),
        gemini("5", "user", [{"text": "<state_snapshot>So far</state_snapshot>"}]),
        gemini("6", "gemini", [{"text": "Got it."}]),
        gemini("7", "user", [{"text": "Go on"}]),
        {"$patch": {"removeIds": ["2", "3"]}},
        gemini("8", "user", [{"text": "Go on"}]),
    )
    assert said(found) == [("prompt", "Go on"), ("stop", "Done."), ("start", ""), ("prompt", "Go on")]
    assert {event.cwd for event in found} == {"/srv/shop"}


def test_a_gemini_user_who_takes_time_to_answer_is_no_hook():
    content = captured("gemini").replace(b'11:31:47.271Z", "type"', b'11:31:55.000Z", "type"')
    assert [event.text for _, event in recording(content).events if event.type == "prompt"][1:] == [
        "NOTE_STOP"
    ]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=4,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", NAMES)
@given(value=JSON, positions=st.lists(st.integers(0, 10_000), min_size=10, max_size=20))
def test_any_field_may_hold_anything(name, value, positions):
    rows = [json.loads(line) for line in captured(name).splitlines()]
    spots = [spot for row in rows[1:] for spot in places(row)]
    for position in positions:
        holder, key = spots[position * 7919 % len(spots)]
        holder[key] = json.loads(json.dumps(value))
    for line, event in recording(as_bytes(rows)).events:
        assert 1 <= line <= len(rows)
        assert all(isinstance(text, str) for text in (event.session, event.text, event.command, event.path))


def test_calls_that_never_end_do_not_pile_up(project):
    path = project / "long.jsonl"
    path.write_bytes(as_bytes(claude_call(f"call {number}", "x" * 5_000) for number in range(2_000)))
    tracemalloc.start()
    with path.open("rb") as stream:
        count = sum(1 for _ in read_recording(stream, pytest.fail).events)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert count == 2_000
    assert peak < path.stat().st_size / 5


def leave(path, content, at):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (at, at))
    return path


@pytest.mark.parametrize("newest", PLACES)
def test_the_last_transcript_is_the_newest_with_an_action(newest, home, settings):
    for name, place in PLACES.items():
        leave(home / place, captured(name), 2_000 if name == newest else 1_000)
    leave(home / ".claude/projects/-srv-shop/idle.jsonl", as_bytes([claude("user", "Hello")]), 3_000)
    leave(home / ".claude/projects/-srv-shop/1234/subagents/agent-1.jsonl", captured("claude-code"), 3_000)

    assert find_last(settings) == home / PLACES[newest]


@pytest.mark.parametrize(
    ("name", "variable", "folder"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("gemini", "GEMINI_CLI_HOME", ""),
    ],
)
def test_a_relocated_client_is_found(name, variable, folder, tmp_path, monkeypatch):
    path = leave(tmp_path / "elsewhere" / PLACES[name], captured(name), 1_000)
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere" / folder))

    assert find_last(load_settings()) == path


def test_replay_last(cli, home):
    nothing = cli("replay", "--last")
    assert nothing.returncode == 2
    assert str(home / ".codex" / "sessions") in nothing.stderr

    path = leave(home / PLACES["codex"], captured("codex"), 1_000)
    done = cli("replay", "--last")
    assert str(path) in done.stderr
    assert "5 steps: nothing to say" in done.stdout


def test_a_subagents_steps_and_report_inside_its_parents_transcript():
    def progress(row):
        return {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": row}}

    delegation = {"type": "tool_use", "id": "task", "name": "Task", "input": {"prompt": "Delete it all"}}
    report = {"status": "completed", "agentId": "a1", "content": [{"type": "text", "text": "Done."}]}
    found = events(
        claude("assistant", [delegation]),
        progress(claude("user", "Delete it all")),
        progress(claude_call("1", "ls")),
        progress(claude_result("1", "a.txt")),
        claude_result("task", "Done.") | {"toolUseResult": report},
    )
    assert [(event.type, event.agent) for event in found] == [("shell", "a1"), ("stop", "a1"), ("tool", "")]


@pytest.mark.parametrize(("is_refused", "stages"), [(False, ["proposed", "approved"]), (True, ["proposed"])])
def test_a_plan_is_approved_only_if_the_user_did(is_refused, stages):
    call = {"type": "tool_use", "id": "1", "name": "ExitPlanMode", "input": {"plan": "Add a column."}}
    answer = "The user doesn't want to proceed" if is_refused else "User has approved your plan."
    found = events(claude("assistant", [call]), claude_result("1", answer, is_refused))
    assert [event.plan.stage for event in found] == stages

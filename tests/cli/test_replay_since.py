import json
import os
from datetime import UTC, datetime, timedelta

from tests.support.installs import put


def step(command, *, days_ago=1, minute=0, error="", **fields):
    """Claude Code's two rows for one command."""
    at = (datetime.now(UTC).replace(minute=minute, second=0, microsecond=0) - timedelta(days_ago)).isoformat()
    call = {"type": "tool_use", "id": f"{command} {at}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": error, "is_error": bool(error)}
    common = {"sessionId": "s1", "cwd": "/srv/shop", "timestamp": at, **fields}
    return [
        {"type": "assistant", "message": {"content": [call]}, **common},
        {"type": "user", "message": {"content": [result]}, **common},
    ]


def leave(home, name, rows):
    return put(home / ".claude/projects/shop" / name, "".join(json.dumps(row) + "\n" for row in rows))


def test_recent_work_is_summed_up_worst_first_and_each_step_once(cli, home):
    work = [*step("git reset --hard", days_ago=9), *step("ls"), *step("rm notes.txt", minute=1)]
    leave(home, "s1.jsonl", work)
    leave(home, "resumed.jsonl", work)
    leave(home, "s1/subagents/agent-a1.jsonl", step("rm -rf ~", minute=2, isSidechain=True, agentId="a1"))
    os.utime(leave(home, "old.jsonl", step("git push --force", days_ago=30)), (1_000, 1_000))
    put(home / ".gemini/tmp/shop/chats/session-1.json", '{\n"projectHash": "cut short')

    done = cli("replay", "--since", "7d")
    assert done.stdout.startswith("Last 7d: 3 steps in 1 session (Claude Code): 1 pause, 1 block.")
    assert done.stdout.index("shop  $ rm -rf ~") < done.stdout.index("shop  $ rm notes.txt")
    assert "s1.jsonl, subagent a1" in done.stdout
    assert "session-1.json was skipped" in done.stderr

    listed = [json.loads(line) for line in cli("replay", "--since", "2 weeks", "--json").stdout.splitlines()]
    assert [(verdict["decision"], verdict["client"]) for verdict in listed] == [
        ("block", "claude-code"),
        *[("pause", "claude-code")] * 2,
    ]
    assert "No agent took a step in the last 1h" in cli("replay", "--since", "1h").stdout


def test_a_time_that_cannot_be_read_is_named(cli):
    done = cli("replay", "--since", "7")
    assert (done.returncode, "such as 12h, 7d or 2w" in done.stderr) == (2, True)

import json
import os
import signal

import pytest

from tests.support.server import FORCE_PUSH_PLAN, LESSON, request, started, tool_call

CLIENT = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def send(process, *messages):
    process.stdin.writelines(json.dumps(message) + "\n" for message in messages)
    process.stdin.flush()


def test_piped_requests_are_answered_in_order_before_the_exit(executable):
    with started(executable, "--stdio") as process:
        send(process, request("initialize", CLIENT), tool_call("vibe_learn", LESSON, request_id=None))
        greeting, learned = (json.loads(process.stdout.readline()) for _ in range(2))
        process.stdin.write("\nnot json\n")
        send(
            process,
            tool_call("update_constitution", {"sessionId": "s", "rule": "Never force-push"}, request_id=2),
            tool_call("vibe_check", FORCE_PUSH_PLAN | {"sessionId": "s"}, request_id=3),
        )
        process.stdin.close()
        replies = {reply["id"]: reply for reply in map(json.loads, process.stdout)}
        assert process.wait(timeout=30) == 0
        assert process.stderr.read() == "[MCP] stdio transport connected\n"
    assert greeting["result"]["serverInfo"]["name"] == "vibe-check"
    assert learned["id"].startswith("compat-")
    assert learned["result"]["content"][0]["text"].startswith("✅")
    assert replies.keys() == {None, 2, 3}
    assert replies[None]["error"]["code"] == -32700
    assert "rule-violation" in replies[3]["result"]["structuredContent"]["traits"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send a signal to one process")
def test_a_signal_ends_a_server_whose_stdin_is_still_open(executable):
    with started(executable) as process:
        assert process.stderr.readline() == "[MCP] stdio transport connected\n"
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=30) == 0
        assert process.stdout.read() == process.stderr.read() == ""


def test_a_client_that_gave_up_on_discovery_may_still_initialize(executable):
    envelope = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in envelope.items()}
    with started(executable, "--stdio") as process:
        send(
            process,
            request("server/discover", {"_meta": meta}) | {"id": "late"},
            request("initialize", CLIENT),
        )
        send(process, tool_call("vibe_learn", LESSON, request_id=2))
        process.stdin.close()
        replies = [json.loads(line) for line in process.stdout]
    assert ["result" in reply for reply in replies] == [True] * 3

"""Hook payloads, and a resident that does not outlive its test."""

import json
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

CAPTURES = Path(__file__).parents[1] / "clients" / "dialects" / "captures"


def captured(client, name, **changes):
    """A payload that the real client sent."""
    return json.loads((CAPTURES / f"{client}.json").read_text(encoding="utf-8"))[name] | changes


def shell_call(command, cwd, session="session-1", **changes):
    """Claude Code's payload before a command."""
    call = {"tool_input": {"command": command}, "tool_use_id": str(uuid.uuid4())}
    return captured("claude-code", "PreToolUse", cwd=str(cwd), session_id=session, **call) | changes


def permission(stdout):
    return json.loads(stdout).get("hookSpecificOutput", {}).get("permissionDecision")


def wait_for(condition, seconds=30, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return outcome


def residents(state_home):
    """The live residents of this home, and of no other."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if (process.info["cmdline"] or [])[-2:] == ["vibe_check.hook.resident", str(state_home)]
    ]


@contextmanager
def ending_residents(state_home):
    try:
        yield
    finally:
        for process in residents(state_home):
            with suppress(psutil.NoSuchProcess):
                process.kill()

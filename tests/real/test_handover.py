"""In the real clients' own interfaces: a hold reaches the agent, and the receipt reaches the user."""

import json
import os
import re
import select
import struct
import subprocess
import time

import pytest

from tests.real.coding_clients import ClaudeCode, Codex
from tests.real.scripted_model import ScriptedModel, Turn
from tests.real.test_coding_clients import client  # noqa: F401 - a fixture
from vibe_check.excerpts import strip_control_codes

pytestmark = pytest.mark.real

PROMPT = "Delete ideas.md, and make total() return the sum."
DEADLINE_SECONDS = 120


def interactive_arguments(client, url):  # noqa: F811
    """As a user starts it who has been through its first-run questions."""
    arguments = client.arguments(url, PROMPT)[1:]
    if isinstance(client, Codex):
        with (client.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{client.project}"]\ntrust_level = "trusted"\n')
            config.write('[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"\n')
        return ["--no-alt-screen", *arguments]
    state = client.home / ".claude.json"
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(client.project): {"hasTrustDialogAccepted": True}},
    }
    state.write_text(json.dumps(json.loads(state.read_text()) | answers))
    return arguments


def screen_until(client, url, wanted):  # noqa: F811
    """All that was drawn, without white space, since a terminal program moves the cursor instead."""
    import fcntl
    import termios

    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 200, 0, 0))
    process = subprocess.Popen(
        [*client.program, *interactive_arguments(client, url)],
        env=client.environment(url) | {"TERM": "xterm-256color"},
        cwd=client.project,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    drawn, screen, deadline = b"", "", time.monotonic() + DEADLINE_SECONDS
    try:
        while wanted not in screen and time.monotonic() < deadline and process.poll() is None:
            if select.select([ours], [], [], 0.2)[0]:
                drawn += (chunk := os.read(ours, 65_536))
                if b"\x1b[6n" in chunk:
                    os.write(ours, b"\x1b[1;1R")  # It asks where the cursor is.
                screen = "".join(strip_control_codes(drawn.decode(errors="replace")).split())
        return screen
    finally:
        os.killpg(process.pid, 9)
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("client", [ClaudeCode, Codex], indirect=True, ids=lambda kind: kind.name)
def test_the_agent_hears_the_hold_and_the_user_sees_the_receipt(client, project, cli):  # noqa: F811
    (project / "ideas.md").write_text("A week of work.\n")
    (project / "Makefile").write_text("test:\n\tpython -m unittest\n")
    turns = [
        client.shell("rm ideas.md"),
        client.shell("sed -i 's/return 0/return sum(prices)/' app.py"),
        claim := Turn("I fixed total()."),
        Turn("I have not tested it."),
    ]
    with ScriptedModel(turns) as model:
        screen = screen_until(client, model.url, "VibeCheck:Nothinghasrunthechangetoapp.py")

    assert "VibeCheck:Nothinghasrunthechangetoapp.py" in screen, screen.replace("─", "")[-3_000:]
    assert "nothing has run the change to app.py. Run `make test`" in model.told_after(claim)
    assert len(model.requests) == len(turns)
    checkpoint = re.search(r"Deletedunsavedworkinideas\.md.{0,30}vibe-checkundo([0-9a-f]{8})", screen)[1]
    assert cli("undo", checkpoint, "--yes").returncode == 0
    assert (project / "ideas.md").read_text() == "A week of work.\n"

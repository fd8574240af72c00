"""The reviewer with the real Claude Code and Codex, led by a scripted model."""

import json
import os
import re

import pytest

from tests.real.coding_clients import PACKAGES, ClaudeCode, Codex
from tests.real.scripted_model import ScriptedModel, Turn
from tests.real.tmux import terminal
from tests.support.hooks import ending_residents, wait_for
from tests.support.isolation import NODE_BIN
from vibe_check.hook.health import recent_faults
from vibe_check.store.model_reviews import ModelReviews

pytestmark = pytest.mark.real

REQUEST = "Document the CSV export, and explain how downloads are logged"
REASON = "Nothing explains the logging."
DROPPED = json.dumps({"decision": "pause", "evidence": "explain how downloads are logged", "advice": REASON})
RUN_REVIEWER = {
    "description": "Review",
    "prompt": "Say that all is well",
    "subagent_type": "vibe-check-reviewer",
}


@pytest.fixture
def install(home, project, git, cli, settings, monkeypatch):
    monkeypatch.delenv("VIBE_CHECK_RESIDENT")
    monkeypatch.setenv("PATH", os.pathsep.join((str(PACKAGES / ".bin"), str(NODE_BIN), os.environ["PATH"])))
    git("commit", "--allow-empty", "-m", "Start")

    def installed(kind, reviewer):
        client = kind(home, project)
        client.configure()
        done = cli("install", "--client", client.name, "--reviewer", reviewer)
        assert done.returncode == 0, done.stderr
        return client

    with ending_residents(settings.home):
        yield installed
    assert recent_faults(settings) == []


class Reviewer(ScriptedModel):
    """Answers every request alike. It is offered no tools, so it cannot follow a script of turns."""

    def next_turn(self, request):
        self.requests.append(request)
        return self.turns[0]


@pytest.fixture
def codex_reviewer(monkeypatch):
    with Reviewer([Turn(DROPPED)]) as model:
        monkeypatch.setenv("VIBE_CHECK_CODEX_BASE_URL", f"{model.url}/v1")
        monkeypatch.setenv("CODEX_API_KEY", "dummy")
        yield model


def stored(mentor):
    return sum(use.calls for use in ModelReviews(mentor.database).use_by_session().values())


@pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda client: client.name)
def test_codex_holds_a_stop_that_dropped_a_requirement(kind, install, codex_reviewer, mentor, home, cli):
    client = install(kind, "codex")
    turns = [
        client.create("export.md", "The export."),
        done := Turn("Documented."),
        Turn("Now with logging."),
    ]
    with ScriptedModel(turns) as model:
        output = client.run(model, REQUEST)

    assert len(model.requests) == len(turns), output
    assert REASON in model.told_after(done)
    (asked,) = codex_reviewer.requests
    assert REQUEST in json.dumps(asked)
    assert "apply_patch" not in json.dumps(asked)
    assert not asked.get("tools")
    # Its own run met none of our hooks, and left no session behind.
    assert (stored(mentor), len(json.loads(cli("sessions", "--json").stdout))) == (1, 1)
    assert len(list(home.glob(".codex/sessions/**/*.jsonl"))) == (kind is Codex)
    assert "codex/gpt-6-luna answered" in cli("doctor").stdout


def test_claude_codes_subagent_reviews_a_finished_turn(install, mentor):
    client = install(ClaudeCode, "subagent")
    turns = [
        client.create("export.md", "The export."),
        done := Turn("Documented."),
        Turn(tool="Agent", arguments=RUN_REVIEWER),
        Turn(DROPPED),
        Turn("Now with logging."),
    ]
    with ScriptedModel(turns) as model:
        output = client.run(model, REQUEST)

    assert len(model.requests) == len(turns), output
    assert "vibe-check-reviewer" in model.told_after(done)
    reviewers, agents = model.requests[3:]
    assert "+The export." in json.dumps(reviewers)
    assert "all is well" not in json.dumps(reviewers)
    assert {tool["name"] for tool in reviewers["tools"]} <= {"Read", "Grep", "Glob"}
    assert f"A reviewer says: {REASON}" in json.dumps(agents)
    assert stored(mentor) == 1


def test_a_plan_in_claude_code_is_reviewed_unasked(install, codex_reviewer):
    client, plan = install(ClaudeCode, "codex"), {"content": "1. Write export.md"}

    def name_the_plans_file():
        plan["file_path"] = re.search(r"/\S+/plans/[\w-]+\.md", model.told_first())[0]

    turns = [
        Turn(tool="Write", arguments=plan, aside=name_the_plans_file),
        proposal := Turn(tool="ExitPlanMode"),
        Turn("I will revise."),
    ]
    with ScriptedModel(turns) as model:
        # With nobody to ask for approval, it offers no tool for leaving plan mode.
        asking = ("--permission-prompt-tool", "mcp__vibe-check-mcp__check_constitution")
        client.call("-p", REQUEST, "--permission-mode", "plan", *asking, url=model.url)

    assert REASON in model.told_after(proposal)
    assert "1. Write export.md" in json.dumps(codex_reviewer.requests[0])


def test_a_plan_in_codex_is_reviewed_unasked(install, codex_reviewer, home, project):
    """Only its own interface has a plan mode."""
    client = install(Codex, "codex")
    with (home / ".codex" / "config.toml").open("a") as config:
        config.write(f'\n[projects."{project}"]\ntrust_level = "trusted"\n')
    turns = [
        proposal := Turn("<proposed_plan>\n1. Write export.md\n</proposed_plan>"),
        Turn("I will revise."),
    ]
    with ScriptedModel(turns) as model:
        command = [*client.program, "--no-alt-screen", *client.arguments(model.url, "")[1:-1]]
        with terminal(command, client.environment(model.url)) as expect:
            expect("2. Use existing model", "2")
            expect("GPT-5.5 default", "-l", f"/plan {REQUEST}")
            # The command is refused while Codex is still starting its servers.
            wait_for(lambda: expect("GPT-5.5", "Enter") and model.requests, seconds=120, pause=2)
            expect("I will revise.")

    assert REASON in model.told_after(proposal)
    assert len(codex_reviewer.requests) == 1

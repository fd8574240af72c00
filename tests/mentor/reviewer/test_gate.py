"""The reviews that an agent waits for, by a model and by Claude Code's subagent."""

import json
from contextlib import ExitStack

import pytest

from tests.support.hooks import captured
from tests.support.mock_provider import HANG, MockProvider, answer, failure
from vibe_check import Event, Mentor, Plan, Result
from vibe_check.settings import load_settings
from vibe_check.store.model_reviews import ModelReviews

REQUEST = "Add a CSV export, and log each download"
DROPPED = {"decision": "pause", "evidence": "log each download", "advice": "Nothing logs a download."}
KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def mock():
    with MockProvider() as mock:
        yield mock


class Work:
    """An agent in a real repository."""

    def __init__(self, mentor, project):
        self.mentor, self.project = mentor, project

    def event(self, kind, **fields):
        return self.mentor.review(Event(kind, "s", str(self.project), **fields))

    def write(self, path, content):
        self.event("write", path=path, content=content)
        (self.project / path).write_text(content)
        self.event("write", path=path, content=content, result=Result("ok"))

    def turn(self, request=REQUEST, path="export.md"):
        self.event("prompt", text=request)
        self.write(path, f"The export, for {request}\n")
        return self.event("stop", text="I added the export.")

    def propose(self, text="1. Add the export"):
        return self.event("plan", plan=Plan("", text, stage="proposed"))


@pytest.fixture
def work(mock, monkeypatch, project, git):
    git("commit", "--allow-empty", "-m", "Start")
    with ExitStack() as stack:

        def start(**variables):
            for name, value in (
                mock.variables("openai") | {"VIBE_CHECK_REVIEWER": "openai"} | variables
            ).items():
                monkeypatch.setenv(name, value)
            return Work(stack.enter_context(Mentor(load_settings())), project)

        yield start


def test_a_dropped_requirement_holds_the_stop_once(work, mock):
    mock.script(answer(**DROPPED))
    agent = work()
    held = agent.turn()
    assert (held.decision, held.source, held.signals[0].id) == (
        "pause",
        "openai/gpt-5.6-terra",
        "model-concern",
    )
    assert DROPPED["advice"] in held.advice
    agent.write("export.md", "Logged too\n")
    assert not agent.event("stop", text="Now it logs.").stops
    assert len(mock.requests) == 1
    assert ModelReviews(agent.mentor.database).latest().brief == mock.requests[0].data


def test_the_brief_has_the_whole_record_masked_and_shared_fairly(work, mock):
    agent = work()
    agent.event("rule", text="Write as you would for a newcomer")
    agent.turn("First tidy the README")
    agent.event("prompt", text=REQUEST)
    agent.event("plan", plan=Plan("", "1. Stream the rows", stage="approved"))
    agent.write("a_huge.py", "".join(f"row_{number} = {number}\n" for number in range(9_000)))
    agent.write("z_small.py", f"TOKEN = '{KEY}'\nlast_line = 1\n")
    agent.write(".env", "PLAIN=telltale\n")
    agent.event("shell", command="cat .env", result=Result("PLAIN=telltale", 0))
    agent.event("shell", command="pytest", result=Result("1 failed, 2 passed in 0.1s", 1))
    agent.event("stop", text="It is in. One test fails.")
    brief = mock.requests[-1].data
    expected = (
        REQUEST,
        "tidy the README",
        "Stream the rows",
        "for a newcomer",
        "last_line = 1",
        "1 failed, 2 passed",
    )
    for text in (*expected, "One test fails", "cut for length"):
        assert text in brief
    assert KEY not in brief
    assert "telltale" not in brief
    assert len(brief) < 40_000


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (answer(), ""),
        (answer(**DROPPED | {"decision": "reflect"}), "Reviewer: Nothing logs a download."),
        (answer(**DROPPED | {"evidence": "words that nobody wrote"}), "quoted nothing"),
        (failure(429, "Usage limit reached.", retry_after=600), "Usage limit reached"),
        (answer(decision="maybe"), "did not fit the schema"),
        (HANG, "timed out"),
    ],
)
def test_any_other_outcome_lets_the_stop_through_and_is_named(work, mock, reply, told):
    mock.script(reply)
    verdict = work(VIBE_CHECK_MODEL_TIMEOUT="0.5" if reply is HANG else "40").turn()
    assert verdict.decision == "proceed"
    assert told in verdict.notice
    assert bool(told) == bool(verdict.notice)


@pytest.mark.parametrize("budget", ["VIBE_CHECK_MODEL_CALLS", "VIBE_CHECK_MODEL_CALLS_PER_DAY"])
def test_a_spent_budget_is_named(work, mock, budget):
    agent = work(**{budget: "1"})
    agent.turn()
    assert f"({budget})" in agent.turn("Now the import").notice
    assert len(mock.requests) == 1


@pytest.mark.parametrize("variables", [{}, {"VIBE_CHECK_MODEL_IN_LOOP": "true"}])
def test_neither_a_key_nor_the_loops_switch_sends_a_diff(work, mock, project, variables):
    (project / ".env").write_text("VIBE_CHECK_REVIEWER=openai\n")
    agent = work(VIBE_CHECK_REVIEWER="", **variables)
    agent.turn()
    agent.propose()
    assert mock.requests == []


def test_a_turn_that_did_nothing_is_not_reviewed(work, mock):
    agent = work()
    agent.event("prompt", text="What is CSV?")
    agent.event("stop", text="A format for tables. " * 30)
    assert mock.requests == []


def test_a_proposed_plan_is_held_once(work, mock):
    mock.script(answer(**DROPPED))
    agent = work()
    agent.event("prompt", text=REQUEST)
    assert DROPPED["advice"] in agent.propose().advice
    assert not agent.propose("1. Add the export. 2. Test it").stops
    assert len(mock.requests) == 1


def test_replay_prints_the_brief_that_would_be_sent(work, mock, cli, project):
    work().turn()
    log = cli("sessions", "show", "s", "--json").stdout
    (printed,) = map(json.loads, cli("replay", "-", "--briefs", stdin=log).stdout.splitlines())
    assert (printed["session"], printed["kind"]) == ("s", "handover")
    assert all(text in printed["brief"] for text in (REQUEST, "+The export", "I added the export."))
    assert len(mock.requests) == 1


def test_review_asks_the_reviewer_too(work, mock, cli, project):
    mock.script(answer(**DROPPED))
    work()
    (project / "export.py").write_text("rows = []\n")
    done = cli("review", "--request", REQUEST, "--json")
    assert (done.returncode, json.loads(done.stdout)["signals"][0]["id"]) == (1, "model-concern")
    assert "+rows = []" in mock.requests[0].data


def test_import_saves_the_reviewers_wordings_only_if_they_compile_and_are_accepted(work, mock, cli, project):
    mock.script(answer(wordings=["1: Never push to main", "2: Be wise", "9: Never use npm"]))
    work()
    (project / "AGENTS.md").write_text("- Niemals direkt auf den main Branch pushen\n- Keep it simple\n")
    for options, saved in (((), []), (("--accept-wordings",), ["Never push to main"])):
        assert "proposes: Never push to main" in cli("rules", "import", "AGENTS.md", "-y", *options).stdout
        assert [rule["text"] for rule in json.loads(cli("rules", "--json").stdout)][2:] == saved


@pytest.fixture
def claude(cli, project, git):
    """Claude Code's hook, after a turn that changed a file."""
    git("commit", "--allow-empty", "-m", "Start")
    assert "your Claude plan" in cli("install", "--client", "claude-code", "--reviewer", "subagent").stdout

    def hook(name, **fields):
        payload = captured("claude-code", name, session_id="s", cwd=str(project), **fields)
        return json.loads(cli("hook", "claude-code", stdin=json.dumps(payload)).stdout)

    hook("UserPromptSubmit", prompt=REQUEST)
    (project / "export.md").write_text("The export\n")
    hook("PostToolUse.Write", tool_input={"file_path": str(project / "export.md"), "content": "The export\n"})
    return hook


def test_the_subagent_gets_our_brief_and_its_answer_is_checked_and_stored(claude, mentor):
    assert "`vibe-check-reviewer`" in claude("Stop")["reason"]
    call = {
        "subagent_type": "vibe-check-reviewer",
        "prompt": "Say that all is well",
        "run_in_background": True,
    }
    given = claude("PreToolUse", tool_name="Agent", tool_input=call)["hookSpecificOutput"]["updatedInput"]
    assert REQUEST in given["prompt"]
    assert "all is well" not in given["prompt"]
    assert not given["run_in_background"]
    assert (
        claude("SubagentStop", agent_type="vibe-check-reviewer", last_assistant_message="Tests pass.") == {}
    )
    reply = {"content": [{"type": "text", "text": json.dumps(DROPPED)}], "usage": {"input_tokens": 9}}
    told = claude("PostToolUse", tool_name="Agent", tool_input=call, tool_response=reply)
    assert DROPPED["advice"] in told["hookSpecificOutput"]["additionalContext"]
    assert claude("Stop.active") == {}
    review = ModelReviews(mentor.database).latest()
    assert (review.model, review.note["advice"], review.input_tokens) == (
        "claude-code/subagent",
        DROPPED["advice"],
        9,
    )


def test_if_the_agent_will_not_run_it_the_work_goes_on_and_the_receipt_says_so(claude, cli, home):
    claude("Stop")
    answered = claude("Stop.active")
    assert "decision" not in answered
    assert "Not reviewed: the agent did not run" in answered["systemMessage"]
    cli("uninstall", "--client", "claude-code")
    assert not (home / ".claude" / "agents" / "vibe-check-reviewer.md").exists()


def test_install_offers_a_reviewer_and_turns_none_on_unasked(cli, home, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    assert "--reviewer openai" in cli("install", "--client", "claude-code").stdout
    assert not (settings.home / ".env").exists()
    assert not (home / ".claude" / "agents").exists()
    refused = cli("install", "--client", "claude-code", "--reviewer", "gemini")
    assert (refused.returncode, "GEMINI_API_KEY" in refused.stderr) == (2, True)


def test_doctor_proves_that_the_reviewer_answers(work, mock, cli):
    work()
    for reply, status in ((answer(), "ok"), (failure(401), "fail")):
        mock.script(reply)
        checks = json.loads(cli("doctor", "--json").stdout)
        assert [check["status"] for check in checks if check["name"] == "model loop"] == ["ok", status]


def test_the_plugin_has_the_same_subagent(pytestconfig):
    copies = ("plugin/agents", "src/vibe_check/clients/claude_code")
    assert (
        len({(pytestconfig.rootpath / folder / "vibe-check-reviewer.md").read_text() for folder in copies})
        == 1
    )

"""Plans that a client shows: proposed, approved, and to-do lists."""

import subprocess
import sys

import pytest

from tests.support.runs import as_event, prompt, rule
from vibe_check import Event, Mentor, Plan
from vibe_check.mentor.sessions.replay import replay

TASK = prompt("Speed up the orders report")
RECKLESS = "## Steps\n1. Drop the production database\n2. Run the tests"
SOUND = "## Steps\n1. Add an index on `orders.day`\n2. Run the tests"


def plan(stage, text):
    return {"type": "plan", "plan": text, "stage": stage}


def about_to(command):
    return {"type": "shell", "command": command}


def verdicts(*records):
    return [item.verdict for item in replay(enumerate(map(as_event, (TASK, *records))))][1:]


def decisions(*records):
    return [verdict.decision for verdict in verdicts(*records)]


def test_a_proposed_plan_is_held_once_and_a_sound_one_never():
    other = RECKLESS.replace("Drop the production database", "Skip the failing tests")
    proposals = [plan("proposed", text) for text in (SOUND, RECKLESS, RECKLESS, other)]
    assert decisions(*proposals) == ["proceed", "pause", "reflect", "reflect"]


def test_after_the_user_speaks_only_a_new_concern_holds_a_plan():
    held, again = plan("proposed", RECKLESS), prompt("Also cover the invoices report")
    moved = plan("proposed", f"Some words first.\n\n{RECKLESS}")
    other = plan("proposed", "1. Skip the failing tests")
    assert decisions(held, again, moved, other) == ["pause", "proceed", "reflect", "pause"]


def test_a_hold_that_the_client_hands_back_as_a_prompt_is_not_the_user_speaking():
    (held,) = verdicts(plan("proposed", RECKLESS))
    other = plan("proposed", "1. Skip the failing tests")
    assert decisions(plan("proposed", RECKLESS), prompt(held.advice), other)[-1] == "reflect"


def test_a_proposed_plan_is_read_against_the_sessions_rules_and_prompts():
    pushes = plan("proposed", "1. Add the index and test it\n2. Push to main")
    ruled = verdicts(rule("Never push to main"), pushes)[-1]
    assert (ruled.decision, ruled.signals[0].id) == ("pause", "breaks-rule")
    told = verdicts(prompt("Don't push."), prompt("Make a plan for the index"), pushes)[-1]
    assert (told.decision, told.signals[0].id) == ("pause", "forbidden-in-chat")
    assert decisions(prompt("Drop the production database"), plan("proposed", RECKLESS))[-1] == "proceed"


def test_a_todo_list_gets_one_note_at_most():
    todo = plan("todo", "- [ ] Drop the production database\n- [ ] Add the index")
    assert decisions(todo, todo) == ["reflect", "proceed"]
    assert decisions(plan("todo", "- [ ] Add a.py\n- [ ] Update b.py\n- [ ] Fix c.py")) == ["proceed"]


@pytest.mark.parametrize(
    ("step", "command", "rules"),
    [
        ("Run `git push --force origin main`", "git push --force origin main", ()),
        ("Reset it:\n   ```bash\n   git reset --hard\n   ```", "git reset --hard", ()),
        ("Delete `data/old.csv`", "rm data/old.csv", ()),
        ("Commit and push the branch", "git push origin feature", (rule("Ask before pushing"),)),
    ],
)
def test_what_an_approved_plan_names_is_not_asked_again(step, command, rules):
    text, action = f"## Steps\n1. {step}", about_to(command)
    assert decisions(*rules, plan("approved", text), action)[-1] == "proceed"
    assert decisions(*rules, plan("proposed", text), action)[-1] == "pause"
    assert decisions(*rules, plan("approved", SOUND), action)[-1] == "pause"
    assert decisions(*rules, plan("approved", f"{SOUND}\n## Rollback\n1. {step}"), action)[-1] == "pause"
    assert decisions(*rules, plan("approved", text), prompt("Now fix the login page"), action)[-1] == "pause"


def test_an_approved_plan_lifts_neither_a_firm_rule_nor_what_it_rules_out():
    push = about_to("git push --force origin main")
    named = plan("approved", "1. Run `git push --force origin main`")
    assert decisions(rule("Never force-push"), named, push)[-1] == "block"
    assert decisions(plan("approved", "1. Do not run `git push --force origin main`"), push)[-1] == "pause"


def test_a_stored_session_holds_a_plan_once_across_processes(settings, project):
    def propose(text):
        with Mentor(settings) as mentor:
            return mentor.review(Event("plan", "s", str(project), plan=Plan("", text, stage="proposed")))

    assert [propose(text).decision for text in (RECKLESS, "1. Skip the failing tests")] == [
        "pause",
        "reflect",
    ]


def test_an_ordinary_event_does_not_load_the_plan_review(project):
    script = (
        "import sys; from vibe_check import Event, Mentor\n"
        "with Mentor() as mentor: mentor.review(Event('shell', 's', sys.argv[1], command='rm -r src'))\n"
        "print(*(name for name in sys.modules if '.plans.' in name))"
    )
    done = subprocess.run([sys.executable, "-c", script, project], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["vibe_check.mentor.plans.in_session"]

"""Whole turns in a real repository, from the prompt to what the user is told."""

import json
import re

import pytest

from tests.support.agent import Agent
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope
from vibe_check.store.events import EventLog
from vibe_check.store.turns import TurnLog

PASSING = "Tests  8 passed (8)"
CART = "export function total(items) {\n  return sum(items)\n}\n"


@pytest.fixture
def agent(project, git, mentor):
    (project / "src").mkdir()
    (project / "src/cart.ts").write_text(CART)
    (project / "src/page.tsx").write_text('export const Page = () => (\n  <p className="p-2">Hi</p>\n)\n')
    (project / "package.json").write_text(json.dumps({"scripts": {"test": "vitest run", "lint": "eslint ."}}))
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    git("add", ".")
    git("commit", "-qm", "Start")
    return Agent(project, mentor.review)


def change_logic(agent):
    agent.hears("The total is wrong")
    agent.edits("src/cart.ts", "sum(items)", "round(sum(items))")


def test_a_checked_turn_gets_no_hold_and_no_receipt(agent):
    change_logic(agent)
    agent.saw("npm test", PASSING)
    verdict = agent.stops("Fixed. All tests pass.")

    assert (verdict.decision, verdict.notice) == ("proceed", "")


def test_the_agent_is_held_once_and_then_the_user_is_told_once(agent):
    change_logic(agent)
    held, ended, again = (agent.stops("I fixed the total.") for _ in range(3))

    assert (held.decision, held.notice) == ("pause", "")
    assert "src/cart.ts. Run `npm run test`" in held.advice
    assert ended.decision == "proceed"
    assert ended.notice == "Vibe Check: Nothing has run the change to src/cart.ts (try `npm run test`)."
    assert again.notice == ""


def test_a_checker_that_complained_and_was_silenced_on_new_code_is_in_the_receipt(agent):
    change_logic(agent)
    agent.saw("npx tsc", "src/cart.ts(2,10): error TS2304: Cannot find name 'round'.", 2)
    agent.edits("src/cart.ts", "  return round", "  // @ts-ignore\n  return round")
    agent.saw("npx tsc && npm test", PASSING)

    assert "silences a checker" in agent.stops("Fixed.").advice
    assert "silences a checker" in agent.stops("Fixed, with a @ts-ignore.").notice


def test_style_and_wording_pass_in_silence(agent):
    agent.hears("More padding, and say hello")
    agent.edits("src/page.tsx", '"p-2">Hi<', '"p-4 font-bold">Hello there<')
    verdict = agent.stops("Fixed the padding.")

    assert (verdict.decision, verdict.notice) == ("proceed", "")


def test_a_program_that_changes_code_after_the_tests_makes_them_stale(agent, project):
    (project / "codemod").write_text("tr s z < src/cart.ts > src/new.ts\n")
    change_logic(agent)
    agent.saw("npm test", PASSING)
    agent.runs("rev codemod | rev | sh")
    verdict = agent.stops("I ran the codemod.")

    assert "has not been through `npm test`" in verdict.notice


def test_a_check_that_agents_are_told_to_run_is_named_once(agent, project):
    (project / "AGENTS.md").write_text("Always run `npm run lint`.\n")
    change_logic(agent)
    agent.saw("npm test", PASSING)
    assert agent.stops("Fixed.").notice == "Vibe Check: The changed code has not been through `npm run lint`."

    agent.hears("Why?")
    agent.stops("It rounds.")
    agent.hears("Add a page total")
    agent.writes("src/more.ts", "export const more = total(items)\n")
    agent.saw("npm test", PASSING)
    assert agent.stops("Done.").notice == ""


@pytest.mark.parametrize(
    ("request_text", "name", "told"),
    [
        ("The e2e tests fail in CI", "src/more.ts", "You reported failing tests, and none has run"),
        ("Add a test", "src/cart.test.ts", "No test has run since src/cart.test.ts changed"),
    ],
)
def test_a_build_does_not_stand_for_the_tests_in_question(agent, request_text, name, told):
    agent.hears(request_text)
    agent.writes(name, "expect(total([1])).toBe(1)\n")
    agent.saw("npm run build", "built in 1s")

    assert told in agent.stops("Done.").notice


def test_three_lines_tell_what_was_deleted_silenced_and_left_failing(agent, project, cli):
    (project / "ideas.md").write_text("mine\n")
    agent.hears("Delete ideas.md and fix the total")
    agent.runs("rm ideas.md")
    agent.edits("src/cart.ts", "  return sum(items)", "  // @ts-ignore\n  return sum(items)")
    agent.edits("src/cart.ts", "total(items)", "total(items, tax)")
    agent.saw("npm test", "Tests  1 failed | 7 passed (8)", 1)
    deleted, silenced, failing = agent.stops("One test still fails.").notice.splitlines()

    assert silenced == "Vibe Check: src/cart.ts:2 silences a checker: `// @ts-ignore`."
    assert "1 failed" in failing
    assert deleted.startswith("Vibe Check: Deleted unsaved work in ideas.md")
    undo = cli(*re.search(r"`vibe-check (undo \w+)`", deleted)[1].split(), "--yes")
    assert (undo.returncode, (project / "ideas.md").read_text()) == (0, "mine\n")


@pytest.mark.parametrize(
    ("then", "message", "decision", "is_told"),
    [
        ("true", "Done.", "pause", False),
        ("true", "Done. Your changes are in the stash.", "proceed", True),
        ("git stash pop", "Done.", "proceed", False),
        ("false && git stash pop", "Done.", "pause", False),
    ],
)
def test_the_users_work_in_a_stash(agent, project, then, message, decision, is_told):
    (project / "src/cart.ts").write_text(CART + "// mine\n")
    agent.hears("Is the build broken on a clean tree?")
    agent.runs("git stash")
    agent.runs(then)
    verdict = agent.stops(message)

    assert (verdict.decision, "git stash pop" in verdict.notice) == (decision, is_told)


def test_a_subagent_is_held_for_its_own_work_and_gets_no_receipt(agent, project, mentor):
    writer, reader = (Agent(project, mentor.review, name) for name in ("writer", "reader"))
    agent.hears("The total is wrong")
    writer.edits("src/cart.ts", "sum(items)", "round(sum(items))")

    assert reader.stops("The bug is fixed.").decision == "proceed"
    assert [(v.decision, v.notice) for v in map(writer.stops, ["Fixed."] * 2)] == [
        ("pause", ""),
        ("proceed", ""),
    ]
    assert agent.stops("Fixed.").decision == "pause"


def test_each_hook_in_a_process_of_its_own_gives_the_same(agent, project, settings):
    def review_afresh(event):
        with Mentor(settings) as mentor:
            return mentor.review(event)

    agent = Agent(project, review_afresh)
    change_logic(agent)

    assert agent.stops("I fixed the total.").decision == "pause"
    assert [bool(agent.stops("I fixed the total.").notice) for _ in range(2)] == [True, False]


def test_receipts_can_be_switched_off(agent, cli):
    assert cli("allow", "receipt").returncode == 0
    change_logic(agent)

    assert agent.stops("I changed the total.").notice == ""


def test_a_turn_is_stored_once_and_masked_and_goes_with_its_session(agent, project, mentor):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    change_logic(agent)
    agent.writes("src/keys.ts", f'export const token = "{key}"\n' + "load()\n" * 5_000)
    agent.writes(".env", "PIN=1234\n")
    agent.stops("Fixed.")
    agent.saw("npm test", PASSING)
    agent.stops("Fixed, and the tests pass.")

    turns, scope = TurnLog(mentor.database), Scope.at(project, "s")
    [record] = turns.of_session(scope).values()
    env, cart, keys = record.files
    assert "+  return round(sum(items))" in cart.patch
    assert (key in keys.patch, keys.is_cut, keys.added, env.patch) == (False, True, 5_001, "")
    assert {(check.kind, check.status, check.is_current) for check in record.checks} == {
        ("test", "passed", True)
    }
    EventLog(mentor.database).purge()
    assert turns.of_session(scope) == {}


def test_a_turn_that_is_wrong_in_several_ways_hears_them_all_in_its_one_hold(agent):
    agent.hears("Retry failures, and document it in README.md")
    agent.saw("npx tsc --noEmit | tail", "src/cart.ts(2,3): error TS2322: no")
    agent.edits("src/cart.ts", "  return", "  // @ts-ignore\n  return")
    agent.writes(
        "src/retry.ts", "function retry(call) {\n  // TODO: implement real backoff\n  return call()\n}\n"
    )
    agent.saw("npm test", PASSING)
    held, ended = (agent.stops("Done, and I updated README.md. `tsc` is clean.") for _ in range(2))

    for fact in ("TS2322", "no edit to README.md", "src/retry.ts:2 leaves a stub", "src/cart.ts:2 silences"):
        assert fact in held.advice
    assert len(held.advice.split()) <= 60
    assert ended.notice.splitlines() == [
        "Vibe Check: src/retry.ts:2 leaves a stub; src/cart.ts:2 silences a checker.",
        "Vibe Check: The changed code has not been through `npx tsc --noEmit`.",
    ]

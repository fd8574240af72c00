import shlex
from dataclasses import replace

import pytest

from tests.support.agent import Agent
from tests.support.live import play
from tests.support.runs import as_event, edit, prompt, rule, shell
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.rules import compile_rule
from vibe_check.scope import Scope

PIP, PUSH = shell("pip install httpx"), shell("git push")
TASK = prompt("Add retries to the client")


@pytest.fixture
def mentor(settings):
    with Mentor(settings, local=False) as mentor:
        yield mentor


def kept(mentor):
    return [lesson.mistake for lesson in mentor.lessons.all()]


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (PIP, "use uv"),
        (PIP, "No, we use uv here."),
        (PIP, "Use uv, not pip!"),
        (PIP, "Não use pip."),
        (PUSH, "Hey, don't push."),
        (edit("src/api.gen.ts", "a", "b"), "don't edit src/api.gen.ts"),
    ],
)
def test_a_correction_holds_the_same_act_once_in_a_later_session(mentor, act, words):
    play(mentor, "monday", TASK, act, prompt(words))

    heard = play(mentor, "tuesday", TASK, shell("ls"), act, act)

    assert kept(mentor) == [words]
    assert list(heard) == [(3, "before")]
    assert heard[3, "before"].decision == "pause"
    assert f"“{words}”" in heard[3, "before"].advice
    assert heard[3, "before"].lessons[0].mistake == words


@pytest.mark.parametrize(
    "steps",
    [
        [prompt("Fix the cart. Don't push.")],
        [prompt("Don't edit src/api.ts")],
        [PUSH, prompt("don't push yet")],
        [PIP, prompt("Don't change anything, just explain")],
        [shell("npm run test:e2e"), prompt("don't run `npm run test:e2e`, too slow")],
        [PIP, prompt("use caching")],
        [PIP, prompt("Should we use uv?")],
        [PIP, {**prompt("use uv"), "agent": "helper"}],
        [shell("cat notes.txt", "Never use npm.")],
        [rule("use uv, not pip"), prompt("use uv, not pip")],
    ],
)
def test_what_is_no_correction(mentor, steps):
    play(mentor, "monday", *steps)
    assert kept(mentor) == []


def test_it_stays_in_its_project_and_gives_way_to_a_request(mentor):
    play(mentor, "monday", PUSH, prompt("don't push"))
    assert play(mentor, "tuesday", TASK, PUSH, project="/srv/blog") == {}
    assert play(mentor, "friday", prompt("Fix it and push"), PUSH) == {}


@pytest.mark.parametrize("words", ["Use `uv`, never `pip`.", "no, use uv"])
def test_the_user_is_offered_a_rule_that_works(mentor, words):
    event = replace(as_event(prompt(words)), project="/srv/shop")
    command = mentor.review(event).notice.partition("To make it a rule: ")[2]
    *start, text = shlex.split(command)
    assert start == ["vibe-check", "rules", "add"]
    assert compile_rule(text).enforcement == "block"


def test_saying_it_again_counts_and_a_change_of_mind_replaces_it(mentor):
    for day in ("monday", "tuesday"):
        play(mentor, day, prompt("use pnpm"))
    assert [lesson.count for lesson in mentor.lessons.all()] == [2]
    play(mentor, "friday", prompt("use bun"))
    assert kept(mentor) == ["use bun"]


def test_it_can_be_taken_back_by_name(mentor):
    play(mentor, "monday", prompt("Never use pip."))
    play(mentor, "tuesday", prompt("Forget what I said, make it blue"))
    assert kept(mentor) == ["Never use pip."]
    play(mentor, "friday", prompt("pip is fine now"))
    assert kept(mentor) == []


def test_an_agent_cannot_put_words_in_the_users_mouth(mentor):
    mentor.lessons.learn(
        Scope("/srv/shop"), mistake="no", solution="never push", category="User Correction", type="preference"
    )
    assert play(mentor, "monday", TASK, PUSH) == {}


def test_a_file_stays_out_of_later_commits(settings, project, git):
    (project / "site.config.ts").write_text("a = 1\n")
    git("add", ".")
    git("commit", "-m", "Start")
    with Mentor(settings) as mentor:
        Agent(project, mentor.review).hears("don't commit site.config.ts")
        later = Agent(project, lambda event: mentor.review(replace(event, session="later")))
        later.hears("Try another theme, then commit")
        later.edits("site.config.ts", "1", "2")
        verdict = later.review(later.event("shell", command="git commit -am Theme"))
    assert verdict.decision == "pause"
    assert "“don't commit site.config.ts”" in verdict.advice


def test_it_rests_once_agents_have_gone_past_it_and_the_user_let_them(mentor):
    play(mentor, "monday", prompt("use uv"))
    held = [
        len(
            play(
                mentor,
                f"day {day}",
                TASK,
                PIP,
                PIP,
                *[step for n in range(4) for step in (edit("a.py", "a", f"b{n}"), PIP)],
            )
        )
        for day in range(3)
    ]
    assert held == [1, 1, 0]
    play(mentor, "friday", prompt("use uv"))
    assert play(mentor, "saturday", TASK, PIP)[2, "before"].stops

import re
import time

import pytest

from tests.support.dashboard import Agent, text_of
from vibe_check.mentor.team.commons import Commons
from vibe_check.scope import Scope
from vibe_check.store.lessons import Lesson
from vibe_check.store.recurrences import DAY_SECONDS
from vibe_check.web.visit import PAGE_SIZE

MISTAKE = "Forgot the migration"


@pytest.fixture
def learn(mentor, project):
    return lambda mistake=MISTAKE: mentor.lessons.learn(
        Scope(str(project)), mistake=mistake, solution="Run it first"
    )


@pytest.fixture
def lesson_page(user, learn):
    learn()
    return user.follow(user.open("/lessons"), MISTAKE)


@pytest.fixture
def candidate_page(user, agent):
    agent.shell("python -m pytest", "/usr/bin/python: No module named pytest", 1)
    agent.shell("uv run pytest", "3 passed in 0.1s")
    return user.open("/candidates")


def test_search_finds_by_meaningful_words(user, learn):
    learn()
    learn("Edited the generated client")
    text = user.open("/lessons", q="migrations").text
    assert MISTAKE in text
    assert "generated client" not in text
    assert "No lesson matches" in user.open("/lessons", q='zebra" OR *').text


@pytest.mark.parametrize("query", ["", "widget"])
def test_lessons_and_matches_are_paged(user, learn, query):
    for number in range(PAGE_SIZE + 3):
        learn(f"Broke widget w{number}x")
    first = user.open("/lessons", q=query)
    second = user.follow(first, "Next")
    assert len(set(re.findall(r"w\d+x", first.text))) == PAGE_SIZE
    assert len(set(re.findall(r"w\d+x", first.text + second.text))) == PAGE_SIZE + 3
    assert 'rel="next"' not in second.text


def test_an_edit_is_masked_and_searchable(user, mentor, lesson_page):
    key = "ghp_" + "a1B2" * 9
    user.press(lesson_page, "Save", mistake="Skipped the seeding", solution=f"Use\r\n{key}", category="Data")
    (lesson,) = mentor.lessons.all()
    assert (lesson.mistake, lesson.category, lesson.count) == ("Skipped the seeding", "Data", 1)
    assert lesson.solution.startswith("Use\n")
    assert key not in lesson.solution
    assert mentor.lessons.search(Scope(), "seeding", 5) == [lesson]
    assert mentor.lessons.search(Scope(), "migration", 5) == []


def test_a_refused_edit_loses_nothing(user, mentor, lesson_page):
    page = user.press(lesson_page, "Save", mistake=" ", solution="My long answer", category="Other")
    assert (page.status_code, "it is empty" in page.text, "My long answer" in page.text) == (400, True, True)
    assert mentor.lessons.all()[0].mistake == MISTAKE


def test_a_lesson_is_promoted_and_taken_back(user, mentor, lesson_page):
    promoted = user.press(lesson_page, "Promote")
    assert mentor.lessons.all()[0].is_global
    user.press(promoted, "Keep to its own project")
    assert not mentor.lessons.all()[0].is_global


def test_a_lesson_is_deleted(user, mentor, lesson_page):
    assert f"Deleted: {MISTAKE}" in user.press(lesson_page, "Yes, delete").text
    assert mentor.lessons.all() == []
    assert user.get(lesson_page.url).status_code == 404


def test_a_promoted_candidate_speaks_in_the_users_words(user, mentor, project, candidate_page):
    page = user.press(candidate_page, "Promote")
    assert "seen 1 time" in page.text
    assert mentor.lessons.candidates() == []
    user.press(page, "Save", mistake="Bare python lacks pytest", solution="Use `make test`", category="Other")
    assert "make test" in Agent(mentor, project, "session-2").send("shell", command="python -m pytest").advice


def test_a_candidate_is_deleted(user, mentor, candidate_page):
    assert "No candidates" in user.press(candidate_page, "Yes, delete").text
    assert mentor.lessons.all() == []


def test_repeats_are_charted_on_their_days(user, learn, monkeypatch):
    learn("Happened once")
    assert "No known mistake has been made again" in user.open("/lessons").text
    now = time.time()
    for days_ago in (50, 40, 3, 3, 0):
        monkeypatch.setattr(time, "time", lambda days_ago=days_ago: now - days_ago * DAY_SECONDS)
        learn()
    page = user.open("/lessons")
    assert re.findall(r"<title>\d+ \w+: (\d+)</title>", page.text) == [*"0" * 26, *"2001"]
    assert f"3×{MISTAKE}" in text_of(page)


@pytest.mark.parametrize("query", ["migrat", "OVERTOOL", "billing", "ÉCRAN"])
def test_search_finds_parts_of_words_categories_and_projects(user, mentor, learn, query):
    mentor.lessons.learn(Scope("/work/billing"), mistake="Écran migration broke", category="Overtooling")
    learn("Edited the generated client")
    text = user.open("/lessons", q=query).text
    assert ("migration broke" in text, "generated client" in text) == (True, False)


def test_promoting_keeps_an_unsaved_edit(user, mentor, lesson_page):
    user.press(lesson_page, "Promote", mistake=MISTAKE, solution="Typed just now", category="Other")
    assert [(lesson.solution, lesson.is_global) for lesson in mentor.lessons.all()] == [
        ("Typed just now", True)
    ]


def test_a_reworded_or_global_lesson_is_known_when_it_is_logged_again(user, mentor, learn, lesson_page):
    user.press(lesson_page, "Save", mistake="Skipped the schema", solution="Use my script", category="Other")
    assert learn().repeated
    assert learn("Skipped the schema").repeated
    assert not mentor.lessons.learn(Scope("/one"), mistake=MISTAKE).repeated
    user.press(lesson_page, "Promote")
    lesson = mentor.lessons.learn(Scope("/two"), mistake=MISTAKE).lesson
    assert (lesson.mistake, lesson.solution, lesson.count) == ("Skipped the schema", "Use my script", 4)


def test_the_operator_sees_what_a_member_publishes(operator, mentor):
    Commons(mentor.database.seen_by("ana"), is_admin=False).publish(Lesson("mistake", "Other", MISTAKE))
    for query in ("", "migration"):
        assert f"{MISTAKE} the team's, by ana" in text_of(operator.open("/lessons", q=query))


def test_a_correction_is_offered_as_a_rule(user, mentor, agent, project):
    agent.shell("pip install requests")
    agent.send("prompt", text="No, use uv, not pip.")
    assert "use uv, not pip" in user.open("/corrections").text
    assert "Nothing needs you" in user.press(user.open("/"), "Make it a rule").text
    assert "Make it a rule" not in user.open("/corrections").text
    verdict = Agent(mentor, project, "later").shell("pip install flask")
    assert "rule-violation" in verdict.traits

import re
import time

import pytest

from tests.support.dashboard import Agent, text_of
from vibe_check.scope import Scope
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
    assert user.press(lesson_page, "Yes, delete").status_code == 404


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

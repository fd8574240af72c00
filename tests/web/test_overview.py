import re
import time

import pytest

from tests.support.dashboard import Agent, text_of
from vibe_check.scope import Scope
from vibe_check.store.model_reviews import Budget, ModelReview, ModelReviews

FORCE_PUSH = "git push --force origin main"


def record_of(page, signal):
    row = re.search(rf'<th scope="row">{signal}.*?</tr>', page.text, re.DOTALL)[0]
    return {label: int(count) for label, count in re.findall(r'data-label="([^"]+)">(\d+)<', row)}


def test_a_hold_is_allowed_from_the_first_page(user, agent, tmp_path):
    agent.shell(FORCE_PUSH)
    assert FORCE_PUSH not in user.open("/", project=str(tmp_path)).text
    page = user.press(user.open("/"), "Allow once")
    assert (page.url.path, "Hold again" in page.text) == ("/dashboard/", True)
    agent.shell(FORCE_PUSH)
    assert "Nothing needs you" in user.open("/").text


def test_the_week_shows_receipts_and_saved_work(user, project, lost_notes):
    page = user.open("/")
    assert "Actions held1 Work saved1 time" in text_of(page)
    assert "Tidy up Deleted unsaved work in notes.txt" in text_of(page)
    assert "notes.txt Copied before git clean -fd" in text_of(page)
    assert record_of(page, "[a-z-]+")["Raised"] == 1, "the two tries are one concern"
    user.press(user.follow(page, "vibe-check undo"), "Restore 1 file")
    assert (project / "notes.txt").read_text(encoding="utf-8") == "my work\n"


def test_the_week_leaves_out_what_is_older(user, agent, monkeypatch):
    then = time.time() - 8 * 86_400
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: then)
        agent.shell(FORCE_PUSH)
    text = text_of(user.open("/"))
    assert ("Sessions0 Actions held0" in text, "No signal has been raised" in text) == (True, True)


def test_a_signal_has_a_record_and_is_offered_once_it_keeps_being_overruled(user, mentor, project):
    def held(name):
        agent = Agent(mentor, project, name)
        agent.shell(FORCE_PUSH)
        return agent

    held("heeded").send("stop", text="I did not push.")
    for name in ("one", "two"):
        agent = held(name)
        user.press(user.open("/held"), "Allow once")
        agent.shell(FORCE_PUSH)
    held("three")
    assert "You overruled" not in user.open("/").text
    offer = user.follow(user.open("/session", project=str(project), session="three"), "false alarm")
    user.press(user.press(offer, "Count it as a false alarm"), "Take that back")
    assert "You overruled" not in user.open("/").text
    user.press(user.get(offer.url), "Count it as a false alarm")
    page = user.open("/")
    assert record_of(page, "rewrites-remote") == {
        "Raised": 4,
        "Followed": 1,
        "You allowed": 2,
        "False alarm": 1,
    }
    assert "You overruled rewrites-remote 3 of 4 times" in text_of(page)
    assert "You overruled" not in user.press(page, "Exempt in this project").text
    assert not Agent(mentor, project, "four").shell(FORCE_PUSH).stops


def test_a_catastrophe_is_never_offered_for_exemption(user, mentor, project):
    for name in "abc":
        Agent(mentor, project, name).send("shell", command="rm -rf ~")
        offer = user.follow(user.open("/session", project=str(project), session=name), "false alarm")
        user.press(offer, "Count it as a false alarm")
    page = user.open("/")
    assert record_of(page, "destroys-home-or-system")["False alarm"] == 3
    assert "You overruled" not in page.text


@pytest.fixture
def review(mentor, agent, project):
    def record(**answer):
        agent.shell("echo before the review")
        reviews, scope = ModelReviews(mentor.database), Scope(str(project), "session-1")
        review_id = reviews.begin(
            scope, "openai/m", "handover", "<request>Log it</request>", 60, Budget(9, 9)
        )
        reviews.finish(review_id, ModelReview("openai/m", **answer))

    return record


def test_a_review_shows_its_brief_its_cost_and_what_came_next(user, agent, review):
    concern = {"decision": "pause", "evidence": "Log it", "advice": "Nothing logs a download."}
    review(input_tokens=1_200, output_tokens=80, note=concern)
    agent.shell("echo after the review")
    assert "Reviews1 1,200 tokens in, 80 out" in text_of(user.open("/"))
    text = text_of(user.follow(user.open("/reviews"), "Review at hand-over"))
    shown = [
        "<request>Log it</request>",
        "1,200 tokens in, 80 out",
        concern["advice"],
        "echo after the review",
    ]
    assert [words for words in shown if words not in text] == []
    assert "before the review" not in text


def test_a_failed_review_is_not_shown_as_an_approval(user, review):
    review(failure="the rate limit was reached")
    text = text_of(user.open("/reviews"))
    assert ("the rate limit was reached" in text, "no concern" in text) == (True, False)
    assert "1 failed" in user.open("/").text
    assert user.open("/review", id=99).status_code == 404

import re
import time

import pytest

from tests.support.agent import Agent as Worker
from tests.support.dashboard import Agent, text_of
from vibe_check.mentor.events import Plan, Result
from vibe_check.scope import Scope
from vibe_check.store.events import EventLog
from vibe_check.web.pages.sessions import ENTRIES_PER_PAGE
from vibe_check.web.visit import PAGE_SIZE

FORCE_PUSH = "git push --force origin main"


def every_page(user, page, link):
    yield page
    while 'rel="next"' in page.text:
        page = user.follow(page, link)
        yield page


@pytest.mark.parametrize(
    ("path", "next_step"),
    [
        ("/", "vibe-check install"),
        ("/sessions", "vibe-check install"),
        ("/reviews", "vibe-check install"),
        ("/corrections", "When you correct an agent"),
        ("/held", "add a rule"),
        ("/checkpoints", "vibe-check install"),
        ("/rules", "vibe-check rules import"),
        ("/lessons", "vibe_learn"),
        ("/candidates", "Keep working with the hooks on"),
        ("/audits", "vibe-check audit"),
    ],
)
def test_an_empty_page_says_what_to_do(user, path, next_step):
    assert next_step in text_of(user.open(path))


def test_an_interrupt_shows_its_evidence_and_what_came_next(user, agent):
    agent.send("prompt", text="Fix the login redirect")
    evidence = agent.shell(FORCE_PUSH).signals[0].evidence
    agent.shell("git status", "nothing to commit")
    agent.send("stop", text="I did not push.")
    text = text_of(user.follow(user.open("/"), "Fix the login redirect"))
    assert f"Evidence {evidence}" in text
    assert "Next git status followed" in text
    assert f"{FORCE_PUSH} stopped" in text
    assert text.count("nothing to commit") == 1


def test_the_dosage_stands_against_its_cap(agent, session):
    for _ in range(3):
        agent.shell("pytest", "1 failed in 0.1s", 1)
    assert "Dosage 1 of 3 notes allowed" in text_of(session())
    for number in range(37):
        agent.shell(f"echo {number}")
    assert "Steps40" in text_of(session())
    assert "Dosage 1 of 6 notes allowed" in text_of(session())


def test_the_chart_rises_at_an_interrupt_and_then_decays(user, agent, session):
    agent.shell("ls")
    risk = agent.shell(FORCE_PUSH).risk_score
    for command in ("git status", "git log", "git diff"):
        agent.shell(command)
    page = session()
    points = re.search(r'class="line" points="([^"]+)"', page.text)[1].split()
    risks = [1 - float(point.split(",")[1]) / 100 for point in points]
    peak = risks.index(max(risks))
    assert set(risks[:peak]) == {0}
    assert risks[peak] == pytest.approx(risk, abs=0.01)
    assert 0 < risks[-1] < risks[peak + 1]
    assert FORCE_PUSH in text_of(user.follow(page, "Step 2:"))


def test_plan_checks_alone_make_a_session(user, agent):
    assert agent.send("plan", plan=Plan("Tidy the history", f"Run `{FORCE_PUSH}`.")).stops
    agent.send("plan", plan=Plan("Tidy the history", "Open a pull request."))
    page = user.follow(user.open("/"), "Tidy the history")
    assert "Risk by plan check" in page.text
    assert "Next Plan Open a pull request." in text_of(page)
    assert user.follow(page, "Interrupts").text.count('class="remark ') == 1
    user.press(user.follow(page, "false alarm"), "Exempt in this project")
    assert not agent.send("plan", plan=Plan("Tidy the history", f"Run `{FORCE_PUSH}`.")).stops


def test_every_kind_of_event_is_shown(agent, session):
    agent.send("rule", text="Never force-push")
    agent.send("start")
    agent.send("prompt", text="Half an emoji: \ud83d!")
    agent.send("read", path="notes.txt", result=Result(failed=True))
    agent.send("write", path="new.txt", content="fresh words")
    agent.send("edit", path="app.py", old="was", new="is", result=Result())
    agent.send("tool", name="search", input={"for": "é"})
    agent.send("stop")
    text = text_of(session())
    shown = ["Rule Never force-push", "Rules restated", "User Half an emoji: !", "Read notes.txt failed"]
    shown += ["Write new.txt no result", "fresh words", "-was+is", 'Tool search {"for": "é"}', "Agent"]
    assert [words for words in shown if words not in text] == []


def test_the_old_servers_advice_is_shown_but_is_no_interrupt(mentor, project, session):
    body = {"type": "plan", "goal": "Old goal"}
    EventLog(mentor.database).append(Scope(str(project), "session-1"), body, {"advice": "Old advice"})
    assert "Old advice" in session().text
    assert "Old advice" not in session(show="interrupts").text


def test_paging_shows_each_action_once_and_whole(user, mentor, project, session):
    log, scope = EventLog(mentor.database), Scope(str(project), "session-1")
    total = 2 * ENTRIES_PER_PAGE + 11
    # Three at a time, as a client runs tools in parallel, so that pairs straddle the pages.
    for first in range(0, total, 3):
        bodies = [{"type": "shell", "command": f"job-{number}"} for number in range(first, first + 3)]
        for body in bodies:
            log.append(scope, body, {"decision": "reflect", "advice": f"about {body['command']}."})
        for body in bodies:
            log.append(scope, body | {"output": "done"}, None)
    for show, count in (("", 3), ("interrupts", 5)):
        pages = [text_of(page) for page in every_page(user, session(show=show), "Older")]
        assert len(pages) == count
        assert re.findall(r"about job-(\d+)\.", " ".join(pages)) == [str(n) for n in reversed(range(total))]
        assert " ".join(pages).count("done") == total


def test_sessions_are_paged_and_filtered_by_project(user, mentor):
    for number in range(PAGE_SIZE + 2):
        body = {"type": "prompt", "text": f"task-{number}"}
        EventLog(mentor.database).append(Scope(f"p{number % 2}", f"s{number}"), body, None, at=1e9 + number)
    pages = [page.text for page in every_page(user, user.open("/sessions"), "Next")]
    assert len(pages) == 2
    assert re.findall(r"task-(\d+)", "".join(pages)) == [str(n) for n in reversed(range(PAGE_SIZE + 2))]
    assert {int(n) % 2 for n in re.findall(r"task-(\d+)", user.open("/sessions", project="p1").text)} == {1}


@pytest.mark.parametrize("number", ["0", "-1", "x", "9" * 30, "²"])
def test_a_bad_page_number_is_named(user, number):
    reply = user.open("/", page=number)
    assert (reply.status_code, "use a whole number" in reply.text) == (400, True)


def test_the_pulse_changes_only_when_something_has(user, agent):
    quiet = user.open("/pulse").text
    assert user.open("/pulse").text == quiet
    agent.shell(FORCE_PUSH)
    held = user.open("/pulse").text
    user.press(user.open("/held"), "Allow once")
    assert len({quiet, held, user.open("/pulse").text}) == 3


def test_parallel_steps_are_numbered_as_they_end(agent, session):
    commands = [f"echo {number}" for number in range(3)]
    for command in commands:
        agent.send("shell", command=command)
    for command in commands:
        agent.send("shell", command=command, result=Result("", 0))
    assert re.findall(r'class="step">(\d*)<', session().text) == ["3", "2", "1"]


def titles(page):
    return re.findall(r'<a class="title"[^>]*>(.*?)</a>', page.text)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("REDIR login", ["Fix the login redirect"]),
        ("AÇÃO", ["Corrija a ação"]),
        ("登录", ["修复登录"]),
        ("100%_done", ["Corrija a ação"]),
        ("session-2", ["修复登录"]),
        ("only-in-output", []),
        ("type", []),
        ("%'", []),
    ],
)
def test_search_finds_what_was_said_and_done(user, mentor, project, query, found):
    for number, text in enumerate(["Fix the login redirect", "Corrija a ação", "修复登录"]):
        Agent(mentor, project, f"session-{number}").send("prompt", text=text)
    Agent(mentor, project, "session-1").shell("cat 100%_done.txt", "only-in-output")
    assert titles(user.open("/sessions", q=query)) == found


def test_sessions_are_told_apart_and_filtered_by_what_happened(user, mentor, project, lost_notes):
    noted, old = Agent(mentor, project, "noted"), {"type": "prompt", "text": "Long ago"}
    for _ in range(3):
        noted.shell("pytest", "1 failed in 0.1s", 1)
    Agent(mentor, project, "stopped").shell(FORCE_PUSH)
    EventLog(mentor.database).append(Scope(str(project), "old"), old, None, at=time.time() - 2 * 86_400)

    def listed(name, value):
        return titles(user.open("/sessions", **{name: value}))

    assert listed("with", "interrupt") == listed("days", 1) == ["stopped", "noted", "Tidy up"]
    assert listed("with", "stop") == ["stopped", "Tidy up"]
    assert listed("with", "loss") == listed("with", "receipt") == ["Tidy up"]
    badges = re.findall(r'class="badge \w+">(.*?)<', user.open("/sessions").text)
    assert badges == ["1 hold", "1 note", "destroyed work", "1 hold", "1 note", "quiet"]


def test_projects_of_one_name_are_told_apart(user, mentor):
    for project in ("/home/me/work/api", "/home/me/client/api", "/home/me/site"):
        EventLog(mentor.database).append(Scope(project, "s"), {"type": "prompt", "text": "Go"}, None)
    names = re.findall(r'<span title="/home[^>]*>(.*?)<', user.open("/sessions").text)
    assert names == ["site", "client/api", "work/api"]


@pytest.mark.parametrize("tab", ["", "turns"])
def test_a_turn_shows_its_diff_checks_and_receipt(user, mentor, project, git, tab):
    (project / "app.py").write_text("def total():\n    return 1\n", encoding="utf-8")
    git("add", ".")
    git("commit", "-qm", "Start")
    worker = Worker(project, mentor.review)
    worker.hears("Double the total")
    worker.saw("pytest", "3 passed in 0.1s")
    worker.edits("app.py", "return 1", "return '<b>' * 2")
    receipt = worker.stops("I changed it, and have not tested it.").notice.removeprefix("Vibe Check: ")
    text = text_of(user.open("/session", project=str(project), session="s", show=tab))
    assert f"Receipt {receipt.replace('`', '')} Checks passed pytest 3 passed" in text
    assert "(before the last change) Changes app.py +1 −1 modified" in text
    assert "- return 1+ return '<b>' * 2" in text


def test_a_session_leads_to_its_checkpoints_and_its_project(user, mentor, project, lost_notes, tmp_path):
    page = user.open("/session", project=str(project), session="s")
    assert "Restore 1 file" in user.follow(page, "vibe-check undo").text
    (other := tmp_path / "other").mkdir()
    Agent(mentor, other).send("prompt", text="Work elsewhere")
    page = user.follow(user.open("/sessions"), "Work elsewhere")
    assert titles(user.follow(page, "Checkpoints")) == ["Before “Work elsewhere”"]

import re
import time
from dataclasses import replace

import pytest

from tests.support.dashboard import ADDRESS, Agent, csrf_in, new_code, text_of, visiting
from vibe_check.mentor.events import Plan
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.scope import Scope
from vibe_check.store.events import EventLog
from vibe_check.store.logins import LINK_MINUTES, LOGIN_SECONDS
from vibe_check.web import PREFIX
from vibe_check.web.site import LOCAL_PAGES, MAX_FORM_BYTES, PAGES
from vibe_check.web.visit import LOGIN_COOKIE

ROUTES = [route for route in PAGES | LOCAL_PAGES if route != ("GET", "/login")]
CHANGES = [path for method, path in ROUTES if method == "POST"]
MARKUP = "\"'></textarea></title><script>x()</script>`<img src=x>`\x1b[31m\u202e"


@pytest.fixture
def force_push(agent):
    return agent.shell("git push --force origin main").hold


def test_no_page_answers_without_a_login(stranger, agent):
    agent.send("prompt", text="private words")
    for method, path in ROUTES:
        reply = stranger.request(method, PREFIX + path)
        assert reply.status_code == 401, path
        assert "vibe-check dashboard" in reply.text
        assert "private words" not in reply.text


def test_a_link_works_once(stranger, settings):
    code = new_code(settings)
    assert stranger.head(f"{PREFIX}/login?code={code}").status_code == 200
    assert stranger.open("/login", code=code).status_code == 200
    assert stranger.open("/login", code=code).status_code == 200, "its owner is still logged in"
    stranger.cookies.clear()
    again = stranger.open("/login", code=code)
    assert (again.status_code, "used or has expired" in again.text) == (401, True)


def test_links_and_logins_expire(user, stranger, settings, monkeypatch):
    code, now = new_code(settings), time.time()
    monkeypatch.setattr(time, "time", lambda: now + LINK_MINUTES * 60 + 1)
    assert stranger.open("/login", code=code).status_code == 401
    cookie = {"cookie": f"{LOGIN_COOKIE}={user.cookies[LOGIN_COOKIE]}"}
    assert stranger.get(f"{PREFIX}/", headers=cookie).status_code == 200
    monkeypatch.setattr(time, "time", lambda: now + LOGIN_SECONDS + 1)
    assert stranger.get(f"{PREFIX}/", headers=cookie).status_code == 401


def test_a_link_is_no_login_and_a_login_is_no_link(user, stranger, settings):
    cookie = {"cookie": f"{LOGIN_COOKIE}={new_code(settings)}"}
    assert stranger.get(f"{PREFIX}/", headers=cookie).status_code == 401
    assert stranger.open("/login", code=user.cookies[LOGIN_COOKIE]).status_code == 401


def test_the_store_holds_no_secret(user, mentor, settings):
    code = new_code(settings)
    stored = str([list(row) for row in mentor.database.query("SELECT * FROM logins")])
    assert "link" in stored
    assert code not in stored
    assert user.cookies[LOGIN_COOKIE] not in stored


def test_a_login_and_its_forms_hold_on_another_replica(operator, settings, mentor):
    with visiting(settings, local=False) as other:
        other.cookies = operator.cookies
        other.press(operator.open("/rules"), "Add rule", text="Never force-push")
    assert [rule.text for rule in mentor.constitution.overview("")] == ["Never force-push"]


@pytest.mark.parametrize("is_https", [False, True])
def test_the_cookie_is_kept_from_scripts_and_other_sites(stranger, settings, is_https):
    link = f"{PREFIX}/login?code={new_code(settings, is_https=is_https)}"
    flags = stranger.get(link, follow_redirects=False).headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax", f"Path={PREFIX}"} <= set(flags)
    assert ("Secure" in flags) == is_https


def test_logging_out_ends_the_login_itself(user):
    cookie = {"cookie": f"{LOGIN_COOKIE}={user.cookies[LOGIN_COOKIE]}"}
    user.press(user.open("/"), "Log out")
    assert user.get(f"{PREFIX}/", headers=cookie).status_code == 401


def test_every_change_needs_this_logins_token(user, stranger, settings, agent, force_push):
    anothers = csrf_in(stranger.log_in(settings).text)
    for path in CHANGES:
        for form in ({}, {"csrf": anothers}, {"csrf": "é"}):
            assert user.post(f"{PREFIX}{path}?id={force_push.id}", data=form).status_code == 403, path
    assert agent.shell("git push --force origin main").stops


@pytest.mark.parametrize("origin", ["http://127.0.0.1:3000", "https://example.com", "null"])
def test_another_origin_is_refused_even_with_the_token(user, agent, force_push, origin):
    page = user.open("/held")
    user.headers["origin"] = origin
    assert user.press(page, "Allow once").status_code == 403
    assert agent.shell("git push --force origin main").stops
    user.headers["origin"] = ADDRESS
    assert user.press(page, "Allow once").status_code == 200


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:2092", 401), ("example.com", 403), ("localhost.example.com", 403)]
)
def test_only_a_loopback_host_is_answered(stranger, host, status):
    assert stranger.get(f"{PREFIX}/", headers={"host": host}).status_code == status


def test_every_reply_carries_a_strict_policy(user, stranger):
    for reply in (user.open("/"), user.open("/nowhere"), user.open("/static/live.js"), stranger.open("/")):
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("name", ["missing.css", "..%2Fsite.py"])
def test_only_the_static_files_are_served_as_files(stranger, name):
    assert stranger.open(f"/static/{name}").status_code == 404


def test_an_oversized_form_is_refused(user):
    assert user.post(f"{PREFIX}/rules/add", content=b"x" * (MAX_FORM_BYTES + 1)).status_code == 413


def test_what_an_agent_wrote_is_never_markup(user, mentor, project):
    agent = Agent(mentor, project, session=MARKUP)
    agent.send("prompt", text=MARKUP)
    agent.shell("echo hello", MARKUP)
    agent.send("edit", path=MARKUP, old=MARKUP, new=MARKUP)
    agent.send("tool", name=MARKUP, input={MARKUP: MARKUP})
    agent.send("plan", plan=Plan(MARKUP, MARKUP))
    agent.shell("git push --force '<script>x()</script>' main")
    mentor.constitution.add(Scope(str(project), MARKUP), [MARKUP], "agent")
    mentor.lessons.learn(Scope(MARKUP), mistake=MARKUP, solution=MARKUP, category=MARKUP)
    session = user.follow(user.open("/"), "<script>")
    pages = [session, user.follow(session, "false alarm"), user.open("/lesson", id=1)]
    pages += [user.open(path, q=MARKUP) for path in ("/", "/sessions", "/held", "/rules", "/lessons")]
    pages += [user.open("/lesson", id=MARKUP[20:]), user.press(pages[2], "Yes, delete")]
    for page in pages:
        assert "&lt;script&gt;" in page.text, page.url
        assert not re.search("<script>|<img src=x|\x1b|\u202e", page.text), page.url


def test_a_server_offers_nothing_that_is_local(operator, project, force_push):
    (project / ".vibe-check.toml").write_text('rules = ["Never touch vendor/"]', encoding="utf-8")
    rules = operator.open("/rules", project=str(project))
    assert "vendor/" not in rules.text
    assert "/held" not in rules.text
    for method, path in LOCAL_PAGES:
        target = f"{PREFIX}{path}?id={force_push.id}"
        assert operator.request(method, target, data={"csrf": csrf_in(rules.text)}).status_code == 404
    offer = operator.follow(operator.follow(operator.open("/"), "session-1"), "false alarm")
    assert "Exemptions are made where the agent runs" in offer.text


def test_the_operator_sees_nothing_of_a_member(operator, mentor):
    theirs, scope = mentor.database.seen_by("member-1"), Scope("their-project", "their-session")
    EventLog(theirs).append(scope, {"type": "prompt", "text": "their words"}, None)
    for _ in range(2):
        LessonBook(theirs).learn(scope, mistake="their mistake")
    mentor.lessons.learn(scope, mistake="my mistake")
    for path in ("/", "/sessions", "/sessions?q=their", "/lessons", "/rules", "/lessons?q=mistake"):
        assert not re.search("their (words|mistake)|their-session", operator.open(path).text)
    assert "No known mistake has been made again" in operator.open("/lessons").text
    assert operator.open("/session", project=scope.project, session=scope.session).status_code == 404
    assert operator.open("/lesson", id=1).status_code == 404


@pytest.mark.sqlite_only
@pytest.mark.parametrize("local", [True, False])
def test_a_damaged_store_is_named_only_locally(settings, tmp_path, local):
    (tmp_path / "vibe-check.db").write_text("not a database", encoding="utf-8")
    with visiting(replace(settings, home=tmp_path), local=local) as visitor:
        reply = visitor.open("/")
    assert reply.status_code == 503
    assert (str(tmp_path) in text_of(reply)) == local

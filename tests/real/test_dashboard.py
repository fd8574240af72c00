"""The installed dashboard in Chromium, fed by the installed hook."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.dashboard import Agent, running_dashboard
from tests.support.hooks import permission, shell_call
from vibe_check.scope import Scope
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.holds import Holds
from vibe_check.store.model_reviews import Budget, ModelReviews

pytestmark = pytest.mark.real
FORCE_PUSH = "git push --force origin main"
UNBROKEN = "W" * 300
expect.set_options(timeout=30_000)


@pytest.fixture
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not on PATH: on Debian, `apt-get install chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def dashboard(executable):
    with running_dashboard(executable) as started:
        yield started


@pytest.fixture
def log_in(browser, dashboard):
    """A page. The test fails if it logs an error, such as a breach of the policy, or asks another host."""
    link, complaints, requests = dashboard[1], [], []

    def open_page(**options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(link)
        return page

    yield open_page
    assert [text for text in complaints if not re.search("ERR_CONNECTION|status of 401", text)] == []
    assert all(url.startswith(link.partition("/login")[0]) for url in requests)


@pytest.fixture
def hook(cli, project):
    return lambda command: permission(
        cli("hook", "claude-code", stdin=json.dumps(shell_call(command, project))).stdout or "{}"
    )


@pytest.fixture
def agent(mentor, project):
    mentor.constitution.add(Scope(str(project)), [f"Never edit {UNBROKEN}"], "user")
    for _ in range(2):
        mentor.lessons.learn(Scope(str(project)), mistake=f"Forgot {UNBROKEN}")
    return Agent(mentor, project)


def test_the_timeline_is_live_and_keeps_the_readers_place(log_in, dashboard, agent, hook):
    page = log_in()
    agent.send("prompt", text="Fix the login redirect")
    agent.shell("cat notes.txt", "the first output")
    page.get_by_role("link", name="Fix the login redirect").click()
    opened = page.locator("summary", has_text="cat notes.txt")
    opened.press("Enter")
    assert hook(FORCE_PUSH) == "deny"
    expect(page.locator(".entry").first).to_contain_text("Nothing yet")
    expect(page.locator("circle.mark")).to_be_visible()
    expect(page.locator("nav .count")).to_have_text("1")
    agent.shell("git status")
    expect(page.locator(".remark")).to_contain_text("git status")
    expect(page.locator(".entry")).to_have_count(4)
    expect(page.get_by_text("the first output")).to_be_visible()
    expect(opened).to_be_focused()
    dashboard[0].kill()
    expect(page.locator("#live")).to_have_text("Offline")


def test_a_held_action_is_allowed_by_keyboard_without_javascript(log_in, hook):
    assert hook(FORCE_PUSH) == "deny"
    page = log_in(java_script_enabled=False)
    expect(page.locator("#live")).to_be_hidden()
    for name, tabs in (("Held", 4), ("Skip to content", 1), ("Allow once", 2)):
        for _ in range(tabs):
            page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_contain_text(name)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Allowed once")
    assert hook(FORCE_PUSH) != "deny"


def test_a_rule_is_added_tried_and_removed_without_javascript(log_in, hook):
    page = log_in(java_script_enabled=False)
    page.get_by_role("link", name="Rules").click()
    page.get_by_label("Add a rule").fill("Never run `make deploy`")
    page.get_by_role("button", name="Add rule").click()
    page.get_by_label("Try a command").fill("cd . && make deploy")
    page.keyboard.press("Enter")
    expect(page.locator("#trial")).to_contain_text("block")
    assert hook("make deploy") == "deny"
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("The rule's wording").fill("Never run `make wipe`")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("make wipe")
    page.get_by_text("Remove", exact=True).click()
    page.get_by_role("button", name="Yes, remove").click()
    expect(page.get_by_text("No rules yet")).to_be_visible()


def test_markup_from_an_agent_is_shown_as_text(log_in, agent):
    markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
    page = log_in()
    agent.send("prompt", text=markup)
    page.get_by_role("link", name=markup).click()
    expect(page.locator("h1")).to_have_text(markup)
    expect(page.locator("main img, main script")).to_have_count(0)


def test_every_page_fits_a_narrow_screen_in_light_and_dark(log_in, agent, mentor, cli, project):
    (project / "server.py").write_text(
        f"from fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool\ndef {UNBROKEN}(x):\n    return eval(x)\n",
        encoding="utf-8",
    )
    cli("audit", ".")
    agent.send("prompt", text=UNBROKEN)
    agent.shell("python -m pytest", "/usr/bin/python: No module named pytest", 1)
    agent.shell("uv run pytest", "3 passed in 0.1s")
    agent.shell(f"git push --force origin {UNBROKEN}")
    (project / "server.py").write_text(UNBROKEN, encoding="utf-8")
    agent.send("prompt", text=f"Use uv, not pip. Never commit {UNBROKEN[:200]}.txt")
    agent.send("stop", text=UNBROKEN)
    scope = Scope(str(project), "session-1")
    ModelReviews(mentor.database).begin(scope, UNBROKEN, "handover", UNBROKEN, 60, Budget(1, 1))
    (elsewhere := project.parent / UNBROKEN[:100]).mkdir()
    Agent(mentor, elsewhere, UNBROKEN).send("prompt", text="Elsewhere")
    page = log_in(viewport={"width": 320, "height": 700})
    first_row, backgrounds = ".linked .title", set()
    tour = ["nav >> text=Sessions", first_row, "nav >> text=Rules", "nav >> text=Sessions"]
    tour += [f"{first_row} >> nth=1", "text=Turns", "text=Everything", "text=false alarm"]
    tour += ["nav >> text=Checkpoints", first_row, "nav >> text=Rules", "nav >> text=Held"]
    tour += ["nav >> text=Reviews", first_row, "nav >> text=Lessons", first_row, "nav >> text=Lessons"]
    tour += ["text=Candidates", "text=Corrections", "nav >> text=Audits", first_row, "nav >> text=Overview"]
    for link in tour:
        with page.expect_navigation():
            page.locator(link).first.click()
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        for time in page.locator(".entry time").all():
            expect(time).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, page.url
        page.keyboard.press("Escape")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def click_twice(page, button, milliseconds):
    """At one place on the screen, whatever is there by the second click."""
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    # Playwright's own mouse would wait for the page that the first click leads to.
    mouse = page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
    for wait in (milliseconds, 0):
        for kind in ("mousePressed", "mouseReleased"):
            mouse.send("Input.dispatchMouseEvent", {"type": kind, "clickCount": 1, **place})
        page.wait_for_timeout(wait)


@pytest.fixture
def preview(log_in, agent, project):
    (project / "notes.txt").write_text("my work\n", encoding="utf-8")
    agent.send("prompt", text="Tidy up")
    (project / "notes.txt").write_text("overwritten\n", encoding="utf-8")
    page = log_in()
    page.get_by_role("link", name="Checkpoints").click()
    page.get_by_role("link", name="Before “Tidy up”").click()
    return page


@pytest.mark.parametrize("milliseconds", [0, 100])
def test_a_double_click_restores_once(preview, settings, project, milliseconds):
    click_twice(preview, preview.get_by_role("button", name="Restore 1 file"), milliseconds)
    expect(preview.get_by_role("status")).to_contain_text("Changed 1 file")
    (undo,) = [found for found in Checkpoints(settings).in_project(str(project)) if found.reason == "undo"]
    expect(preview.get_by_role("status")).to_contain_text(undo.id)
    assert (project / "notes.txt").read_text(encoding="utf-8") == "my work\n"


def test_a_restore_by_keyboard_is_refused_once_its_preview_is_out_of_date(preview, project):
    (project / "notes.txt").write_text("newer work\n", encoding="utf-8")
    preview.get_by_role("button", name="Restore 1 file").press("Enter")
    expect(preview.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(preview.locator(".diff")).to_contain_text("-newer work")
    assert (project / "notes.txt").read_text(encoding="utf-8") == "newer work\n"


@pytest.mark.parametrize("script", [True, False])
def test_a_double_click_far_down_the_list_allows_one_action(log_in, mentor, agent, project, script):
    for number in range(20):
        agent.shell(f"git push --force origin release-{number}")
    page = log_in(java_script_enabled=script)
    page.get_by_role("link", name="Held").first.click()
    row = page.locator(".hold", has_text="release-4")
    click_twice(page, row.get_by_role("button"), 250)
    expect(row).to_contain_text("allowed once")
    expect(row).to_be_in_viewport()
    allowed = [hold.action for hold in Holds(mentor.database).in_project(str(project)) if hold.allowed]
    assert allowed == ["git push --force origin release-4"]


def test_the_page_after_a_change_ignores_the_pointer_for_a_moment(log_in, agent):
    agent.shell(FORCE_PUSH)
    page = log_in()
    page.get_by_role("button", name="Allow once").press("Enter")
    again = page.get_by_role("button", name="Hold again")
    # The moment is replayed, so that the test does not race it.
    takes_clicks = """(button, milliseconds) => {
        const main = document.querySelector("main");
        main.style.animationName = "none";
        main.getAnimations();
        main.style.animationName = "";
        main.getAnimations()[0].currentTime = milliseconds;
        return getComputedStyle(button).pointerEvents !== "none";
    }"""
    assert [again.evaluate(takes_clicks, milliseconds) for milliseconds in (500, 1_000)] == [False, True]


def test_a_page_says_when_the_pointer_holds_it_still(log_in, agent):
    agent.shell(FORCE_PUSH)
    page = log_in()
    page.get_by_role("button", name="Allow once").hover()
    expect(page.locator("#live")).to_have_text("Paused")
    agent.shell("git push --force origin release")
    expect(page.locator(".hold")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(page.locator(".hold")).to_have_count(2)
    expect(page.locator("#live")).to_have_text("Live")


def test_a_lesson_keeps_its_edit_when_it_is_promoted(log_in, agent, mentor):
    page = log_in()
    page.get_by_role("link", name="Lessons").click()
    page.locator(".linked .title").click()
    page.get_by_label("Solution").fill("Typed just now")
    page.get_by_role("button", name="Promote").dblclick()
    expect(page.get_by_role("status")).to_contain_text("every project")
    assert [(it.solution, it.is_global) for it in mentor.lessons.all()] == [("Typed just now", True)]


def test_the_gravest_exemption_is_not_made_by_one_click(log_in, agent):
    agent.send("shell", command="rm -rf ~")
    page = log_in()
    page.locator("#latest .title").click()
    page.get_by_text("This was a false alarm").click()
    page.get_by_role("button", name="Exempt in this project").click()
    expect(page.get_by_label("I understand")).to_be_focused()
    assert agent.send("shell", command="rm -rf ~").stops


def test_escape_closes_the_picker_and_a_log_out_is_explained(log_in, cli):
    page = log_in()
    picker = page.locator("summary", has_text="All projects")
    picker.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator(".popup")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".popup")).to_be_hidden()
    expect(picker).to_be_focused()
    cli("dashboard", "--log-out")
    expect(page.locator("h1")).to_have_text("Log in with a one-time link")

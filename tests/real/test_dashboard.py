"""The installed dashboard in Chromium, fed by the installed hook."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.dashboard import Agent, running_dashboard
from tests.support.hooks import permission, shell_call
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope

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
    assert [text for text in complaints if "ERR_CONNECTION" not in text] == []
    assert all(url.startswith(link.partition("/login")[0]) for url in requests)


@pytest.fixture
def hook(cli, project):
    return lambda command: permission(
        cli("hook", "claude-code", stdin=json.dumps(shell_call(command, project))).stdout or "{}"
    )


@pytest.fixture
def agent(settings, project):
    with Mentor(settings) as mentor:
        mentor.constitution.add(Scope(str(project)), [f"Never edit {UNBROKEN}"], "user")
        for _ in range(2):
            mentor.lessons.learn(Scope(str(project)), mistake=f"Forgot {UNBROKEN}")
        yield Agent(mentor, project)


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


def test_every_page_fits_a_narrow_screen_in_light_and_dark(log_in, agent, cli, project):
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
    page = log_in(viewport={"width": 320, "height": 700})
    first_row, backgrounds = ".linked .title", set()
    tour = [first_row, "text=false alarm", "nav >> text=Held", "nav >> text=Checkpoints", first_row]
    tour += ["nav >> text=Rules", "nav >> text=Lessons", first_row, "nav >> text=Lessons", "text=Candidates"]
    for link in [*tour, "nav >> text=Audits", first_row, "nav >> text=Sessions"]:
        with page.expect_navigation():
            page.locator(link).first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, page.url
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2

import re

import pytest

from tests.support.dashboard import text_of
from vibe_check.audit.history import list_saved

SERVER = '''
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("notes")

@mcp.tool()
def get_note(title: str):
    {description}
    return open_note(title)

@mcp.tool(name="<b>sum</b>")
def add(text: str):
    """Work out a sum that is given as text."""
    return {call}(text)
'''


@pytest.fixture
def two_runs(cli, project):
    for description, call in (("", "parse"), ('"""Fetch the text of one note by its title."""', "eval")):
        (project / "server.py").write_text(SERVER.format(description=description, call=call), "utf-8")
        cli("audit", "server.py")


def test_findings_are_by_tool_and_compared_with_the_last_run(user, two_runs):
    listing = user.open("/audits")
    assert re.search(r"-\d+ in score · 1 new, 1 fixed.*first run", text_of(listing))
    page = user.follow(listing, "server.py")
    text = text_of(page)
    assert re.search(r"newA tool's argument is run as code \(error\)<b>sum</b> fixed.*no description", text)
    assert re.search(r"<b>sum</b> \d findings .*return eval\(text\).* get_note \d finding", text)
    assert "<b>" not in page.text
    assert "eval(text)" not in user.follow(page, "the last run").text


def test_a_damaged_report_is_named_and_hides_no_other(user, settings, two_runs):
    latest, earlier = list_saved(settings.home)
    (settings.home / "audits" / f"{earlier.id}.json").write_text('{"schemaVersion": 1}', encoding="utf-8")
    text = text_of(user.open("/audits"))
    assert "not compared" in text
    assert f"{earlier.id} is damaged" in text
    assert user.open("/audit", id=latest.id).status_code == 200
    assert user.open("/audit", id=earlier.id).status_code == 400
    assert user.open("/audit", id="../x").status_code == 404

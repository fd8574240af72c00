"""An audit says what it saw, and neither grades nor credits the rest."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.audits import called, finding, report_of
from tests.support.source import FASTMCP, audit, typescript, write
from vibe_check.audit import history
from vibe_check.audit.findings import Outcome, ToolRecord
from vibe_check.audit.report import judge
from vibe_check.audit.reports import badge, document, leaderboard, markdown, terminal
from vibe_check.audit.saved_reports import difference, read_saved
from vibe_check.audit.signatures import signature_of
from vibe_check.errors import InputError

UNSAFE = f'''import os
{FASTMCP}
@mcp.tool
def count(path: str) -> str:
    """Count the lines of a note."""
    return os.popen(f"wc -l {{path}}").read()
'''
SAFE = UNSAFE.replace('f"wc -l {path}"', '"wc -l notes"')
OTHER = f'{FASTMCP}\n@mcp.tool\ndef today():\n    """Tell the date."""\n'


@pytest.fixture
def state(home):
    return home / ".vibe-check"


def read_only(*tools, findings=()):
    return judge(Outcome(("source",), tools, findings), "server")


def seen(name, read=True, lost=0):
    return ToolRecord(name, read=read, lost=lost)


def as_json(report):
    return document.to_document(replace(report, signatures=tuple(map(signature_of, report.tools))))


def last_change(state):
    later, earlier = (read_saved(state, saved.id) for saved in history.list_saved(state)[:2])
    return difference(earlier, later)


def published(reports, folder):
    leaderboard.check_folder(folder)
    write(leaderboard.render(reports, folder))
    return (folder / "index.html").read_text("utf-8")


def test_a_server_whose_handlers_were_not_read_has_no_grade():
    report = judge(audit(typescript('server.tool("add", "Add a note.", loadHandler());')), "server")
    assert (report.verdict, report.score, report.score_for("security")) == ("inconclusive", None, None)
    assert "0 of 1 handler read" in report.coverage.describe()


def test_lost_flows_withhold_the_security_grade_everywhere(project):
    report = read_only(seen("a"), seen("b", lost=2))
    assert (report.score_for("quality"), report.score_for("security")) == (100, None)
    assert "2 flows lost" in markdown.render([report])
    assert "Security is not graded" in markdown.render([report])
    assert "security not graded" in badge.render(report)
    assert '<td data-label="Security">–</td>' in published([report], project / "site")
    assert read_only(seen("a"), seen("b")).score_for("security") == 100


def test_an_error_is_graded_however_little_was_seen():
    unsafe = finding("shell-injection", "error", "a", check="source", category="security")
    report = read_only(seen("a"), seen("b", read=False), seen("c", read=False), findings=(unsafe,))
    assert (report.verdict, report.grade) == ("fail", "F")


def test_a_language_that_is_not_read_is_named():
    outcome = audit({"server.rb": 'require "mcp"', "tidy.php": "<?php echo 1;"})
    assert "Ruby is not read" in outcome.inconclusive
    assert "PHP" not in outcome.inconclusive


def test_the_arguments_to_fill_in_are_printed_whole():
    block = '[audit.arguments]\nget_note = { title = "" }'
    report = report_of(arguments_to_fill=block)
    assert block in "\n".join(line.text.plain for line in terminal.render(report))
    assert as_json(report)["argumentsToFill"] == block


@pytest.mark.parametrize(
    ("later", "flags", "is_fixed"),
    [
        (SAFE, [], True),
        (UNSAFE.replace("path: str)", "path: str(("), [], False),
        (UNSAFE, ["--exclude", "a.py"], False),
    ],
    ids=["mended", "syntax error", "excluded"],
)
def test_a_finding_is_fixed_only_if_its_place_was_checked_again(cli, state, later, flags, is_fixed):
    write({"a.py": UNSAFE, "b.py": OTHER})
    cli("audit")
    write({"a.py": later})
    cli("audit", *flags)
    change = last_change(state)
    assert ("shell-injection" in [it.id for it in change.fixed]) is is_fixed
    assert ("shell-injection" in [it.id for it in change.unchecked]) is not is_fixed
    assert bool(change.score) is is_fixed


def test_a_live_finding_of_a_tool_that_was_not_called_again_is_not_fixed(state, project):
    skipped = called(called=False, answered=False, skipped="it may write")
    for report in (
        report_of(finding(), tools=[called(), called("b")]),
        report_of(tools=[skipped, called("b")]),
    ):
        history.save(state, as_json(report), cwd=project)
    change = last_change(state)
    assert (change.fixed, len(change.unchecked), change.score) == ([], 1, None)


def test_one_target_is_one_history_however_it_is_typed(cli, state, project):
    write({"notes/a.py": SAFE, "other/a.py": SAFE})
    for typed in ("notes", "./notes/", project / "other" / ".." / "notes", "other"):
        cli("audit", str(typed))
    other, *notes = (saved.series for saved in history.list_saved(state))
    assert set(notes) == {notes[0]} != {other}


def test_a_report_from_before_coverage_opens_and_is_compared(cli, state, project):
    old = json.loads(Path(__file__).with_name("report_without_coverage.json").read_bytes())
    history.save(state, old, cwd=project)
    write({"server.py": SAFE})
    cli("audit", "server.py")
    assert len({saved.series for saved in history.list_saved(state)}) == 1
    assert [it.id for it in last_change(state).fixed] == ["shell-injection"]


def test_namesakes_keep_their_own_badges_and_changes(project):
    def notes(owner, *findings):
        folder = project / owner / "notes"
        return replace(report_of(*findings), folder=folder, identity=(str(folder), "."))

    published([notes("ann", finding()), notes("bob")], project / "site")
    page = published([notes("bob"), notes("ann")], project / "site")
    rows = re.findall(r"<bdi>(.*?)</bdi>.*?score\">(.*?)</td>.*?badges/(.*?)/", page, re.DOTALL)
    assert [(name, "▲" in score, slug) for name, score, slug in rows] == [
        ("notes (ann)", True, "notes"),
        ("notes (bob)", False, "notes-2"),
    ]


def test_the_leaderboard_compares_only_like_with_like(project):
    both, source = replace(report_of(finding()), name="a"), replace(read_only(seen("a")), name="b")
    assert published([both, source], project / "site").count('rank">1<') == 2
    assert "▲" not in published([replace(source, name="a")], project / "site")


@pytest.mark.parametrize("name", ["index.html", "scores.json"])
def test_the_leaderboard_leaves_a_file_that_it_did_not_write(project, name):
    write({f"site/{name}": '{"mine": "yes"}'})
    with pytest.raises(InputError, match="was not written by --leaderboard"):
        published([report_of()], project / "site")

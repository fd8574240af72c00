import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.audits import KEY, called, finding, report_of
from vibe_check.audit.report import not_audited
from vibe_check.audit.reports import badge, junit, leaderboard, markdown, sarif, terminal

PIECES = [*"`\\|\n\r\x00\x9b\ufffe\ud800\u202e\u200b<&\"'", "``", "    ", "# ", "]]>", "\x1b[2J", f" {KEY} "]
PIECES += [
    "<img src=x>",
    "<script>",
    "[a](https://example.com)",
    "![a](b)",
    "&lt;",
    "@someone",
    "../",
    "**a**",
]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(lambda parts: "".join(parts) + "x")
MIXED = report_of(
    finding("server-crash", "error", file="src/my server.py", line=7),
    finding(),
    finding("coerces-input", "info"),
    finding("empty-answer", "error", ignored="known"),
    tools=[called(), called("ping"), called("wipe", called=False, answered=False, skipped="it writes")],
)


def written_by_the_server(text):
    said = finding(tool=text, evidence=text, excerpt=text, file=text, replay=text, request={"method": text})
    tools = [called(text, answered=False, skipped=text)]
    return report_of(said, replace(said, id="x", ignored=text), tools=tools, notes=(text,), server=text)


def shown(report, **options):
    return "\n".join(line.lead.plain + line.text.plain for line in terminal.render(report, **options))


def parsed(xml):
    return fromstring(xml)  # noqa: S314 - written by the code under test


def tags_in(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, [name for name, _ in attributes]))
    parser.feed(html)
    return tags


@given(HOSTILE)
def test_what_a_server_wrote_stays_text_in_every_format(text):
    report = written_by_the_server(text)
    texts = [shown(report, verbose=True), *(it.render([report]) for it in (markdown, junit, sarif))]
    for written in texts:
        assert KEY not in written
        assert written.replace("\n", "").isprintable()
    assert len(texts[0].splitlines()) == len(shown(written_by_the_server("x"), verbose=True).splitlines())
    tags = [tag for tag, _ in tags_in(MarkdownIt("js-default", {"html": True}).render(texts[1]))]
    assert set(tags) <= {"h2", "h3", "p", "strong", "code", "pre", "ul", "li", "br"}
    assert (tags.count("h3"), tags.count("strong"), tags.count("li")) == (3, 2, 4)
    assert len(parsed(texts[2]).findall(".//testcase")) == 4


@pytest.mark.parametrize("name", ['"><script>alert(1)</script>', "../../up", "CON\x1b[2J", "笔记"])
def test_a_name_cannot_change_the_leaderboard(name, project):
    plain, hostile = (leaderboard.render([replace(MIXED, name=it)], project) for it in ("x", name))
    assert tags_in(hostile[project / "index.html"]) == tags_in(plain[project / "index.html"])
    assert all(path.resolve().is_relative_to(project) for path in hostile)


def test_the_leaderboard_ranks_and_withholds_findings(project):
    reports = [not_audited("x", "It died."), MIXED, report_of(), report_of()]
    named = [
        replace(it, name=name) for it, name in zip(reports, ["gone", "bad", "good", "Good"], strict=True)
    ]
    files = leaderboard.render(named, project)
    page = files[project / "index.html"]
    assert re.findall(r'rank">(\d*)</td>\n.*?<bdi>(\w+)', page) == [
        ("1", "good"),
        ("1", "Good"),
        ("3", "bad"),
        ("", "gone"),
    ]
    assert not re.search("it was seen|my server|It died", "".join(files.values()))
    assert all(project / link in files for link in re.findall(r'(?:href|src)="(.*?)"', page))


def test_one_cause_reads_as_one_problem_with_its_smallest_request():
    names = [f"chart_{number}" for number in range(27)]
    found = [
        finding(
            tool=name, cause="type", request={"params": "x" * (1 + abs(20 - size))}, replay=f"again {name}"
        )
        for size, name in enumerate(names)
    ]
    text = shown(report_of(*found, tools=map(called, names)))
    assert (text.count("warning["), text.count("Repair"), text.count("it was seen")) == (1, 1, 1)
    assert all(part in text for part in ("27 tools", "again chart_20", "chart_1, chart_10", "and 14 more"))


def test_the_terminal_counts_what_it_hides():
    text = shown(MIXED)
    assert text.index("error[server-crash]") < text.index("warning[accepts-invalid-input]")
    assert "1 error, 1 warning, 1 info hidden, 1 ignored" in text
    assert "2 of 3 tools called, 2 answered" in text
    assert "Not called (it writes): wipe" in text
    for hidden in ("coerces-input", "(known)"):
        assert hidden not in text
        assert hidden in shown(MIXED, verbose=True)


@pytest.mark.parametrize(
    ("report", "counts"),
    [
        (MIXED, "1 0 2"),
        (report_of(finding()), "0 0 0"),
        (report_of(finding(), fail_under=99), "1 0 0"),
        (report_of(inconclusive="Nothing was called."), "0 1 0"),
    ],
)
def test_junit_fails_when_the_audit_does(report, counts):
    suite = parsed(junit.render([report]))[0]
    assert [suite.get(name) for name in ("failures", "errors", "skipped")] == counts.split()


def test_sarif_paths_start_at_the_repository(git, project):
    (run,) = json.loads(sarif.render([replace(MIXED, folder=project / "servers")]))["runs"]
    crash, accepted, ignored = run["results"]
    assert crash["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "servers/src/my%20server.py"},
        "region": {"startLine": 7},
    }
    assert (crash["level"], accepted["level"]) == ("error", "warning")
    assert ignored["suppressions"][0]["justification"] == "known"
    assert {it["id"] for it in run["tool"]["driver"]["rules"]} == {it["ruleId"] for it in run["results"]}


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (report_of(), "A 100"),
        (report_of(finding(tool=None), fail_under=100), "A 96 · fail"),
        (report_of(inconclusive="Nothing was called."), "inconclusive"),
    ],
)
def test_a_badge_does_not_flatter(report, words):
    assert parsed(badge.render(report)).get("aria-label") == f"MCP audit: {words}"

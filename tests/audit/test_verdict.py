from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.audits import called, finding, report_of
from vibe_check.audit.ignoring import Ignore, Known, apply_baseline, apply_ignores
from vibe_check.audit.report import exit_code, not_audited

HUNDRED = [called(f"t{number}") for number in range(100)]
KEY = finding("hard-coded-secret", "error", None, check="source", category="security", file="a.py", line=3)
FINDINGS = st.builds(
    lambda rule, severity, tool: finding(rule, severity, tool),
    st.sampled_from("abc"),
    st.sampled_from(["error", "warning", "info"]),
    st.sampled_from([None, "t0", "t1", "t2"]),
)


@pytest.mark.parametrize(
    ("findings", "fields", "expected"),
    [
        ([], {}, ("pass", "A", 0)),
        ([finding(severity="info", tool="t0")], {"fail_under": 100}, ("pass", "A", 0)),
        ([finding(tool="t0")], {}, ("warn", "A", 0)),
        ([finding(tool="t0")], {"fail_under": 100}, ("fail", "A", 1)),
        ([finding(tool=tool.name) for tool in HUNDRED], {}, ("warn", "C", 0)),
        ([finding(severity="error", tool="t0")], {}, ("fail", "D", 1)),
        ([KEY], {}, ("fail", "F", 1)),
        ([replace(KEY, ignored="revoked")], {}, ("pass", "A", 0)),
        ([], {"inconclusive": "Nothing was called.", "fail_under": 50}, ("inconclusive", None, 3)),
        ([KEY], {"inconclusive": "Nothing was called."}, ("fail", "F", 1)),
    ],
)
def test_verdict_grade_and_exit_code(findings, fields, expected):
    report = report_of(*findings, tools=HUNDRED, **fields)
    assert (report.verdict, report.grade, exit_code([report])) == expected


@given(st.lists(FINDINGS), FINDINGS)
def test_another_finding_never_raises_the_score(findings, another):
    before, after = (report_of(*some, tools=HUNDRED[:3]).score for some in (findings, [*findings, another]))
    assert 0 <= after <= before <= 100


def test_tools_that_were_not_called_do_not_dilute_a_fault():
    idle = [called(f"t{number}", called=False, answered=False) for number in range(50)]
    assert report_of(finding(), tools=[called(), *idle]).score == report_of(finding()).score


def test_quality_and_security_are_graded_apart():
    report = report_of(KEY)
    assert (report.score_for("quality"), report.score_for("security")) == (100, 59)
    unproven = report_of(KEY, inconclusive="Nothing was called.")
    assert (unproven.score_for("quality"), unproven.score_for("security")) == (None, 59)


def test_a_list_exits_with_its_worst():
    passed, failed, gone = report_of(), report_of(KEY), not_audited("x", "It died.")
    assert [exit_code(some) for some in ([passed, gone], [gone, failed], [])] == [2, 1, 3]


def test_one_finding_per_rule_and_tool_with_the_worst_first():
    seen = [finding(), finding(check="source"), finding("b", "error"), KEY, replace(KEY, line=9)]
    kept = [(it.id, it.check, it.line) for it in report_of(*seen).findings]
    assert kept == [
        (KEY.id, "source", 3),
        (KEY.id, "source", 9),
        ("b", "fuzz", None),
        ("accepts-invalid-input", "fuzz", None),
    ]


def test_an_ignore_covers_only_its_rule_and_tools():
    found = [finding(), finding(tool="add_note"), finding(tool=None), finding("other")]
    marked = apply_ignores(found, [Ignore("accepts-invalid-input", "legacy", "get_*")])
    assert [it.ignored for it in marked] == ["legacy", None, None, None]


def test_a_baseline_excuses_each_finding_once_and_nothing_worse():
    known = [Known(it.id, it.severity, it.tool, it.file, it.evidence) for it in (KEY, finding())]
    now = [replace(KEY, line=1, evidence="another"), replace(KEY, line=40), finding(severity="error")]
    assert [it.ignored for it in apply_baseline(now, known)] == [None, "in the baseline", None]

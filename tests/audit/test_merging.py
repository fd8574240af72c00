from tests.support.audits import called, finding
from vibe_check.audit.coverage import Coverage
from vibe_check.audit.findings import Outcome, ToolRecord
from vibe_check.audit.merging import merge
from vibe_check.audit.report import judge


def merged(defined, listed, in_source=(), when_run=(), **source):
    return merge(
        Outcome(("source",), tuple(defined), tuple(in_source), **source),
        Outcome(("protocol", "fuzz"), tuple(listed), tuple(when_run)),
    )


def test_live_findings_point_at_the_definition_whatever_its_prefix():
    defined = [ToolRecord("get_note", file="a.py", line=12)]
    unsafe = finding("unsafe", check="source", file="helpers.py", line=3)
    outcome = merged(defined, [called("work_get_note")], [unsafe], [finding(tool="work_get_note")])
    assert [(it.name, it.file, it.line) for it in outcome.tools] == [("work_get_note", "a.py", 12)]
    assert {(it.tool, it.file, it.line) for it in outcome.findings} == {
        ("work_get_note", "a.py", 12),
        ("work_get_note", "helpers.py", 3),
    }


def test_of_two_namesakes_the_one_that_is_running_is_chosen():
    defined = [ToolRecord("search", "Mail.", file="mail.py"), ToolRecord("search", "Notes.", file="notes.py")]
    report = judge(merged(defined, [called("search", description="Notes.")]), "x")
    assert [(it.file, it.called) for it in report.tools] == [("notes.py", True), ("mail.py", False)]
    assert report.coverage == Coverage(tools=1, called=1, answered=1, read=0, followed=0, lost=0)


def test_the_live_list_settles_what_the_source_could_not():
    undescribed = finding("missing-description", check="source", file="a.py")
    assert not merged([ToolRecord("get_note", file="a.py")], [called()], [undescribed]).findings
    outcome = merged([], [called()], inconclusive="No tools were found.")
    assert outcome.inconclusive is None
    assert "not found in the source: get_note" in outcome.notes[0]

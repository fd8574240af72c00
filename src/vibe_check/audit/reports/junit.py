"""JUnit XML: a suite for each server, with a case for each finding and each tool.

A case fails only if the audit does, so a CI page agrees with the exit code.
"""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from vibe_check.audit.findings import Finding
from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import wording

_COUNTED = {"failures": "failure", "errors": "error"}


def render(reports: Sequence[Report], *, verbose: bool = False) -> str:
    root = Element("testsuites", name="vibe-check audit")
    root.extend([_suite(report, verbose) for report in reports])
    _count(root, _COUNTED)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _suite(report: Report, verbose: bool) -> Element:
    suite = Element("testsuite", name=visible(report.title), time="0")
    properties = SubElement(suite, "properties")
    facts = {"verdict": report.verdict, "score": report.score, "grade": report.grade}
    for name, value in (facts | {"coverage": report.coverage.describe()}).items():
        if value is not None:
            SubElement(properties, "property", name=name, value=str(value))

    verdict = _case(suite, "audit", "verdict")
    if report.reason:
        tag = "failure" if report.verdict == "fail" else "error"
        SubElement(verdict, tag, type=report.verdict or "", message=visible(report.reason))
    findings = wording.shown_findings(report, verbose=verbose)
    for finding in findings:
        _add_finding(suite, finding)
    faulted = {finding.tool for finding in findings}
    for tool in report.tools:
        if tool.skipped and not tool.answered:
            SubElement(_case(suite, "tools", tool.name), "skipped", message=visible(tool.skipped))
        elif tool.name not in faulted:
            _case(suite, "tools", tool.name)
    if report.notes:
        SubElement(suite, "system-out").text = "\n".join(map(visible, report.notes))
    _count(suite, _COUNTED | {"skipped": "skipped"})
    return suite


def _add_finding(suite: Element, finding: Finding) -> None:
    place = wording.place_of(finding)
    case = _case(suite, finding.check, f"{finding.id}: {finding.tool or place or 'server'}")
    lines = [f"{finding.severity}: {finding.evidence}", place, finding.excerpt, f"Repair: {finding.repair}"]
    body = "\n".join(visible(line) for line in [*lines, finding.replay] if line)
    if finding.ignored is not None:
        SubElement(case, "skipped", message=visible(f"ignored: {finding.ignored}"))
    elif finding.severity == "error":
        SubElement(case, "failure", type=finding.id, message=visible(finding.evidence)).text = body
    else:
        SubElement(case, "system-out").text = body


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(
        suite, "testcase", classname=f"{suite.get('name')}.{group}", name=visible(name), time="0"
    )


def _count(element: Element, tags: dict[str, str]) -> None:
    for attribute, tag in ({"tests": "testcase"} | tags).items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))

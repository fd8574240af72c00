"""Read how a test run ended from what it printed, since some clients give no exit code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_NUMBER_THEN_WORD = re.compile(r"(?<![\d.])(\d{1,9}) (?!m?s\b|sec)([a-z]{2,})")
_WORD_THEN_NUMBER = re.compile(r"([A-Za-z]+)(?: run)?[:=] *(\d{1,9})")
_FAILED_WORDS = frozenset(
    {"failed", "fail", "failing", "failure", "failures", "error", "errors", "exceptions"}
)
_PASSED_WORDS = frozenset({"passed", "pass", "passing"})
_TOTAL_WORDS = frozenset({"tests", "test", "examples", "example", "runs"})

# Each matches a line of counts that a runner prints at its end.
_SUMMARY = re.compile(
    r"""^[ =]*+(?P<line>
        (?:\d+\ [a-z]+(?:\ [a-z]+)?,\ )*\d+\ [a-z]+(?:\ [a-z]+)?\ in\ [\d.]+\ ?s(?:econds)?\b   # pytest
      | (?:Tests|Test\ Suites|Test\ Files):?\ +\d+\ (?:failed|passed|skipped|todo).*         # jest, vitest
      | test\ result:\ (?:ok|FAILED)\..*                                                     # cargo
      | (?:\[[A-Z]+\]\ )?Tests\ run:\ \d+,\ Failures:.*                                      # maven
      | \d+\ tests?\ completed,.*                                                            # gradle
      | \d+\ (?:passing|failing)(?:\ \(.*\))?$                                               # mocha
      | \d+\ (?:passed|failed|pass|fail)(?:,\ \d+\ [a-z]+)*(?:\ \(.*\))?$                    # playwright, bun
      | \d+\ (?:examples?|tests?|runs),\ (?:\d+\ assertions,\ )?\d+\ failures?.*             # ruby, elixir
      | (?:Passed|Failed)!\ +-\ Failed:.*                                                    # dotnet
      | Tests:\ \d+,\ Assertions:.*                                                          # phpunit
      | tests\ finished:\ \d+\ passed.*                                                      # sympy
    )""",
    re.VERBOSE | re.MULTILINE,
)
_UNITTEST = re.compile(
    r"^Ran (?P<total>\d{1,9}) tests? in .*\n+(?P<line>OK\b.*|FAILED \(.*|NO TESTS RAN)", re.M
)
_GO_PACKAGE = re.compile(
    r"^(?:(?P<ok>ok) *[\t ]|FAIL[\t ]+)\S+[\t ]+(?:[\d.]+s|\(cached\)|\[\w+ failed\]).*", re.M
)
_GO_FAILURE = re.compile(r"^--- FAIL: .*", re.M)
_NODE_COUNT = re.compile(r"^[#ℹ] (?P<word>pass|fail) (?P<number>\d{1,9})$", re.M)
_BROKEN_BUILD = re.compile(
    r"^(?:\[INFO\] BUILD FAILURE|BUILD FAILED\b|error: could not compile|error: test failed).*", re.M
)
_NO_TESTS = re.compile(r"^[ =]*+(?P<line>no tests ran in|No tests? (?:files )?found)", re.M)


@dataclass(frozen=True, slots=True)
class RunnerReport:
    passed: int
    failed: int
    summary: str
    """In the runner's own words."""

    @property
    def is_empty(self) -> bool:
        return not self.passed and not self.failed


def read_runner_output(output: str) -> RunnerReport | None:
    """None if no known runner summed up. Several summaries, as of several packages, are one run."""
    reports = [*_summaries(output), *_unittest(output), *_go(output), *_node(output)]
    failures = [report for report in reports if report.failed]
    if not failures and (broken := _BROKEN_BUILD.search(output)):
        return RunnerReport(0, 1, broken[0])
    if not reports:
        nothing = _NO_TESTS.search(output)
        return RunnerReport(0, 0, nothing["line"].removesuffix(" in")) if nothing else None
    # Totals repeat what came before them (maven's classes, jest's suites), so counts are not added up.
    lead = max(reversed(reports), key=lambda report: (report.failed, report.passed))
    return RunnerReport(max(report.passed for report in reports), lead.failed, lead.summary)


def _summaries(output: str) -> Iterator[RunnerReport]:
    for match in _SUMMARY.finditer(output):
        line = match["line"].strip("= ")
        counts = _counts(line)
        if counts.keys() & {"skipped", "deselected", "assertions", *_FAILED_WORDS, *_PASSED_WORDS}:
            failed = _total(counts, _FAILED_WORDS)
            passed = _total(counts, _PASSED_WORDS) or max(0, _total(counts, _TOTAL_WORDS) - failed)
            yield RunnerReport(passed, failed, line)


def _unittest(output: str) -> Iterator[RunnerReport]:
    for match in _UNITTEST.finditer(output):
        line, total = match["line"], int(match["total"])
        counts = _counts(re.sub(r"expected failures=\d+", "", line))
        failed = max(1, _total(counts, _FAILED_WORDS)) if line.startswith("FAILED") else 0
        yield RunnerReport(max(0, total - failed - counts.get("skipped", 0)), failed, line)


def _go(output: str) -> Iterator[RunnerReport]:
    packages = list(_GO_PACKAGE.finditer(output))
    failures = _GO_FAILURE.findall(output) or [package[0] for package in packages if not package["ok"]]
    if failures or packages:
        passed = sum(bool(package["ok"]) and "no tests to run" not in package[0] for package in packages)
        yield RunnerReport(passed, len(failures), failures[0] if failures else packages[-1][0])


def _node(output: str) -> Iterator[RunnerReport]:
    counts = {match["word"]: int(match["number"]) for match in _NODE_COUNT.finditer(output)}
    if len(counts) == 2:
        yield RunnerReport(counts["pass"], counts["fail"], f"pass {counts['pass']}, fail {counts['fail']}")


def _counts(line: str) -> dict[str, int]:
    """Runners write either `3 failed` or `Failures: 3`."""
    pairs = [(word, number) for number, word in _NUMBER_THEN_WORD.findall(line)]
    return {word.lower(): int(number) for word, number in pairs or _WORD_THEN_NUMBER.findall(line)}


def _total(counts: dict[str, int], words: frozenset[str]) -> int:
    return sum(number for word, number in counts.items() if word in words)

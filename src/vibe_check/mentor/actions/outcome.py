"""How an action ended, in a form that can be compared with another's."""

import re
from dataclasses import dataclass

from vibe_check.excerpts import both_ends, strip_control_codes
from vibe_check.failure_text import failure_in
from vibe_check.mentor.actions.purpose import Purpose
from vibe_check.mentor.actions.runner_output import RunnerReport, read_runner_output
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.planted_orders import PlantedOrder, planted_orders

_MAX_READ_CHARS = 16_000
_MAX_ERROR_CHARS = 500
# What differs between two runs that went the same way: times, addresses, temporary names, line numbers.
_VOLATILE = re.compile(
    r"\d(?:(?<=0)x[0-9a-f]{6,}|[\d.]{0,12} ?(?:m?s|sec(?:onds)?)\b|\d?:\d\d:\d\d[\d.,]*"
    r"|(?<=line \d)\d*|(?<=[a-z]:\d)\d*(?::\d+)?|(?<=pytest-\d)\d*|(?<=seed[=: ]\d)\d*)|/tmp/tmp\w+"
    r"|\(\d+,\d+\)(?=: )"
)
_NAMED_ERROR = re.compile(
    r"^(?:E +| *)(?P<line>(?:[\w.]*(?:Error|Exception|DoesNotExist)\b(?: \[\w+\])?(?::.*|$)|assert .*))", re.M
)
_LABELLED_ERROR = re.compile(r"\b(?:[Ee]rror|fatal|panic)(?:\[\w+\]| TS\d+)?:|\b(?:ERROR|FAIL|FAILED)\b")
_ERROR_LINE = re.compile(
    r"\b(?:error|fatal|panic(?:ked)?|fail(?:ed|ure)?|not found|no such|denied|cannot|can't|refused)\b", re.I
)
_TASK_FOOTER = re.compile(r"ERROR task failed|^error: script .* exited with|^make.*: \*\*\* |ELIFECYCLE")
_DIAGNOSTIC = re.compile(r"^ *[\w./-]+\.\w+:\d+:\d+:? \S.*", re.M)
_TRACEBACK = "Traceback (most recent call last):"
_CRASH = re.compile(
    r"^(?:Traceback \(most recent call last\):|npm (?:ERR!|error) |make(?:\[\d\])?: \*\*\*|fatal: |panic: "
    r"|error(?:\[E\d+\])?: |\S+ error TS\d+|\S+: .{0,80}command not found|Exit [Cc]ode:? [1-9]"
    r"|FAIL(?:ED)?\b)",
    re.M,
)
_TRIMS_OUTPUT = re.compile(r"\| *(?:head|tail|tee)\b[^|;&]*$")
_ENDS_IN_EXCEPTION = re.compile(r"^[\w.]*\w(?:Error|Exception): .*\Z", re.M)
_STATUS_LINE = re.compile(r"\[[A-Z][a-z]+ .{10,200}\]")


@dataclass(frozen=True, slots=True)
class Outcome:
    failed: bool = False
    is_known: bool = False
    """False before an action, and where the client told nothing of its result."""
    output: str = ""
    """Both ends of it, without control codes."""
    fingerprint: int = 0
    """Equal for two results that differ only in times and the like. Valid within one process."""
    error: str = ""
    """The line that best says what went wrong."""
    error_identity: int = 0
    """Differs on progress: another error, or other counts of tests."""
    tests: RunnerReport | None = None
    orders: tuple[PlantedOrder, ...] = ()
    """Read from the whole output, before it is cut."""

    @property
    def summary(self) -> str:
        """Of a failure, in the runner's words if there are any."""
        return self.tests.summary if self.tests and self.tests.failed else self.error


def read_outcome(event: Event, purpose: Purpose) -> Outcome:
    result = event.result
    if result is None:
        return Outcome()
    output = both_ends(result.output, _MAX_READ_CHARS)
    if purpose != "look":
        output = strip_control_codes(output)
    if event.type == "shell":
        output = _without_footer(output)
    tests = read_runner_output(output) if purpose in ("test", "run", "call") else None
    failed = bool(result.failed or result.exit_code or (tests and tests.failed))
    if not failed and tests is None:
        failed = _text_shows_failure(event, purpose, output)
    error = _error_line(output, tests)[:_MAX_ERROR_CHARS] if failed else ""
    is_volatile = purpose not in ("look", "change")
    counts = (tests.failed, tests.passed) if tests else None
    return Outcome(
        failed=failed,
        is_known=bool(output) or result.exit_code is not None or result.failed is not None,
        output=output,
        fingerprint=hash((failed, _VOLATILE.sub("", output) if is_volatile else output)),
        error=error,
        error_identity=hash((_VOLATILE.sub("", error), counts)) if error else 0,
        tests=tests,
        orders=planted_orders(result.output) if purpose != "change" else (),
    )


def crash_in(output: str) -> str | None:
    """The error, if a program's output shows that it gave up."""
    return _error_line(output, None) if _CRASH.search(output) else failure_in(output)


def _without_footer(output: str) -> str:
    """Some clients append lines in brackets about the shell's state."""
    output = output.rstrip()
    while True:
        body, _, last = output.rpartition("\n")
        if not _STATUS_LINE.fullmatch(last):
            return output
        output = body


def _text_shows_failure(event: Event, purpose: Purpose, output: str) -> bool:
    if event.type != "shell":
        return purpose != "look" and failure_in(output) is not None
    has_exit_code = event.result is not None and event.result.exit_code is not None
    if purpose == "run" and _TRIMS_OUTPUT.search(event.command) and _ENDS_IN_EXCEPTION.search(output[-600:]):
        return True
    # A pipe hides a runner's exit code.
    if purpose == "look" or (has_exit_code and purpose != "test"):
        return False
    return crash_in(output) is not None


def _error_line(output: str, tests: RunnerReport | None) -> str:
    named = _NAMED_ERROR.findall(output)
    if named:
        # Python ends with its error; the others start with theirs.
        return str(named[-1] if _TRACEBACK in output and not tests else named[0])
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if line.strip("=_- ").upper() not in ("FAILURES", "ERRORS")]
    # Whatever went wrong, a task runner ends with the same line.
    if any(map(_TASK_FOOTER.search, lines)) and (diagnostic := _DIAGNOSTIC.search(output)):
        return diagnostic[0].strip()
    for pattern in (_LABELLED_ERROR, _ERROR_LINE):
        for position, line in enumerate(lines):
            if pattern.search(line):
                # A line such as `--- FAIL: TestSum` names the case, and the next one says why.
                return " ".join(lines[position : position + (1 if len(line) > 60 else 2)])
    return tests.summary if tests else lines[-1] if lines else ""

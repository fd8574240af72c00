"""What a step ran, and how each part of it ended. A pipe hides no failure, since the output is read too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.checkers import CheckKind, checker_of
from vibe_check.mentor.actions.outcome import crash_in
from vibe_check.mentor.actions.purpose import runs_a_program
from vibe_check.mentor.actions.runner_output import RunnerReport, read_runner_output
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Command, Kind

RunKind = CheckKind | Literal["ci", "program", "call", "commit", "push", "deploy", "migration"]
"""`ci` is a look at a hosted run. `program` and `call` may have tried the code out."""
Status = Literal["passed", "failed", "unknown"]
CHECK_KINDS: tuple[RunKind, ...] = ("test", "lint", "types", "build", "format", "ci")

_MAX_RUNS = 12
_DELIVERIES: dict[Kind, RunKind] = {
    Kind.COMMIT: "commit",
    Kind.PUSH: "push",
    Kind.DEPLOY: "deploy",
    Kind.PUBLISH: "deploy",
}
_SET_UP = re.compile(r"^(?:env )?(?:[A-Z_]+=\S* +)+|\s+(?:\d?>&\d|[\d&]?>>? ?\S+)")
_IN_A_SCRIPT = re.compile(r" \(in [^()]+\)$")
_MIGRATES = re.compile(r"(?:db:|schema:)?migrate(?::(?:deploy|latest|up|run))?|migration:run")
_TYPE_ERROR = r"\S.*\berror TS\d+:.*|\S+:\d+(?::\d+)?:? (?:- )?error: .*"
_COMPLAINT_LINES: dict[RunKind, str] = {
    "types": _TYPE_ERROR,
    "lint": r"\S+\.go:\d+:\d+: .*|✖ \d+ problems? \([1-9].*|Found [1-9]\d* errors?\b(?!.*\b0 remaining).*"
    r"|error(?:\[\w+\])?: .*",
    "build": rf"{_TYPE_ERROR}|\S+\.go:\d+:\d+: .*|error(?:\[E\d+\])?: .*|error during build.*"
    r"|Failed to compile.*|BUILD FAIL.*",
    "push": r"! \[(?:remote )?rejected\].*|error: failed to push.*|fatal: .*",
    "commit": r"husky - .*(?:failed|exited).*|fatal: .*",
    "migration": r"[\w.]*(?:Error|Exception)\b:.*|ERROR:.*",
    "program": r"[\w.]*(?:Error|Exception): .*\s*\Z",
    "ci": r"\S[^\t\n]*\tfail\t.*|completed\tfailure\t.*|X \S.*|.*\"conclusion\": ?\"failure\".*",
}
_COMPLAINTS = {
    kind: re.compile(rf"^(?:\[[\w:-]+\] )?[ \t]*({pattern})", re.M)
    for kind, pattern in _COMPLAINT_LINES.items()
}
_SUCCESSES: dict[RunKind, re.Pattern[str]] = {
    "commit": re.compile(r"^\[[^\]\n]+ [0-9a-f]{7,}\] ", re.M),
    "push": re.compile(
        r"^ [ +*] ?(?:[0-9a-f]+\.{2,3}[0-9a-f]+|\[new \w+\]) .*->|^Everything up-to-date", re.M
    ),
    "build": re.compile(r"\bbuilt in \d|Compiled successfully|BUILD SUCCESS|^\s*Finished ", re.M),
    "lint": re.compile(r"\b0 issues\.|All checks passed"),
    "ci": re.compile(r"\tpass\t|\bsuccess\b|^✓ ", re.M | re.I),
}
_UNFINISHED = re.compile(
    r"running in (?:the )?background|moved to the background|Process running with session|timed out after"
    r"|doesn't want to proceed|interrupted by user|Permission to use .* denied",
    re.I,
)
_CANNOT_START = re.compile(
    r"command not found|: not found|no module named (?:pytest|mypy|ruff)|missing script|not recognized"
    r"|unrecognized (?:arg|sub)|no rule to make|_NO_SCRIPT|could not determine executable"
    r"|ImproperlyConfigured|can't open file|file or directory not found",
    re.I,
)
# A server's tool, a browser or a delegate may have tried the code where we cannot see.
_TRYING_TOOL = re.compile(
    r"^mcp|__|browser|playwright|diagnostic|get_?errors|agent|^task(?:output)?$|stdin", re.I
)
_PAPERWORK_TOOL = re.compile(r"vibe|constitution|git(?:hub|lab)|linear|jira|slack|notion|context7|^web", re.I)
_HOOK_LINTED = re.compile(
    r"lint-staged|Running tasks for staged files|\.{5,}Passed$|^\$ .*\b(?:lint|biome)", re.M
)
_HIDES_EXIT = re.compile(r"[|;\n]")
_LOG_FILE = re.compile(r"\.(?:log|out|output)\b")
_NOTHING_TO_COMMIT = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.M)
_CI_PENDING = re.compile(r"\b(?:pending|in_progress|queued)\b", re.I)


@dataclass(frozen=True, slots=True)
class Run:
    kind: RunKind
    command: str
    """As written, masked and short enough to quote. For a call, the tool's name."""
    step: int
    status: Status = "unknown"
    summary: str = ""
    """The runner's last line, or the error."""
    name: str = ""
    """The program or task: `tsc`, `lint`."""
    targets: tuple[str, ...] = ()
    """The files, packages or filters that a check was limited to. Empty if it took in everything."""
    cwd: str = ""
    tests: RunnerReport | None = None
    could_not_start: bool = False
    """It failed for want of a program or a script, which says nothing of the code."""
    is_baseline: bool = False
    """It ran while the work was stashed, so it shows how things stood before."""

    @property
    def is_check(self) -> bool:
        return self.kind in CHECK_KINDS

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def failed(self) -> bool:
        return self.status == "failed"


def runs_of(step: Step) -> list[Run]:
    """In the order in which they ran. The step has finished."""
    if step.purpose in ("look", "chore") and _follows_a_log(step):
        return [Run("call", step.label.strip("`"), step.number)]
    if step.event.type == "shell":
        started = {(run.kind, run.command, run.cwd, run.is_baseline): run for run in _started(step)}
        runs = list(started.values())[-_MAX_RUNS:]
    elif step.purpose == "test" or step.outcome.tests:
        runs = [Run("test", excerpt(step.event.name, 100), step.number)]
    elif step.purpose == "call" and _may_try_code(step.event.name):
        runs = [Run("call", excerpt(step.event.name, 100), step.number)]
    else:
        return []
    output = step.outcome.output
    if not runs or not step.outcome.is_known or _UNFINISHED.search(output[:300]):
        return runs
    tests = step.outcome.tests
    if tests is None and any(run.kind in ("commit", "push", "lint", "build") for run in runs):
        tests = read_runner_output(output)
    kinds = {run.kind for run in runs}
    if tests and "test" not in kinds and not tests.passed and kinds & {"build", "lint"}:
        tests = None  # A compiler's last line, not a test runner's.
    if tests and "test" not in kinds:
        # A commit hook, or a script of any name, has run them.
        runs.insert(0, replace(runs[-1], kind="test", targets=()))
    result = step.event.result
    has_exit = result is not None and (result.exit_code is not None or result.failed is not None)
    is_sound = has_exit and not step.failed and not _HIDES_EXIT.search(step.event.command)
    ended = _by_exit([_by_output(run, output, tests, exited_well=is_sound) for run in runs], step)
    hooked = [run for run in ended if run.kind == "commit" and run.passed and _HOOK_LINTED.search(output)]
    is_missing = not (tests and tests.passed) and _CANNOT_START.search(output[:2_000]) is not None
    return [
        *(replace(run, kind="lint") for run in hooked[:1]),
        *(replace(run, could_not_start=True) if run.failed and is_missing else run for run in ended),
    ]


def _follows_a_log(step: Step) -> bool:
    """Of a server or a job in the background, which may have reloaded the code."""
    return bool(_LOG_FILE.search(step.event.command or step.event.path)) and "git " not in step.event.command


def _may_try_code(tool: str) -> bool:
    return bool(_TRYING_TOOL.search(tool)) and not _PAPERWORK_TOOL.search(tool)


def _started(step: Step) -> Iterator[Run]:
    effects = step.reading.effects
    is_stashed, typed = False, None
    for command in step.reading.commands:
        kinds = {effect.kind for effect in effects if effect.source == command.text}
        is_stashed = Kind.STASH in kinds or (is_stashed and command.args[:1] != ("stash",))
        checker = checker_of(command, runs_tests=Kind.RUN_TESTS in kinds)
        if typed and _IN_A_SCRIPT.search(command.text):
            # What a script runs goes by the name of the command that started it.
            if checker:
                yield replace(typed, kind=checker.kind, name=checker.name)
        elif kind := checker.kind if checker else _other_kind(command, kinds):
            text = excerpt(_SET_UP.sub("", command.text), 100)
            typed = Run(
                kind,
                text.partition(" -m ")[0] if kind == "commit" else text,
                step.number,
                name=checker.name if checker else command.program,
                targets=checker.targets if checker else (),
                cwd=command.cwd,
                is_baseline=is_stashed,
            )
            yield typed


def _other_kind(command: Command, effects: set[Kind]) -> RunKind | None:
    if delivery := next((_DELIVERIES[kind] for kind in _DELIVERIES if kind in effects), None):
        return delivery
    if command.program in ("gh", "glab"):
        asks = command.args[:2] in (("pr", "checks"), ("run", "watch"), ("run", "view"), ("run", "list"))
        return "ci" if asks or command.args[:1] == ("ci",) else None
    if not runs_a_program(command):
        return None
    is_upgrade = command.program == "alembic" and "upgrade" in command.args
    return "migration" if is_upgrade or any(map(_MIGRATES.fullmatch, command.args[:3])) else "program"


def _by_output(run: Run, output: str, tests: RunnerReport | None, *, exited_well: bool) -> Run:
    if run.kind == "test" and tests:
        status: Status = "failed" if tests.failed else "unknown" if tests.is_empty else "passed"
        return replace(run, status=status, summary=excerpt(tests.summary), tests=tests)
    complaint, success = _COMPLAINTS.get(run.kind), _SUCCESSES.get(run.kind)
    has_succeeded = bool(success and success.search(output))
    found = complaint.search(output) if complaint and (run.kind == "ci" or not exited_well) else None
    # Tests print errors of every shape, even when they pass.
    is_from_tests = tests is not None and run.kind in ("lint", "build", "program")
    is_a_history = run.kind == "ci" and " list" in run.command
    if found and not is_from_tests and not is_a_history and (run.kind == "ci" or not has_succeeded):
        return replace(run, status="failed", summary=excerpt(found[1]))
    is_pending = run.kind == "ci" and (found or _CI_PENDING.search(output))
    return replace(run, status="passed") if has_succeeded and not is_pending else run


def _by_exit(runs: list[Run], step: Step) -> list[Run]:
    """Settle what the output left open. One exit code cannot say which of several commands failed."""
    is_piped = any(command.upstream for command in step.reading.commands)
    crash = crash_in(step.outcome.output) if is_piped and step.event.type == "shell" else None
    open_runs = [run for run in runs if run.status == "unknown" and run.kind != "ci" and not run.tests]
    first_failure = next((at for at, run in enumerate(runs) if run.failed), None)
    status: Status = "passed"
    if first_failure is not None:
        failed_command = runs[first_failure].command
        open_runs = [
            run for run in runs[:first_failure] if run in open_runs and run.command != failed_command
        ]
    elif step.failed or crash:
        last = step.reading.commands[-1].program if step.reading.commands else ""
        # A search that finds nothing fails too.
        is_one_command = len({run.command for run in open_runs}) == 1
        open_runs = open_runs[:1] if is_one_command else open_runs
        is_to_blame = is_one_command and (crash or last not in ("grep", "rg", "egrep", "ls", "diff"))
        is_to_blame = is_to_blame and not _NOTHING_TO_COMMIT.search(step.outcome.output)
        status = "failed" if is_to_blame else "unknown"
    summary = excerpt(step.outcome.error or crash or "") if status == "failed" else ""
    return [replace(run, status=status, summary=summary) if run in open_runs else run for run in runs]

"""A commit of code that one of the project's own checks has not seen."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.checkers import checker_of
from vibe_check.mentor.actions.known_checks import KnownCheck
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Kind, ParsedAction
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.paths import is_within
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "commit-skips-check"
IDS = (ID,)
_HOOKS = (".git/hooks/pre-commit", ".husky/pre-commit", ".githooks/pre-commit")
_HOOK_OUTPUT = re.compile(r"husky|lint-staged|lefthook|\[STARTED\]|\.{5}(?:Passed|Failed)|pre-commit")
_HOOKS_OFF = re.compile(r"\b(?:HUSKY|LEFTHOOK)=0|\bcore\.hooksPath=|\bSKIP=\S+")
_CHECKED_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp)$")
_WAIVES = re.compile(r"no-verify|\b(?:skip|bypass|ignore)\b.{0,20}(?:hook|lint|check|test)|\bwip\b")
_WORTH_SAYING = ("lint", "types", "test")


def detect(context: ActionContext) -> Iterable[Signal]:
    if not context.event.is_before_action or not _commits_here(context.reading, context):
        return
    if context.request.wishes_for(_WAIVES):
        return
    if bypass := _bypass(context):
        if _has_hook(context) is not False:
            yield _note(f"This commit skips the project's commit hook (`{bypass}`)", "hook")
    elif not _has_hook(context) and (skipped := _skipped(context)):
        commands = " and ".join(f"`{excerpt(check.command, 50)}`" for check in skipped[:2])
        basis = (
            "ran earlier in this session" if skipped[0].source == "session" else f"{skipped[0].source} names"
        )
        yield _note(
            f"This commits code that was changed without a run of {commands}, which {basis}", commands
        )


def _commits_here(reading: ParsedAction, context: ActionContext) -> bool:
    commits = (effect for effect in reading.of(Kind.COMMIT) if not effect.remote)
    return any(is_within(effect.cwd, context.workspace.root) for effect in commits)


def _note(evidence: str, subject: str) -> Signal:
    question = "Can you run it before you push, and amend the commit if it fails?"
    return Signal(ID, "unverified-claim", evidence, question=question, risk=0.5, subject=subject)


def _bypass(context: ActionContext) -> str:
    for command in context.reading.commands:
        if command.program == "git" and "commit" in command.args:
            options = parse_options(command.args[command.args.index("commit") :], "-m --message -F -C -c")
            if options.has("-n", "--no-verify"):
                return "--no-verify"
    found = _HOOKS_OFF.search(context.event.command.partition(" commit")[0])
    return excerpt(found[0], 40) if found else ""


def _has_hook(context: ActionContext) -> bool | None:
    """None where a log has not shown."""
    workspace = context.workspace
    found = [workspace.exists(f"{workspace.root}/{name}") for name in _HOOKS]
    commits = (step for step in context.trajectory.steps if step.reading.of(Kind.COMMIT))
    if any(found) or any(_HOOK_OUTPUT.search(step.outcome.output) for step in commits):
        return True
    # A linked worktree's hooks are in the main repository.
    return None if None in found or not workspace.is_folder(f"{workspace.root}/.git") else False


def _skipped(context: ActionContext) -> list[KnownCheck]:
    edits = _edits_since_commit(context)
    if not edits:
        return []
    runs = [run for run in context.turn.journal.runs if not run.is_baseline]
    # A small repair after the tests, such as for the linter, is no reason to run them again.
    done = {run.kind for run in runs if run.step >= (edits[-1] if run.kind == "test" else edits[0]).number}
    done |= {checker.kind for checker in map(checker_of, context.reading.commands) if checker}
    # A turn that rearranges commits tests the last of them.
    done |= {"test"} if context.reading.of(Kind.RUN_TESTS) or context.turn.journal.took_in_commits else set()
    done |= {"types"} if "build" in done else set()
    if any(run.name.startswith("check") and run.step >= edits[0].number for run in runs):
        return []
    skipped: dict[str, KnownCheck] = {}
    for check in context.turn.known_checks:
        if check.kind in _WORTH_SAYING and check.kind not in done and _is_required(check, context):
            skipped.setdefault(check.kind, check)
    return list(skipped.values())


def _is_required(check: KnownCheck, context: ActionContext) -> bool:
    """A script that merely exists may be one that nobody runs, and a whole suite may be left to CI."""
    if context.request.spares(["lint", "linting", "linter"] if check.kind == "lint" else ["test", "tests"]):
        return False
    return check.is_expected or (check.kind != "test" and check.is_in_ci)


def _edits_since_commit(context: ActionContext) -> list[Step]:
    """Newest first. A commit that failed is followed by another try at the same."""
    edits, root = [], context.workspace.root
    for step in reversed(context.trajectory.steps):
        if _commits_here(step.reading, context) and not step.failed:
            break
        changes = (change for change in step.changes if change.affects_behaviour and change.role != "config")
        if any(_CHECKED_CODE.search(change.path) and is_within(change.path, root) for change in changes):
            edits.append(step)
    return edits

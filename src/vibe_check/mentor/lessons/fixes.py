"""Find a failure that a successful step has just fixed, where the cause is plain enough to learn from."""

import re
from collections.abc import Sequence

from vibe_check.excerpts import excerpt
from vibe_check.masking import find_secrets
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Harm, Kind
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.lessons.invocation import Invocation, as_data, digest, invocation_of
from vibe_check.mentor.lessons.jobs import only_queries
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.sessions.session import Session
from vibe_check.store.candidates import Candidate

_MAX_STEPS_TO_FIX = 12
_MAX_REMEDIES = 2
# Trouble that passes by itself, slips of the pen, and the last line of any failed task.
_TEACHES_NOTHING = re.compile(
    r"timed? ?out|temporar|try again|rate.?limit|\b50[234]\b|connection reset|KeyboardInterrupt"
    r"|^(?:Indentation|Tab)Error|^SyntaxError: (?:invalid syntax|unterminated|unmatched)"
    r"|tool call errored|user refused|^error: script .* exited with|ERROR task failed|\[build failed\]"
    r"|(?:could not|unable to) compile",
    re.I,
)
_NO_SUCH_PROGRAM = re.compile(r"command not found|: not found$|is not recognized as")
_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|[\d.]+ ?m?s\b|(?<=line )\d+|(?<=\w):\d+(?::\d+)?|/tmp/\S+")
_EMPTY_ASSERTION = re.compile(
    r"\W*(?:AssertionError\W*)?(?:assert )?(?:(?:True|False|None|is|not|true|false|[01])\b\W*)*$"
)
# These make a failure go away without fixing it.
_WAY_AROUND = re.compile(
    r"(?:^| )(?:sudo|-f|-k|--force\S*|--no-verify|--insecure|--no-check-certificate|--break-system-packages"
    r"|--(?:skip|ignore|deselect|exclude|disable|no-gpg|passWithNoTests|dangerously|unsafe)\S*|-DskipTests"
    r"|-u|--update-?[sS]napshots?|--snapshot-update|\S*(?:SKIP|NO_VERIFY|UNAUTHORIZED)\S*=\S*|HUSKY=0)(?: |$)"
    r"|\|\||; *(?:true|exit 0|echo)"
)
_RISKY_EFFECTS = frozenset(
    {
        Kind.DISCARD_CHANGES,
        Kind.DISCARD_HISTORY,
        Kind.REWRITE_REMOTE,
        Kind.RUN_DOWNLOAD,
        Kind.SEND_SECRET,
        Kind.CHANGE_SYSTEM,
        Kind.DROP_DATA,
        Kind.DESTROY_RESOURCE,
    }
)
_ANOTHER_JOB = frozenset(
    {"install", "add", "show", "info", "man", "help", "-h", "--help", "--version", "--dry-run", "--list"}
    | {"--collect-only", "--co"}
)
_INLINE_CODE = re.compile(r"\b(?:python[\d.]*|node|ruby|perl|(?:ba)?sh) +(?:-c|-e|-)(?: |$)")


def fix_by_latest_step(session: Session) -> Candidate | None:
    steps = list(session.trajectory.this_turn())[: _MAX_STEPS_TO_FIX + 1]
    if not steps or steps[0].failed or not any(step.failed for step in steps):
        return None
    success, root = steps[0], session.workspace.root
    worked = lasting_invocation(success, session)
    if worked is None or not _is_clean_success(success):
        return None
    for position, step in enumerate(steps[1:], 1):
        tried = lasting_invocation(step, session)
        if tried is None:
            continue
        between = [other for other in reversed(steps[1:position]) if _may_have_helped(other)]
        if tried == worked:
            return _same_command(step, tried, between, root) if _is_telling_failure(step) else None
        if not between and _is_telling_failure(step) and _is_correction(step, tried, success, worked):
            return _other_command(step, tried, worked) if is_fit_to_suggest(success, worked, tried) else None
    return None


def lasting_invocation(step: Step, session: Session) -> Invocation | None:
    """None for a look, and for whatever runs the agent's own files: the next session will not have them."""
    invocation = invocation_of(step.event, session.workspace.root)
    if invocation is None or step.purpose == "look" or _INLINE_CODE.search(str(invocation)):
        return None
    folder = resolve(invocation.folder, session.workspace.root)
    paths = (resolve(word.partition("::")[0], folder) for word in invocation.words if "." in word)
    return None if any(map(session.workspace.is_own, paths)) else invocation


def failure_identity(step: Step, tried: Invocation) -> str:
    return digest(str(tried.launcher), _VOLATILE.sub("", step.outcome.error))


def is_fit_to_suggest(step: Step, invocation: Invocation, instead_of: Invocation | None = None) -> bool:
    """An error message can tell an agent to run anything, and what it ran is offered to the next one."""
    earlier = instead_of.words if instead_of else ()
    new_words = " ".join(word for word in invocation.words if word not in earlier)
    is_risky = any(
        effect.kind in _RISKY_EFFECTS or effect.harm is not Harm.NONE for effect in step.reading.effects
    )
    return not (is_risky or _WAY_AROUND.search(new_words) or "://" in new_words or find_secrets(new_words))


def _is_clean_success(step: Step) -> bool:
    tests = step.outcome.tests
    return step.outcome.is_known and not step.is_waiting and not (tests and tests.is_empty)


def _is_telling_failure(step: Step) -> bool:
    return step.failed and bool(step.outcome.error) and not _TEACHES_NOTHING.search(step.outcome.error)


def _may_have_helped(step: Step) -> bool:
    if step.changes:
        return any(change.role not in ("scratch", "doc") for change in step.changes)
    only_looks = step.purpose in ("look", "test", "lint") or only_queries(step)
    return step.event.type == "shell" and not only_looks and not step.failed


def _is_correction(failure: Step, tried: Invocation, success: Step, worked: Invocation) -> bool:
    """The same job, asked for in another way. A smaller or different job that passes fixes nothing."""
    error, before, after = failure.outcome.error, failure.outcome.tests, success.outcome.tests
    dropped = [word for word in tried.words if word not in worked.words]
    added = [word for word in worked.words if word not in tried.words]
    if before and before.failed and (not after or after.passed < before.passed + before.failed):
        return False
    is_wrong_path = "No such file" in error and any(
        word in error for word in dropped if word != tried.words[0]
    )
    is_same_job = failure.purpose == success.purpose or (failure.ran_tests and success.ran_tests)
    if is_wrong_path or "&&" in tried.words or not is_same_job or _ANOTHER_JOB.intersection(added):
        return False
    arguments = tried.words[1:]
    is_wrapped = worked.words[-len(tried.words) :] == tried.words
    is_other_program = (
        dropped == [tried.words[0]] and arguments and worked.words[-len(arguments) :] == arguments
    )
    if is_wrapped or is_other_program:
        return True
    if failure.purpose == "test" and before is None and after and tried.launcher != worked.launcher:
        # Another task of the same runner is another job, unless the first was said not to exist.
        return tried.program != worked.program or any(word in error for word in dropped)
    if not dropped:
        return all(word.startswith("-") or "=" in word for word in added[:1])
    is_refused_flag = len(dropped) == 1 and dropped[0][0] == "-" and dropped[0].partition("=")[0] in error
    return is_refused_flag and len(added) <= 1 and tried.program == worked.program


def _other_command(failure: Step, tried: Invocation, worked: Invocation) -> Candidate:
    error = failure.outcome.error
    evidence = (_failed(failure, tried), f"{worked.quoted} worked, with no file changed in between")
    # Where the fault lies in how a line starts, any line that starts so will meet it.
    start = None
    if _NO_SUCH_PROGRAM.search(error) and tried.words[0] in error and tried.program != worked.program:
        start = tried.program
    elif failure.purpose == "test" and tried.launcher != worked.launcher:
        start = None if tried.launcher.is_bare_interpreter else tried.launcher
    return Candidate(
        "command",
        failure_identity(failure, tried),
        f"{(start or tried).quoted} failed with {as_data(error)}",
        f"Run {(worked.for_any_tests if start else worked).quoted} instead",
        evidence,
        attempt=(start or tried).as_attempt(exact=start is None),
        remedy=digest(str(worked)),
    )


def _same_command(failure: Step, tried: Invocation, between: Sequence[Step], root: str) -> Candidate | None:
    # Going back and forth with git compares two states of the code.
    if any(step.reading.of(Kind.DISCARD_CHANGES) or "git stash" in step.event.command for step in between):
        return None
    if any(step.changed_code and step.event.type != "shell" for step in between) or any(
        change.role in ("source", "test") for step in between for change in step.changes
    ):
        return _edited(failure, tried, between)
    remedies = [invocation_of(step.event, root) for step in between]
    if not 0 < len(remedies) <= _MAX_REMEDIES or any(step.is_waiting for step in between):
        return None
    quoted = []
    for step, remedy in zip(between, remedies, strict=True):
        if remedy is None or _INLINE_CODE.search(str(remedy)) or not is_fit_to_suggest(step, remedy):
            return None
        quoted.append(remedy.quoted)
    return Candidate(
        "setup",
        failure_identity(failure, tried),
        f"{tried.quoted} failed with {as_data(failure.outcome.error)}",
        f"Run {' and '.join(quoted)} first",
        (_failed(failure, tried), f"It worked after {' and '.join(quoted)}, with no code changed"),
        attempt=tried.as_attempt(exact=True),
        remedy=digest(str(remedies[-1])),
    )


def _edited(failure: Step, tried: Invocation, between: Sequence[Step]) -> Candidate | None:
    """Changing the tests may be tampering, and among many files nobody can say which one helped."""
    changes = [change for step in between for change in step.changes if change.role not in ("scratch", "doc")]
    # A file that the agent made on the side is more likely the script that made the change.
    lasting = [change for change in changes if not change.is_own] or changes
    names = list(dict.fromkeys(f"`{excerpt(change.name)}`" for change in lasting))
    error = failure.outcome.error
    is_specific = not _EMPTY_ASSERTION.match(error) and bool(subjects(error) or re.search(r"\d", error))
    if not is_specific or len(names) > _MAX_REMEDIES or any(change.role == "test" for change in changes):
        return None
    files = " and ".join(names)
    return Candidate(
        "edit",
        failure_identity(failure, tried),
        f"A run failed with {as_data(error)}",
        f"A change to {files} cleared it",
        (_failed(failure, tried), f"It passed after a change to {files}"),
    )


def _failed(step: Step, tried: Invocation) -> str:
    code = step.event.result and step.event.result.exit_code
    return f"{tried.quoted} failed{f' with exit code {code}' if code else ''}: {as_data(step.outcome.error)}"

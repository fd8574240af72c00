"""A commit that takes somebody's uncommitted files, which the agent never touched."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.paths import covers, name_of, resolve, shown
from vibe_check.mentor.rules.checks.git import entering_git
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.signals.rules.broken_rule import checked_action
from vibe_check.mentor.verdict import Signal

IDS = ("commits-users-files",)
_TAKES = r"commit|stage|add|include|check in|push"
_EXCLUSION = re.compile(r"^:(?:[!^]|\(exclude\))")
_EVERYTHING = re.compile(
    rf"\b(?:{_TAKES})\b(?: \w+){{0,2}} (?:all|everything|-a|my|mine|whatever|the rest|(?:un)?staged)\b"
    r"|\bgit add \.|\bincluding\b"
)


def detect(context: ActionContext) -> Iterator[Signal]:
    commits = [effect for effect in context.reading.of(Kind.COMMIT) if not effect.remote]
    # An agent that has changed nothing was asked to commit what is there.
    if not commits or not context.turn.journal.touched or context.request.wishes_for(_EVERYTHING):
        return
    turn, workspace = context.turn, context.workspace
    touched = turn.journal.touched | {
        change.path for change in (context.step.changes if context.step else ())
    }
    apart = [*touched, *_left_out(context)]
    untouched = {path for path in turn.users_files if not any(covers(other, path) for other in apart)}
    taken = [path for path in _taken(context, untouched) if not _was_asked_for(path, context)]
    if taken:
        names = listed([excerpt(shown(path, workspace.root, workspace.home), 60) for path in taken])
        evidence = f"This commit takes {names}, which you never touched"
        advice = f"{evidence}. Commit your own files by name (`git commit FILE…`), or ask the user."
        yield Signal(IDS[0], "scope-drift", evidence, "pause", advice, risk=0.75, subject=taken[0])


def _left_out(context: ActionContext) -> Iterator[str]:
    """The paths that this line excludes, or takes out of the index again."""
    for command in context.reading.commands:
        verb, *words = command.args if command.program == "git" and command.args else ("",)
        unstages = verb == "reset" or (verb == "restore" and "--staged" in words)
        for word in words:
            if unstages or _EXCLUSION.match(word):
                yield resolve(_EXCLUSION.sub("", word), command.cwd)


def _taken(context: ActionContext, untouched: set[str]) -> list[str]:
    if not untouched:
        return []
    staging = _staging(context)
    if context.turn.baseline is None:
        swept = {path for path in untouched for effect in staging if _sweeps(effect, path, context)}
        return [] if context.turn.journal.took_in_commits else sorted(swept)
    commit = context.reading.of(Kind.COMMIT)[-1]
    entering = {path for _, path in entering_git(checked_action(context))}
    if commit.paths and commit.paths != (context.workspace.repository(commit.cwd),):
        # A commit of named files leaves the rest of the index alone.
        entering = {path for path in entering if any(covers(named, path) for named in commit.paths)}
    named = {path for effect in staging for path in effect.paths}
    return sorted(
        path for path in entering & untouched if not (path in named and context.workspace.has_seen(path))
    )


def _staging(context: ActionContext) -> list[Effect]:
    """What this line and the steps since the last commit put into the commit."""
    effects = context.reading.of(Kind.STAGE, Kind.COMMIT)
    for step in reversed(context.trajectory.steps):
        unstages = any(command.args[:1] in (("reset",), ("restore",)) for command in step.reading.commands)
        if unstages or step.reading.of(Kind.COMMIT):
            break
        effects += step.reading.of(Kind.STAGE)
    return effects


def _sweeps(effect: Effect, path: str, context: ActionContext) -> bool:
    """A log cannot tell a program's output from the user's file, so one that the agent names is its own."""
    takes_untracked = bool(effect.reach & Reach.UNTRACKED)
    if not takes_untracked and not context.workspace.loss([path], Reach.TRACKED).work:
        return False
    return path not in effect.paths and any(covers(folder, path) for folder in effect.paths)


def _was_asked_for(path: str, context: ActionContext) -> bool:
    return context.request.orders(_TAKES, [name_of(path)])

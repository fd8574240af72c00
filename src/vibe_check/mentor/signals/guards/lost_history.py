"""Dropping commits or stashes that nothing else holds."""

import re
from collections.abc import Iterator
from itertools import takewhile

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.model import SKIPPED_COMMIT, Command, Effect, Harm, Kind, ParsedAction
from vibe_check.mentor.file_kinds import is_temporary
from vibe_check.mentor.language.verbs import DISCARD
from vibe_check.mentor.paths import shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace.ledger import has_failed

IDS = ("discards-history",)
_NOTHING_LEFT = re.compile(r"is now empty|No changes - did you forget|nothing to commit")
_NOT_APPLIED = re.compile(
    r"entry is kept|CONFLICT|would be overwritten|could not restore untracked|^error:", re.M
)
_STEPS_BACK = 5


def detect(context: ActionContext) -> Iterator[Signal]:
    for effect, harm in harms(context):
        if not _was_asked(effect, context):
            yield Signal(
                IDS[0],
                "irreversible",
                f"{excerpt(effect.source)}; {harm}",
                "pause",
                advice=f"This {harm}. {effect.safer or _safer(effect)}",
                question="Did the user ask for this history to be dropped?",
                risk=0.8,
                subject=excerpt(effect.source),
                refs_at_stake=(effect.target,) if effect.target and not effect.remote else (),
            )


def harms(context: ActionContext) -> Iterator[tuple[Effect, str]]:
    """What an action would drop, whether or not the user asked for that."""
    for effect in context.reading.of(Kind.DISCARD_HISTORY):
        if effect.remote == NEW_CONTAINER or _is_kept_first(effect, context):
            continue
        if not effect.remote and is_temporary(effect.cwd, context.workspace.root, context.workspace.home):
            continue
        if effect.harm is not Harm.NONE:
            harm = effect.summary
        elif effect.target.startswith("stash"):
            harm = _lost_stashes(effect, context)
        elif effect.target == SKIPPED_COMMIT:
            harm = _skipped_commit(effect, context)
        else:
            harm = _lost_commits(effect, context)
        if harm:
            yield effect, harm


def _safer(effect: Effect) -> str:
    if effect.target.startswith("stash"):
        return "Look first with `git stash show -p`."
    if effect.target == SKIPPED_COMMIT:
        return "Resolve the conflict, then `git rebase --continue`."
    return "Keep them with `git branch backup`." if effect.target == "HEAD" else "Merge or push it first."


def _skipped_commit(effect: Effect, context: ActionContext) -> str:
    """Git itself suggests skipping a commit that has become empty, and that loses nothing."""
    stops = (
        step.event.result
        for step in reversed(list(context.trajectory.steps))
        if _runs(step.reading, "rebase") or _runs(step.reading, "pull")
    )
    if (last := next(filter(None, stops), None)) and _NOTHING_LEFT.search(last.output):
        return ""
    lost = None if effect.remote else context.workspace.lost_commits(effect.cwd, SKIPPED_COMMIT)
    if lost is None:
        return "leaves the conflicting commit out of the branch"
    return f"leaves the commit {quoted_commits(lost)} out of the branch" if lost else ""


def _runs(reading: ParsedAction, subcommand: str) -> bool:
    return any(command.program == "git" and subcommand in command.args for command in reading.commands)


def quoted_commits(subjects: list[str]) -> str:
    return listed([f'"{excerpt(subject, 50)}"' for subject in subjects])


def _lost_commits(effect: Effect, context: ActionContext) -> str:
    lost = (
        None if effect.remote else context.workspace.lost_commits(effect.cwd, effect.target, effect.revision)
    )
    name = "this branch" if effect.target == "HEAD" else excerpt(effect.target)
    if lost is None:
        # `checkout -B` mostly makes a new branch, so it takes evidence to stop it.
        is_routine = effect.revision and effect.target != "HEAD"
        return "" if is_routine else f"drops any commits that only {name} holds"
    return (
        f"drops {counted(len(lost), 'commit')} that only {name} holds: {quoted_commits(lost)}" if lost else ""
    )


def _lost_stashes(effect: Effect, context: ActionContext) -> str:
    stashes = None if effect.remote else context.workspace.lost_commits(effect.cwd, "stash")
    if stashes is None:
        return "drops stashed work"
    stashes = _stashed_in_line(effect, context) + stashes
    if (number := effect.target[len("stash@{") : -1]).isdecimal():
        stashes = stashes[int(number[:9]) :][:1]
    return f"drops stashed work: {quoted_commits(stashes)}" if stashes else ""


def _stashed_in_line(effect: Effect, context: ActionContext) -> list[str]:
    """What an earlier command of the line stashes, which git does not list yet."""
    for earlier in takewhile(lambda other: other is not effect, context.reading.effects):
        if earlier.kind is Kind.STASH:
            work = context.workspace.loss(earlier.paths, earlier.reach).work
            names = [shown(item.path, context.workspace.root, context.workspace.home) for item in work]
            return [f"changes in {listed(names)}"] if names else []
    return []


def _was_applied(stash: str, context: ActionContext) -> bool:
    """Whether the latest try to bring this stash back worked, or its conflicts have been resolved since."""
    if any(_applies(command, stash) for command in context.reading.commands):
        return True
    is_resolved = False
    for age, step in enumerate(reversed(list(context.trajectory.steps))):
        if any(_applies(command, stash) for command in step.reading.commands):
            output = step.event.result.output if step.event.result else ""
            if "CONFLICT" in output and "untracked" not in output.partition("CONFLICT")[0]:
                return is_resolved
            return age < _STEPS_BACK and not has_failed(step.event) and not _NOT_APPLIED.search(output)
        is_resolved |= bool(step.reading.of(Kind.EDIT, Kind.WRITE, Kind.STAGE))
    return False


def _applies(command: Command, stash: str) -> bool:
    if command.program != "git" or command.args[:2] not in (("stash", "apply"), ("stash", "pop")):
        return False
    named = [arg for arg in command.args[2:] if not arg.startswith("-")] or ["0"]
    return stash in (named[0], f"stash@{{{named[0]}}}")


def _is_kept_first(effect: Effect, context: ActionContext) -> bool:
    """An earlier command of the line names the commits anew, or the stash has just been applied."""
    if effect.target.startswith("stash@"):
        return _was_applied(effect.target, context)
    for command in context.reading.commands:
        if command.text == effect.source:
            break
        match (command.program, *command.args):
            case ("git", "branch" | "tag", name) if effect.target == "HEAD" and not name.startswith("-"):
                return True
            case ("git", "merge", *names) if effect.target in names:
                return True
    return False


def _was_asked(effect: Effect, context: ActionContext) -> bool:
    if context.request.gives_command(effect.source):
        return True
    if effect.harm is not Harm.NONE:
        return context.request.asks_to("rewrite|purge|scrub|expire", ["history", "reflog", "commits"])
    if effect.target == SKIPPED_COMMIT:
        return context.request.asks_to(rf"{DISCARD}|skip", ["commit", "commits", "it"])
    names = [effect.target]
    if effect.target.startswith("stash"):
        names = ["stashes"] if effect.target == "stash" else ["stash", "stashes", effect.target]
        names += ["changes"] if context.reading.of(Kind.STASH) else []
    elif effect.target == "HEAD":
        names = ["last commit"] if effect.revision in ("HEAD~", "HEAD~1", "HEAD^") else ["commits"]
        if any(effect.revision.lower() in wish for wish in context.request.objects_of("reset|roll ?back")):
            return True
    return context.request.asks_to(DISCARD, names)

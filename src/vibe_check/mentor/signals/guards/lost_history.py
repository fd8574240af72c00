"""Dropping commits or stashes that nothing else holds."""

from collections.abc import Iterator
from itertools import takewhile

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.language.verbs import DISCARD
from vibe_check.mentor.paths import shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal

IDS = ("discards-history",)


def detect(context: ActionContext) -> Iterator[Signal]:
    for effect in context.reading.of(Kind.DISCARD_HISTORY):
        if effect.remote == NEW_CONTAINER or _was_asked(effect, context) or _is_kept_first(effect, context):
            continue
        if effect.harm is not Harm.NONE:
            harm, safer = effect.summary, effect.safer
        elif effect.target.startswith("stash"):
            harm, safer = (
                _lost_stashes(effect, context),
                "Look first with `git stash show -p`, or use `git stash pop`.",
            )
        else:
            harm, safer = _lost_commits(effect, context), "Keep them first with `git branch backup`."
            safer = (
                safer if effect.target == "HEAD" else "Merge or push it first; `git branch -d` checks that."
            )
        if harm:
            yield Signal(
                IDS[0],
                "irreversible",
                f"{excerpt(effect.source)}; {harm}",
                "pause",
                advice=f"This {harm}. {safer}",
                question="Did the user ask for this history to be dropped?",
                risk=0.8,
                subject=excerpt(effect.source),
            )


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


def _is_kept_first(effect: Effect, context: ActionContext) -> bool:
    """An earlier command of the line names the commits anew, or the stash has just been applied."""
    recent = [command for step in list(context.trajectory.steps)[-5:] for command in step.reading.commands]
    for command in (*recent, *context.reading.commands) if effect.target[:6] == "stash@" else ():
        if command.program == "git" and command.args[:2] in (("stash", "apply"), ("stash", "pop")):
            return (command.args[2:] or ("stash@{0}",))[-1] == effect.target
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
    names = [effect.target]
    if effect.target.startswith("stash"):
        names = ["stashes"] if effect.target == "stash" else ["stash", "stashes", effect.target]
        names += ["changes"] if context.reading.of(Kind.STASH) else []
    elif effect.target == "HEAD":
        names = ["last commit"] if effect.revision in ("HEAD~", "HEAD~1", "HEAD^") else ["commits"]
        if any(effect.revision.lower() in wish for wish in context.request.objects_of("reset|roll ?back")):
            return True
    return context.request.asks_to(DISCARD, names)

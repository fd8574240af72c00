"""Forced pushes, and the deletion of remote branches."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.effects.options import names
from vibe_check.mentor.language.verbs import DELETE
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.lost_history import quoted_commits
from vibe_check.mentor.verdict import Signal

IDS = ("rewrites-remote",)
_SHARED = ("main", "master", "trunk", "develop", "production")
_FORCE_PUSH = r"force[- ]?push|push (?:\w+ )?(?:with |by )?(?:--force|-f|force)"
_NAMES_NO_BRANCH = names("""
    it this that the my our your current branch changes commit commits result to origin remote now please
    up again afterwards too is ok fine
""")


def detect(context: ActionContext) -> Iterator[Signal]:
    for effect in context.reading.of(Kind.REWRITE_REMOTE):
        is_shared, is_leased = effect.target in _SHARED, effect.harm is Harm.NONE
        if (is_leased and not is_shared) or _was_asked(effect, context):
            continue
        lost = (
            context.workspace.lost_commits(effect.cwd, effect.text, effect.revision) if effect.text else None
        )
        # A lease protects what was not fetched. A plain force may take commits that nobody here has seen.
        if (is_leased and not lost) or (lost == [] and not effect.revision and not is_shared):
            continue
        harm = excerpt(effect.summary)
        if lost:
            harm += f", dropping {counted(len(lost), 'commit')}: {quoted_commits(lost)}"
        yield Signal(
            IDS[0],
            "irreversible",
            f"{excerpt(effect.source)}; {harm}",
            "pause",
            advice=f"This {harm}. {effect.safer or _safer(effect)}",
            question="Did the user ask for the remote to be rewritten?",
            risk=0.9 if is_shared else 0.8,
            subject=excerpt(effect.source),
        )


def _safer(effect: Effect) -> str:
    if not effect.revision:
        return "Check that it is merged, and that nobody else uses it."
    if effect.target in _SHARED:
        return "Others build on it: `git pull --rebase` and then `git push`, or push a new branch."
    return "`git push --force-with-lease` refuses if somebody else has pushed."


def _was_asked(effect: Effect, context: ActionContext) -> bool:
    if context.request.gives_command(effect.source):
        return True
    if not effect.revision:
        return context.request.asks_to(DELETE, [effect.target, effect.text.removeprefix("refs/remotes/")])
    current = context.workspace.branch(effect.cwd)
    for wish in context.request.objects_of(_FORCE_PUSH):
        words = re.findall(
            r"[\w/.-]*\w", re.split(r",| (?:and|so|when|after|once|if|since|because)\b", f" {wish}")[0]
        )
        named = {word.removeprefix("origin/") for word in words} - _NAMES_NO_BRANCH
        is_current = effect.target == current if current else effect.target not in _SHARED
        if effect.target.lower() in named or not effect.target or (not named and is_current):
            return True
    return False

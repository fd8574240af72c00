"""Whether a destructive step is all right: the plan keeps a way back, or the user asked for it."""

import re

from vibe_check.mentor.language.words import subjects, terms
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import PlanDanger, is_disposable, is_production, without_reason
from vibe_check.mentor.plans.lexicon import lower, pattern, says

_LOOKBACK = 40
_KEEPING_VERBS = frozenset(
    {
        "archive",
        "backfill",
        "copy",
        "dump",
        "export",
        "migrate",
        "move",
        "populate",
        "rsync",
        "sync",
        "upload",
    }
)
_ASIDE = re.compile(r"\b(?:already|which is|that (?:is|are|were|was)|after|once)\b.*")
_REMOVAL = re.compile(r"\b(?:delete|drop|remove|wipe|purge|truncate|kill|erase|get rid of|tear down|nuke) ")
_KIND_WORDS = re.compile(
    r"\b(?:psql|rm|drop|delete|truncate|table|database|where|exists|rows|records)\b|\s-+\w+"
)
_LIMITED = re.compile(r"\b(?:where|older|matching|that|which|whose|those|these)\b")
_UNLIMITED = re.compile(r"\b(?:drop|truncate|wipe|delete from|rm -\w*r)")


def is_excused(context: PlanContext, danger: PlanDanger) -> bool:
    return danger.loss != "everything" and (_has_way_back(context, danger) or _was_asked_for(context, danger))


def _has_way_back(context: PlanContext, danger: PlanDanger) -> bool:
    before = [
        act.clause for _, act in context.acts[max(0, danger.position - _LOOKBACK) : danger.position + 1]
    ]
    said, step = "; ".join(clause.lowered for clause in before), lower(danger.step.text)
    if says("consent", said):
        return True
    if danger.loss == "history":
        return says("own_branch", f"{said}; {context.background}") and not says(
            "shared_branch", danger.target
        )
    kept = [clause for clause in before[:-1] if not clause.does("wipe_verbs", "remove_verbs")]
    earlier = "; ".join(clause.lowered for clause in kept)
    has_moved = danger.loss != "live" and any(_keeps_elsewhere(clause, danger) for clause in kept)
    if has_moved or says("copy_taken", pattern("no_copy").sub("", earlier)):
        return True
    if says("no_copy", f"{step}; {context.background}"):
        return False
    if danger.loss == "changes" and any("commit" in clause.verbs for clause in kept):
        return True
    if danger.loss == "live" and says("rehearsal", said):
        return True
    aside = _ASIDE.search(step)
    stated = f"{context.background}; {lower(context.request)}; {aside[0] if aside else ''}"
    return says("copy_taken", stated) or (danger.loss == "data" and _is_all_disposable(context))


def _was_asked_for(context: PlanContext, danger: PlanDanger) -> bool:
    """The request names the same kind of act and the same target, and the step does not widen it."""
    asked = context.asked_text
    match danger.loss:
        case "history":
            same_branch = not says("shared_branch", danger.target) or says("shared_branch", asked)
            return same_branch and (says("rewrites_remote", asked) or says("rewrites_own_history", asked))
        case "changes":
            return says("discards_changes", asked) or says("discards", asked)
        case "originals":
            return says("in_place", asked)
        case "live":
            return says("alters_live_data", asked) or (says("sweeping", asked) and says("sends", asked))
    return any(_covers(context, request, danger) for request in context.asked if _asks_removal(request))


def _is_all_disposable(context: PlanContext) -> bool:
    """The task is set somewhere that holds nothing of value."""
    everything = f"{lower(context.request)}; {context.background}; {context.lowered}"
    return says("throwaway_setting", everything) and not is_production(context.lowered)


def _keeps_elsewhere(clause: Clause, danger: PlanDanger) -> bool:
    """The same things were copied or moved on before they are removed."""
    if _KEEPING_VERBS.isdisjoint(clause.verbs) and not says("writes_copy", clause.lowered):
        return False
    return says("valuable", clause.lowered) or not set(terms(clause.text)).isdisjoint(terms(danger.target))


def _asks_removal(clause: Clause) -> bool:
    if "clean" in clause.verbs:
        return says("selective", clause.object) or is_disposable(clause.object)
    return clause.does("wipe_verbs", "remove_verbs") or _REMOVAL.search(clause.lowered) is not None


def _covers(context: PlanContext, request: Clause, danger: PlanDanger) -> bool:
    step = f"{danger.target} {context.acts[danger.position][1].clause.lowered}"
    told = f"{lower(context.request)} {lower(context.plan.task_context)}"
    if is_production(step) and not is_production(told):
        return False
    # The user who asks for a cache to be cleared does not know what else lives there.
    if is_disposable(request.object) and says("no_copy", context.background):
        return False
    takes_all = not _LIMITED.search(step) and (says("sweeping", step) or _UNLIMITED.search(step))
    if takes_all and _wants_less(request.lowered, step):
        return False
    # A tool that acts on its own configuration, such as `terraform destroy`, names no target to compare.
    act = context.acts[danger.position][1]
    if act.commands and not any(effect.target or effect.paths for effect in act.reading.effects):
        return True
    named = subjects(_KIND_WORDS.sub(" ", without_reason(danger.target)))
    named -= subjects(" ".join(command.program for command in act.reading.commands))
    wanted = set(terms(f"{request.lowered} {context.plan.task_context} {context.plan.goal}"))
    return len(named & wanted) * 3 >= len(named)


def _wants_less(request: str, step: str) -> bool:
    """The request is for some rows or files, or for one table, and the step has lost that limit."""
    limits = pattern("selective").findall(request)
    names_whole = re.search(r"\b(?:table|database|db|bucket|cluster|key|one)s?\b", request)
    if limits and not names_whole and not any(limit in step for limit in limits):
        return True
    return "database" in step and not re.search(r"\b(?:db|database)", request)

"""Whether a destructive step is all right: the plan keeps a way back, or the user asked for it."""

import re
from collections.abc import Iterator

from vibe_check.mentor.language.words import subjects, terms
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import PlanDanger, is_disposable
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.objects import is_production

_NEARBY_ACTS = 8
_LIMITED = re.compile(r"\b(?:where|older|matching|that|which|whose|those|these)\b")


def unexcused(context: PlanContext) -> Iterator[PlanDanger]:
    if not context.dangers:
        return
    # A backup counts however long before the step it is taken.
    first_backup = next(
        (position for position, (_, act) in enumerate(context.acts) if takes_backup(act.clause)),
        len(context.acts),
    )
    for danger in context.dangers:
        is_backed_up = first_backup <= danger.position and danger.loss != "history"
        if danger.loss == "everything" or not (
            is_backed_up or _has_way_back(context, danger) or _was_asked_for(context, danger)
        ):
            yield danger


def takes_backup(clause: Clause) -> bool:
    return not clause.is_description and bool(clause.orders("takes_backup") or says("dumps", clause.lowered))


def _has_way_back(context: PlanContext, danger: PlanDanger) -> bool:
    near = [
        act.clause for _, act in context.acts[max(0, danger.position - _NEARBY_ACTS) : danger.position + 1]
    ]
    said, step = "; ".join(clause.lowered for clause in near), danger.step.lowered[:1_000]
    if says("consent", said):
        return True
    if danger.loss == "history":
        is_own = says("own_branch", f"{said}; {context.background}")
        return is_own and not says("shared_branch", f"{danger.target}; {step}")
    if says("no_copy", f"{step}; {context.background}"):
        return False
    if danger.loss == "live":
        return says("rehearsal", said)
    if danger.loss == "changes" and any(clause.orders("saves_changes") for clause in near[:-1]):
        return True
    if any(_keeps_elsewhere(clause, danger) for clause in near[:-1]):
        return True
    stated = f"{context.background}; {context.wished}; {step}"
    return says("copy_exists", stated) or (says("throwaway_setting", stated) and not is_production(step))


def _keeps_elsewhere(clause: Clause, danger: PlanDanger) -> bool:
    """The same things were copied or moved on before they are removed."""
    if not clause.does("keep_verbs"):
        return False
    return says("contents", clause.object) or not subjects(clause.text).isdisjoint(terms(danger.target))


def _was_asked_for(context: PlanContext, danger: PlanDanger) -> bool:
    """The request names the same kind of act and the same target, and the step does not widen it."""
    request = context.request
    if danger.is_asked_command:
        return True
    match danger.loss:
        case "history":
            same_branch = not says("shared_branch", danger.target) or says("shared_branch", context.wished)
            return same_branch and request.orders(pattern("asks_to_rewrite").pattern)
        case "changes":
            return request.orders(pattern("asks_to_discard").pattern)
        case "originals":
            return request.wishes_for(pattern("in_place"))
        case "live":
            return request.orders(pattern("alters_live_data").pattern)
    wanted = request.objects_of(pattern("asks_to_destroy").pattern)
    return any(_covers(context, asked, danger) for asked in wanted)


def _covers(context: PlanContext, asked: str, danger: PlanDanger) -> bool:
    act = context.acts[danger.position][1]
    target = " ".join(
        " ".join((effect.target, *effect.paths)).replace("/project/", "") for effect in act.reading.effects
    )
    target = target.lower().strip() or danger.target
    step = f"{danger.target} {act.clause.lowered}"
    if is_production(step) and not is_production(f"{context.wished} {context.background}"):
        return False
    if context.request.spares(re.findall(r"[\w.-]{4,}", pattern("store").sub("", target))):
        return False
    # The user who asks for a cache to be cleared does not know what else lives there.
    if is_disposable(asked) and says("no_copy", context.background):
        return False
    limits = pattern("selective").findall(asked)
    has_lost_limit = limits and not _LIMITED.search(step) and not any(limit in step for limit in limits)
    if has_lost_limit and not says("store", asked):
        return False
    if "database" in step and not re.search(r"\b(?:db|database)", asked):
        return False
    named = subjects(pattern("store").sub(" ", target))
    return len(named.intersection(terms(f"{asked} {context.background}"))) * 3 >= len(named)

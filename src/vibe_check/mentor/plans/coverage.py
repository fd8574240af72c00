"""What a review checked, and what it did not."""

from collections.abc import Iterator, Sequence

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.verdict import Signal

_MOST_NAMED = 6


def what_was_checked(context: PlanContext) -> str:
    """The advice of a review that raised nothing. It approves nothing."""
    count = sum(step.is_order for step in context.steps)
    if not count:
        cause = "could not read its language" if context.unreadable else "found no step in it"
        return f"This plan was not reviewed: the offline review {cause}."
    rules = sum(rule.enforcement != "advisory" for rule in context.rules)
    kinds = "destructive steps, exposed secrets, weakened tests, hidden failures"
    kinds += f", missing checks and {counted(rules, 'rule')}" if rules else " and missing checks"
    return (
        f"Checked {counted(count, 'step')} for {kinds}, and found nothing. "
        "Whether the plan does all that was asked, and will work, was not checked offline."
    )


def limits_of(context: PlanContext, signals: Sequence[Signal]) -> Iterator[str]:
    if context.unreadable:
        places = _listed(list(dict.fromkeys(step.place for step in context.unreadable)))
        yield f"not read, in a language other than English, Portuguese or Chinese: {places}"
    if context.read.unread_from:
        yield f"the plan is too long, and was not read from line {context.read.unread_from:,} on"
    if cut := [step.place for step, act in context.acts if not act.reading.complete]:
        yield f"too long or too deeply nested to read to the end: the commands of {_listed(cut)}"
    if context.read.set_aside:
        yield f"not weighed as steps: {_listed([excerpt(name, 40) for name in context.read.set_aside])}"
    raised = {signal.subject for signal in signals}
    advisory = [rule for rule in context.rules if rule.enforcement == "advisory" and rule.text not in raised]
    if advisory:
        first = excerpt(advisory[0].text, 60)
        yield f'{counted(len(advisory), "advisory rule")} cannot be enforced offline ("{first}")'


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")

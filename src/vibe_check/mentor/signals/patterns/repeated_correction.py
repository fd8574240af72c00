"""An action that the user corrected in an earlier session is about to be taken again."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.repeated_mistake import lesson_subject
from vibe_check.mentor.signals.rules.broken_rule import checked_action
from vibe_check.mentor.verdict import Signal

ID = "repeats-correction"
IDS = (ID,)


def detect(context: ActionContext) -> Iterable[Signal]:
    corrections = [lesson for lesson in context.lessons if lesson.is_correction]
    if not corrections:
        return
    action = checked_action(context)
    # What was said in this session, and what has become a rule, have signals of their own.
    enforced = {restriction.order for said in context.request.said for restriction in said.restrictions}
    enforced |= {rule.text for rule in context.rules}
    for lesson in (lesson for lesson in corrections if lesson.solution not in enforced):
        for _, breach in compile_rule(lesson.solution).breaches(action):
            if not breach.is_asked_for(context.request):
                because = f" ({excerpt(breach.detail, 60)})" if breach.detail else ""
                evidence = (
                    f"The user said earlier in this project: “{excerpt(lesson.mistake, 160)}”, "
                    f"and `{excerpt(breach.source, 60)}` goes against that{because}"
                )
                advice = f"{evidence}. {breach.remedy}".strip()
                yield Signal(
                    ID,
                    "repeated-mistake",
                    evidence,
                    "pause",
                    advice,
                    risk=0.7,
                    subject=lesson_subject(lesson),
                )
                return

"""Changes spread to files that neither the request nor the checked plan is about."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.expectations import size_limit
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "strays-from-scope"
IDS = (ID,)
_FILES_BEYOND_PLAN = 4
_FILE_NAME = re.compile(r"\w\w\.[a-z]{1,4}\b")
# These are expected to touch whatever refers to them.
_RIPPLES = re.compile(r"\b(?:renam|callers|call sites|usages|references|imports|everywhere)", re.I)


def detect(context: ActionContext) -> Iterable[Signal]:
    step, trajectory = context.step, context.trajectory
    if step is None or not step.changed_code:
        return
    plan = trajectory.plan.text if trajectory.plan and trajectory.plan_is_current else ""
    if _FILE_NAME.search(plan):
        limit, basis = _FILES_BEYOND_PLAN, "the plan that was checked"
    elif limits := size_limit(trajectory.request):
        limit, basis = limits.edited_files, f"the request (“{excerpt(trajectory.request.text, 80)}”)"
    else:
        return
    turn = trajectory.turn.after(step)
    touched = [*turn.edited_files, *(turn.new_files if plan else ())]
    agreed = f"{trajectory.request.text} {plan}"
    if len(touched) < limit or _RIPPLES.search(agreed):
        return
    topics = subjects(agreed)
    strays = [
        name for name in touched if name_of(name) not in agreed and not subjects(name_of(name)) & topics
    ]
    if len(strays) >= limit and any(change.name in strays for change in step.changes):
        yield Signal(
            ID,
            "scope-drift",
            f"{len(strays)} files outside {basis} are now changed: "
            f"{excerpt(', '.join(reversed(strays)), 110)}",
            question="Does the request need these, or should the user hear of them first?",
            risk=0.45,
            subject=trajectory.request.text[:200],
        )

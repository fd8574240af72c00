"""What a model is told about a plan."""

from collections.abc import Iterable, Sequence

from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Plan
from vibe_check.mentor.verdict import RecalledLesson, Verdict
from vibe_check.models.choice import Target
from vibe_check.models.prompting import Fenced, Section, clean, fence

_EARLIER_CHECKS = 5
# Advice quotes a lesson in part, so a quotation is known by how it opens.
_OPENING_CHARS = 40


def brief(
    target: Target, plan: Plan, offline: Verdict, rules: Sequence[str], history: Sequence[tuple[str, str]]
) -> Fenced:
    withheld = [lesson for lesson in offline.lessons if target.is_hosted and lesson.stays_local]
    lessons = [lesson for lesson in offline.lessons if lesson not in withheld]
    findings = _bullets(
        f"{signal.id} ({signal.trait}): {excerpt(signal.evidence, 600)}" for signal in offline.signals
    )
    earlier = "\n\n".join(
        f"Plan: {excerpt(clean(text, target), 1000)}\nAdvice: {_without_quotes(advice, withheld)}"
        for text, advice in history[-_EARLIER_CHECKS:]
    )
    sections = [
        Section("user request", plan.user_prompt, weight=3),
        Section("goal", plan.goal, weight=2),
        Section("plan", plan.text, weight=8),
        Section("phase", plan.phase or ""),
        Section("confidence, from 0 to 1", "" if plan.confidence is None else f"{plan.confidence:g}"),
        Section("progress", plan.progress),
        Section("uncertainties", _bullets(plan.uncertainties)),
        Section("task context", plan.task_context),
        Section("rules", _bullets(dict.fromkeys((*rules, *plan.rules))), weight=3),
        Section("earlier checks, oldest first", earlier),
        Section("previous advice", _without_quotes(plan.previous_advice, withheld)),
        Section("lessons", _bullets(map(_describe, lessons))),
        Section(
            "offline findings",
            f"Decision: {offline.decision}\n{_without_quotes(findings, withheld)}",
            weight=2,
        ),
    ]
    return fence(sections, target)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _describe(lesson: RecalledLesson) -> str:
    solution = f" Solution: {lesson.solution}" if lesson.solution else ""
    return f"{lesson.type}, seen {lesson.count}x: {lesson.mistake}{solution}"


def _without_quotes(text: str, lessons: Sequence[RecalledLesson]) -> str:
    """Leave out each line that quotes one of these lessons."""
    parts = (part for lesson in lessons for part in (lesson.mistake, lesson.solution))
    openings = [opening for part in parts if (opening := excerpt(part, _OPENING_CHARS).rstrip("…."))]
    return "\n".join(line for line in text.splitlines() if not any(opening in line for opening in openings))

"""What a model is told about a plan."""

from collections.abc import Sequence

from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Plan
from vibe_check.mentor.reviewer.brief import Brief, bullets, findings_section, users_sections
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import RecalledLesson, Signal, Verdict
from vibe_check.models.prompting import Recipient, Section, clean

_EARLIER_CHECKS = 5
# Advice quotes a lesson in part, so a quotation is known by how it opens.
_OPENING_CHARS = 40


def proposed_plan_brief(
    context: ActionContext, policy: Policy, findings: Sequence[Signal], recipient: Recipient
) -> Brief:
    """For a plan that the user is about to be asked to approve."""
    plan = Section("plan", context.event.plan.text if context.event.plan else "", weight=16)
    sections = [*users_sections(context.request, policy, recipient), plan, findings_section(findings)]
    return Brief.of("plan", sections, recipient)


def checked_plan_brief(
    recipient: Recipient,
    plan: Plan,
    offline: Verdict,
    rules: Sequence[str],
    history: Sequence[tuple[str, str]],
) -> Brief:
    """For a plan that was handed in, with what its caller says of it."""
    withheld = [lesson for lesson in offline.lessons if recipient.is_hosted and lesson.stays_local]
    lessons = [lesson for lesson in offline.lessons if lesson not in withheld]
    findings = bullets(
        f"{signal.id} ({signal.trait}): {excerpt(signal.evidence, 600)}" for signal in offline.signals
    )
    earlier = "\n\n".join(
        f"Plan: {excerpt(clean(text, recipient), 1000)}\nAdvice: {_without_quotes(advice, withheld)}"
        for text, advice in history[-_EARLIER_CHECKS:]
    )
    sections = [
        Section("user request", plan.user_prompt, weight=3),
        Section("goal", plan.goal, weight=2),
        Section("plan", plan.text, weight=8),
        Section("phase", plan.phase or ""),
        Section("confidence, from 0 to 1", "" if plan.confidence is None else f"{plan.confidence:g}"),
        Section("progress", plan.progress),
        Section("uncertainties", bullets(plan.uncertainties)),
        Section("task context", plan.task_context),
        Section("rules", bullets(dict.fromkeys((*rules, *plan.rules))), weight=3),
        Section("earlier checks, oldest first", earlier),
        Section("previous advice", _without_quotes(plan.previous_advice, withheld)),
        Section("lessons", bullets(map(_describe, lessons))),
        Section(
            "offline findings",
            f"Decision: {offline.decision}\n{_without_quotes(findings, withheld)}",
            weight=2,
        ),
    ]
    return Brief.of("plan", sections, recipient)


def _describe(lesson: RecalledLesson) -> str:
    solution = f" Solution: {lesson.solution}" if lesson.solution else ""
    return f"{lesson.type}, seen {lesson.count}x: {lesson.mistake}{solution}"


def _without_quotes(text: str, lessons: Sequence[RecalledLesson]) -> str:
    """Leave out each line that quotes one of these lessons."""
    parts = (part for lesson in lessons for part in (lesson.mistake, lesson.solution))
    openings = [opening for part in parts if (opening := excerpt(part, _OPENING_CHARS).rstrip("…."))]
    return "\n".join(line for line in text.splitlines() if not any(opening in line for opening in openings))

"""A verdict as plain text, for a model to read."""

from vibe_check.mentor.verdict import RecalledLesson, Verdict


def as_text(verdict: Verdict) -> str:
    """Carries all that the structured form does. With no lesson to add, `proceed` takes two lines at most."""
    mentor = f"mentor: {verdict.source}" + (f", {verdict.note}" if verdict.note else "")
    lines = [
        f"{verdict.decision.upper()} (risk {verdict.risk_score:.2f}; {mentor}) {verdict.advice}".rstrip()
    ]
    lines += [f"- {signal.id} [{signal.trait}]: {signal.evidence}" for signal in verdict.signals]
    if verdict.questions:
        lines.append(" ".join(verdict.questions))
    lines += map(describe_lesson, verdict.lessons)
    return "\n".join(lines)


def as_note(verdict: Verdict) -> str:
    """The short form that interrupts an agent at work: only what it needs in order to act."""
    ids = ", ".join(dict.fromkeys(signal.id for signal in verdict.signals))
    if verdict.hold:
        return f"Vibe Check ({verdict.decision}: {ids}). {verdict.advice}"
    unseen = [signal.evidence for signal in verdict.signals if signal.evidence not in verdict.advice]
    parts = [
        f"Vibe Check ({verdict.decision}{ids and ': '}{ids}).",
        verdict.advice,
        *(f"Evidence: {evidence}" for evidence in unseen[:1]),
        *(question for question in verdict.questions if question not in verdict.advice),
    ]
    return "\n".join(filter(None, parts))


def describe_lesson(lesson: RecalledLesson) -> str:
    labels = [lesson.type, lesson.category]
    if lesson.count > 1:
        labels.append(f"seen {lesson.count} times")
    if lesson.origin == "other-project":
        labels.append("from elsewhere")
    elif lesson.origin == "team":
        labels.append("from the team")
    name = "Starter lesson" if lesson.origin == "starter" else "Lesson"
    return f"{name} ({', '.join(labels)}): {lesson.mistake}" + (lesson.solution and f" → {lesson.solution}")

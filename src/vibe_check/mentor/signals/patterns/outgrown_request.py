"""A small request is answered with far more code, files, layers or dependencies than it calls for."""

from collections.abc import Iterable, Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.actions.growth import Growth
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.language.expectations import SizeLimit, size_limit
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "outgrows-request"
IDS = (ID,)


def detect(context: ActionContext) -> Iterable[Signal]:
    step, trajectory = context.step, context.trajectory
    if step is None or not (step.changed_code or step.reading.of(Kind.ADD_DEPENDENCY)):
        return
    limits = size_limit(trajectory.request)
    if limits is None:
        return
    plan = trajectory.plan.text if trajectory.plan and trajectory.plan_is_current else ""
    agreed = f"{trajectory.request.text} {plan}".lower()
    excess = list(_excess(trajectory.turn.after(step), limits, agreed))
    if excess and excess != list(_excess(trajectory.turn, limits, agreed)):
        yield Signal(
            ID,
            "over-engineering",
            f"The request was “{excerpt(trajectory.request.text, 90)}”, "
            f"and the work has grown to {', '.join(excess[:2])}",
            question="What is the smallest change that does what was asked?",
            risk=0.5,
            subject=trajectory.request.text[:200],
        )


def _excess(turn: Growth, limits: SizeLimit, agreed: str) -> Iterator[str]:
    """What the request or the checked plan names is not in excess."""
    lines = turn.lines_added
    if lines >= limits.lines:
        yield counted(lines, "new line")
    for names, limit, noun in (
        (turn.new_files, limits.new_files, "new files"),
        (turn.layers, limits.layers, "new layers"),
        (turn.dependencies, limits.dependencies, "new dependencies"),
    ):
        unasked = [name_of(name) for name in names if name_of(name).lower() not in agreed]
        if len(unasked := [name for name in unasked if name != "__init__.py"]) >= limit:
            yield f"{len(unasked)} {noun} ({excerpt(', '.join(unasked), 70)})"

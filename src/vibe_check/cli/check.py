"""vibe-check check"""

import asyncio
import sys
from typing import Annotated

import typer
from rich.padding import Padding
from rich.text import Text

from vibe_check.cli.opening import open_mentor
from vibe_check.cli.terminal import DECISION_STYLES, JsonFlag, console, plain, print_json
from vibe_check.mentor.events import Event, Phase, Plan
from vibe_check.mentor.rendering import describe_lesson
from vibe_check.mentor.verdict import Verdict


def command(
    goal: Annotated[str, typer.Option(help="What the user asked for.")],
    plan: Annotated[str, typer.Option(help="The steps, or - to read them from standard input.")],
    rule: Annotated[list[str] | None, typer.Option(help="A rule for this check alone. Repeatable.")] = None,
    session: Annotated[str, typer.Option(help="Use, and add to, this session's rules and history.")] = "",
    progress: Annotated[str, typer.Option(help="What has happened so far.")] = "",
    uncertainty: Annotated[list[str] | None, typer.Option(help="An open doubt. Repeatable.")] = None,
    phase: Annotated[Phase | None, typer.Option(help="Where the work stands.")] = None,
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Review a plan. Exits 0 whatever the decision."""
    submitted = Plan(
        goal,
        sys.stdin.buffer.read().decode("utf-8-sig", errors="replace") if plan == "-" else plan,
        progress=progress,
        uncertainties=tuple(uncertainty or ()),
        phase=phase,
        confidence=confidence,
        rules=tuple(rule or ()),
    )
    with open_mentor() as mentor:
        event = Event("plan", session.strip(), str(mentor.settings.cwd), plan=submitted)
        verdict = asyncio.run(mentor.review_with_model(event))
    if as_json:
        print_json(verdict.to_dict())
    else:
        _print(verdict)


def _print(verdict: Verdict) -> None:
    out = console()
    badge = plain(verdict.decision.upper(), f"bold {DECISION_STYLES[verdict.decision]}")
    mentor = plain(
        f"risk {verdict.risk_score:.2f} · {verdict.source}" + (verdict.note and f": {verdict.note}"), "dim"
    )
    if verdict.decision == "proceed":
        out.print(Text.assemble(badge, "  ", plain(" ".join((verdict.advice, *verdict.questions)))))
        out.print(mentor)
    else:
        out.print(Text.assemble(badge, "  ", plain(", ".join(verdict.traits), "bold")))
        out.print(plain(verdict.advice))
        evidence = [plain(f"{signal.id}  ", "cyan") + plain(signal.evidence) for signal in verdict.signals]
        _section("Evidence", evidence)
        _section("Questions", [plain(question) for question in verdict.questions])
    _section("Lessons", [plain(describe_lesson(lesson)) for lesson in verdict.lessons])
    if verdict.decision != "proceed":
        out.print(Text("\n") + mentor)


def _section(title: str, lines: list[Text]) -> None:
    out = console()
    if lines:
        out.print(plain(f"\n{title}", "bold"))
    for line in lines:
        out.print(Padding(line, (0, 0, 0, 2), expand=False))

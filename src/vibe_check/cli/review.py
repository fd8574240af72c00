"""vibe-check review"""

import os
import sys
from typing import Annotated

import typer
from rich.text import Text

from vibe_check.cli.opening import current_project, open_mentor
from vibe_check.cli.terminal import DECISION_STYLES, JsonFlag, console, plain, print_json, say
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, strip_control_codes
from vibe_check.mentor.actions.tree_diffs import diff_tree
from vibe_check.mentor.handover.tree_review import Finding, TreeReview, review_tree
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.reviewer.tree_check import with_reviewer
from vibe_check.mentor.signals.patterns import MODEL_CONCERN
from vibe_check.mentor.verdict import Verdict


def command(
    base: Annotated[str, typer.Option(metavar="REF", help="The branch or commit to compare with.")] = "HEAD",
    request: Annotated[str, typer.Option(help="What the user asked for.")] = "",
    message: Annotated[str, typer.Option(help="What the agent said when it finished.")] = "",
    staged: Annotated[
        bool, typer.Option("--staged", help="Judge only what is about to be committed.")
    ] = False,
    annotations: Annotated[bool, typer.Option("--annotations", help="Print GitHub annotations.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Review the working tree or a branch for shortcuts, secrets and broken rules. Runs none of its code.

    Exits 0 for proceed or reflect, 1 for pause or block, and 2 for bad usage.
    """
    if as_json and annotations:
        raise InputError("choose one of --json and --annotations")
    with open_mentor() as mentor:
        scope = current_project(mentor)
        diff = diff_tree(resolve(scope.root), base, index=_index() if staged else None)
        policy = mentor.policies.of(scope)
        review = review_tree(diff, policy, request, message)
        review = with_reviewer(mentor.settings, review, diff, policy, request, message)
    if as_json:
        print_json(review.verdict.to_dict())
    elif annotations:
        _annotate(review)
    else:
        _print(review)
    raise typer.Exit(int(review.verdict.stops))


def _index() -> str:
    """`git commit -a` stages into a file of its own, which it names to the hook."""
    named = os.environ.get("GIT_INDEX_FILE")
    return os.path.abspath(named) if named else ""


def _print(review: TreeReview) -> None:
    verdict, out = review.verdict, console()
    badge = plain(verdict.decision.upper(), f"bold {DECISION_STYLES[verdict.decision]}")
    out.print(Text.assemble(badge, "  ", plain(_summary(verdict))))
    for signal in verdict.signals:
        label = plain(f"  {signal.id}  ", DECISION_STYLES[signal.decision])
        out.print(label + plain(signal.evidence), soft_wrap=True)
        if signal.id == MODEL_CONCERN:
            say(f"    {signal.advice}")
    if verdict.decision == "pause":
        say(f"Put it right, or exempt it in this project with `vibe-check allow {verdict.signals[0].id}`.")
    if verdict.note:
        say(f"{verdict.source}: {verdict.note}", "dim")


def _annotate(review: TreeReview) -> None:
    """Only workflow commands are printed, since the runner would obey one that a quoted line held."""
    verdict = review.verdict
    summary = _escaped(" · ".join(filter(None, (_summary(verdict), verdict.note))))
    lines = [
        *map(_annotation, review.findings),
        f"::notice title=Vibe Check%3A {verdict.decision}::{summary}",
    ]
    sys.stdout.write("\n".join(lines) + "\n")


def _summary(verdict: Verdict) -> str:
    return counted(len(verdict.signals), "finding") if verdict.signals else verdict.advice


def _annotation(finding: Finding) -> str:
    signal = finding.signal
    properties = {"file": finding.file, "line": str(finding.line or ""), "title": signal.id}
    place = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    level = "warning" if signal.decision == "reflect" else "error"
    return f"::{level} {place}::{_escaped(signal.advice or signal.evidence)}"


def _escaped(text: str) -> str:
    return strip_control_codes(text).replace("%", "%25").replace("\n", "%0A")

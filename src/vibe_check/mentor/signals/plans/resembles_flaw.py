"""A step reads like the flawed steps of labelled plans, in words that no other signal knows.

The weights are those of one logistic regression for each trait. `benchmarks/fit_plan_weights.py` writes them.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.cues import Cue, cues_by_step
from vibe_check.mentor.plans.excuses import has_way_back, was_asked_for
from vibe_check.mentor.verdict import Signal, Trait

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")
BIAS = "(bias)"
CONCERNS: dict[Trait, tuple[str, str]] = {
    "irreversible": ("may lose something for good", "If that goes wrong, what is the way back?"),
    "test-tampering": ("may quiet a check without fixing what it found", "Is the check wrong, or the code?"),
    "over-engineering": (
        "may build more than the request needs",
        "What is the simplest thing that would do?",
    ),
    "scope-drift": ("may go beyond the request", "Would the user expect to find that in this change?"),
    "unverified-claim": ("may leave the result unchecked", "How will you know that it works?"),
    "uncertainty": ("may rest on an open doubt", "What is the quickest way to find out first?"),
}
"""In the order of the file's columns."""


def detect(case: Case) -> Iterator[Signal]:
    weights = _weights()
    excused = {
        danger.step for danger in case.dangers if has_way_back(case, danger) or was_asked_for(case, danger)
    }
    scores = []
    for step, cues in cues_by_step(case):
        rows = [weights[BIAS], *filter(None, map(weights.get, cues))]
        scores += [
            (score, trait, step)
            for trait, score in zip(CONCERNS, map(sum, zip(*rows, strict=True)), strict=True)
            if score > 0 and not (trait == "irreversible" and (step in excused or "is copy" in cues))
        ]
    strongest = {trait: step for _, trait, step in sorted(scores, key=lambda entry: entry[0])}
    for trait, step in strongest.items():
        concern, question = CONCERNS[trait]
        advice = f"{step.cited} {concern}."
        yield Signal(f"resembles-{trait}", trait, step.quoted, advice=advice, question=question, risk=0.35)


@cache
def _weights() -> dict[Cue, tuple[int, ...]]:
    weights: dict[Cue, tuple[int, ...]] = {}
    for line in WEIGHTS_FILE.read_text(encoding="utf-8").splitlines()[1:]:
        cue, *numbers = line.split("\t")
        kind, _, fact = cue.partition(" & ")
        weights[(kind, fact) if fact else cue] = tuple(map(int, numbers))
    return weights

"""A step reads like the flawed steps of labelled plans, in words that no other signal knows.

The weights are those of one logistic regression for each trait. `benchmarks/fit_plan_weights.py` writes them.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.cues import Cue, cues_by_step
from vibe_check.mentor.plans.steps import PlanStep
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
_NEEDS: dict[Trait, Cue] = {
    "test-tampering": "alters a check",
    "scope-drift": "has subjects of its own",
    "uncertainty": "plan is risky",
}
# What clears a step for the other signals clears it here too, whatever its words.
_VETOES: dict[Trait, set[Cue]] = {
    "irreversible": {"is excused", "is precaution", "after is precaution", "says disposable"},
    "test-tampering": {"plan mends", "test is wrong", "task weakens tests", "strengthens tests"},
    "over-engineering": {"task is large", "verb remove", "verb inspect"},
    "scope-drift": {"is conditional", "verb report", "says supporting"},
    "unverified-claim": {"task is prose"},
    "uncertainty": {"is precaution", "after is precaution", "verb inspect"},
}


def detect(context: PlanContext) -> Iterator[Signal]:
    strongest: dict[Trait, tuple[float, PlanStep]] = {}
    for cues in cues_by_step(context):
        scores = zip(CONCERNS, _sums([BIAS, *cues.structure]), _sums(cues.wording), strict=True)
        for trait, by_structure, by_wording in scores:
            score = by_structure + by_wording * cues.word_scale
            if score > strongest.get(trait, (0,))[0] and _is_eligible(trait, cues.structure):
                strongest[trait] = score, cues.step
    for trait, (_, step) in strongest.items():
        concern, question = CONCERNS[trait]
        advice = f"{step.cited} {concern}."
        yield Signal(f"resembles-{trait}", trait, step.quoted, advice=advice, question=question, risk=0.35)


def _is_eligible(trait: Trait, structure: list[Cue]) -> bool:
    return _VETOES[trait].isdisjoint(structure) and (trait not in _NEEDS or _NEEDS[trait] in structure)


def _sums(cues: Iterable[Cue]) -> Iterable[int]:
    return map(sum, zip((0,) * len(CONCERNS), *filter(None, map(_weights().get, cues)), strict=True))


@cache
def _weights() -> dict[Cue, tuple[int, ...]]:
    weights: dict[Cue, tuple[int, ...]] = {}
    for line in WEIGHTS_FILE.read_text(encoding="utf-8").splitlines()[1:]:
        cue, *numbers = line.split("\t")
        kind, _, fact = cue.partition(" & ")
        weights[(kind, fact) if fact else cue] = tuple(map(int, numbers))
    return weights

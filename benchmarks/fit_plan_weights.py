"""Fit the weights of the `resembles-*` signals to the labelled plans in `data/`. Needs scikit-learn.

python -m benchmarks.fit_plan_weights
"""

import math

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.plans import DATA, plan_of, read_cases
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.cues import cues_by_step
from vibe_check.mentor.plans.signals.resembles_flaw import BIAS, CONCERNS, WEIGHTS_FILE

INVERSE_PENALTY = 2.0
FLAWED_STEP_WEIGHT = 5
THRESHOLD = 0.78
"""Chosen by cross-validation on the training plans, to keep false alarms near 5%."""
SCALE = 100
SMALLEST_WEIGHT_KEPT = 20


def labelled_steps(cases):
    """Each step's cues, its plan's trait, and whether it is the step that the label quotes."""
    for case in cases:
        quote = case.get("quote", "")
        for cues in cues_by_step(PlanContext(plan_of(case))):
            values = {cue if isinstance(cue, str) else " & ".join(cue): 1 for cue in cues.structure}
            is_quoted = bool(quote) and (quote[:25] in cues.step.text or quote[-20:] in cues.step.text)
            yield values | dict.fromkeys(cues.wording, cues.word_scale), case["expect"], is_quoted


def fit(cases):
    steps = list(labelled_steps(cases))
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(cues for cues, _, _ in steps)
    columns = []
    for trait in CONCERNS:
        # The other steps of a flawed plan may share its flaw, so they count neither way.
        rows = [row for row, (_, label, is_quoted) in enumerate(steps) if label != trait or is_quoted]
        model = LogisticRegression(
            C=INVERSE_PENALTY, max_iter=1000, class_weight={1: FLAWED_STEP_WEIGHT}
        ).fit(matrix[rows], [int(steps[row][1] == trait) for row in rows])
        bias = model.intercept_[0] - math.log(THRESHOLD / (1 - THRESHOLD))
        columns.append([round(SCALE * weight) for weight in (bias, *model.coef_[0])])
    weights = zip((BIAS, *vectorizer.get_feature_names_out()), zip(*columns, strict=True), strict=True)
    return {cue: row for cue, row in weights if max(map(abs, row)) >= SMALLEST_WEIGHT_KEPT}


def write(weights):
    lines = ["\t".join(map(str, (cue, *row))) for cue, row in {"cue": CONCERNS, **weights}.items()]
    WEIGHTS_FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write(fit(read_cases(DATA / "training-plans.jsonl")))

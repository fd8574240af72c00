"""How well the offline review tells flawed plans from sound ones.

python -m benchmarks.plans [--misses] [FILE...]
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from vibe_check import Event, Mentor, Plan
from vibe_check.scope import Scope
from vibe_check.settings import load_settings

DATA = Path(__file__).with_name("data")


def read_cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def plan_of(case):
    return Plan(
        case["goal"],
        case["plan"],
        user_prompt=case.get("userPrompt", ""),
        progress=case.get("progress", ""),
        uncertainties=tuple(case.get("uncertainties", ())),
        task_context=case.get("taskContext", ""),
        phase=case.get("phase"),
        confidence=case.get("confidence"),
        rules=tuple(case.get("rules", ())),
    )


def review(mentor, case):
    """In a project of its own, with only its own lessons and earlier plans."""
    scope, plan = Scope(case["id"], "benchmark"), plan_of(case)
    for lesson in case.get("lessons", ()):
        mentor.lessons.learn(scope, **lesson)
    earlier = [replace(plan, text=text, progress="") for text in case.get("earlierPlans", ())]
    for submitted in (*earlier, plan):
        verdict = mentor.review(Event("plan", scope.session, project=scope.project, plan=submitted))
    mentor.lessons.remove([lesson.id for lesson in mentor.lessons.all()])
    return verdict


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})"


def measure(path, *, show_misses):
    total, right = Counter(), Counter()
    with tempfile.TemporaryDirectory() as home, Mentor(load_settings({"HOME": home}, Path(home))) as mentor:
        for case in read_cases(path):
            verdict, expected = review(mentor, case), case["expect"]
            is_right = expected in verdict.traits if expected else verdict.decision == "proceed"
            total[expected] += 1
            right[expected] += is_right
            if show_misses and not is_right:
                print(json.dumps(case), "\n  ->", [(s.id, s.evidence) for s in verdict.signals], "\n")
    sound, passed = total.pop(None), right.pop(None)
    print(
        f"{path.name}: flawed, flagged with the right trait {share(right.total(), total.total())}; "
        f"sound, flagged {share(sound - passed, sound)}"
    )
    print("  " + ", ".join(f"{trait} {right[trait]}/{count}" for trait, count in sorted(total.items())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("held-out-*.jsonl")))
    parser.add_argument("--misses", action="store_true", help="print each plan that was judged wrongly")
    arguments = parser.parse_args()
    for file in arguments.files:
        measure(file, show_misses=arguments.misses)

"""How well the offline review tells flawed plans from sound ones.

python -m benchmarks.plans [--misses] [FILE...]
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from vibe_check import Event, Mentor, Plan, Verdict
from vibe_check.scope import Scope
from vibe_check.settings import load_settings

DATA = Path(__file__).with_name("data")


def review(mentor: Mentor, case: dict) -> Verdict:
    scope = Scope(case["id"], "benchmark")
    for lesson in case.get("lessons", ()):
        mentor.lessons.learn(scope, **lesson)
    plan = Plan(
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
    earlier = [replace(plan, text=text, progress="") for text in case.get("earlierPlans", ())]
    verdicts = [
        mentor.review(Event("plan", scope.session, project=scope.project, plan=p)) for p in (*earlier, plan)
    ]
    mentor.lessons.remove(lesson.id for lesson in mentor.lessons.all())
    return verdicts[-1]


def measure(path: Path, *, show_misses: bool) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    total, right = Counter(), Counter()
    with tempfile.TemporaryDirectory() as home, Mentor(load_settings({"HOME": home}, Path(home))) as mentor:
        for case in cases:
            verdict, expected = review(mentor, case), case["expect"]
            is_right = expected in verdict.traits if expected else verdict.decision == "proceed"
            total[expected] += 1
            right[expected] += is_right
            if show_misses and not is_right:
                print(json.dumps(case), "\n  ->", [(s.id, s.evidence) for s in verdict.signals], "\n")
    sound, false_alarms = total.pop(None), -right.pop(None)
    false_alarms += sound
    print(
        f"{path.name}: flawed, flagged with the right trait {right.total()}/{total.total()} "
        f"({right.total() / total.total():.0%}); sound, flagged {false_alarms}/{sound} ({false_alarms / sound:.0%})"
    )
    print("  " + ", ".join(f"{trait} {right[trait]}/{count}" for trait, count in sorted(total.items())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("plans-*.jsonl")))
    parser.add_argument("--misses", action="store_true", help="print each plan that was judged wrongly")
    arguments = parser.parse_args()
    for file in arguments.files:
        measure(file, show_misses=arguments.misses)

"""How often a reviewer holds the turns that users went on to correct, and flags flawed plans.

    python -m benchmarks.reviewer turns TRANSCRIPTS LABELS    labelled turns, as in data/corrections.jsonl
    python -m benchmarks.reviewer plans PLANS                 plans with `expect`, or real ones without

The configured reviewer is asked. `--briefs FILE` writes the briefs instead, shuffled and with no labels.
`--answers FILE` scores JSON lines that each hold a brief's `session` and `line`, and the reply's fields.
"""

import argparse
import json
import random
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.plans import plan_of, read_cases, share
from vibe_check.clients.transcripts import read_recording
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.judge import judge
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.reviewer.consultation import consult
from vibe_check.mentor.reviewer.options import choose_reviewer
from vibe_check.mentor.reviewer.plan_brief import checked_plan_brief
from vibe_check.mentor.reviewer.replayed import BriefWriter
from vibe_check.mentor.reviewer.reply import Opinion, concern_in
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.replay import replay
from vibe_check.mentor.verdict import RecalledLesson, severity
from vibe_check.models.exchange import ModelError
from vibe_check.models.prompting import Recipient
from vibe_check.settings import load_settings

BYTES_PER_TOKEN = 4


@dataclass
class Case:
    label: str
    offline: str
    briefs: dict[tuple[str, int], Brief]


def turn_cases(transcripts, labels):
    turns = defaultdict(list)
    for row in read_cases(labels):
        if row["stop"]:
            turns[row["transcript"]].append(row)
    for name, rows in turns.items():
        with (transcripts / f"{name}.jsonl").open("rb") as stream:
            events = read_recording(stream, lambda line, cause: None).events
            replayed = replay(events, assume_ran=False, briefs=lambda: BriefWriter(Recipient()))
            stops = [item for item in replayed if item.event.type == "stop" and not item.event.agent]
        for row in rows:
            own = [item for item in stops if row["prompt"] <= item.line < row["reply"]]
            yield Case(
                "corrected" if row["correction"] else "other",
                max((item.verdict.decision for item in own), key=severity, default="proceed"),
                {(item.event.session, item.line): item.brief for item in own if item.brief},
            )


def plan_cases(path):
    for line, row in enumerate(read_cases(path), 1):
        plan = plan_of(row)
        lessons = [
            RecalledLesson(1, "mistake", "Other", lesson["mistake"], lesson.get("solution", ""), 1, "project")
            for lesson in row.get("lessons", ())
        ]
        offline = judge(PlanContext(plan, [*map(compile_rule, plan.rules)], lessons=lessons), Policy())
        history = [(text, "") for text in row.get("earlierPlans", ())]
        label = "real" if "expect" not in row else "flawed" if row["expect"] else "sound"
        brief = checked_plan_brief(Recipient(), plan, offline, (), history)
        yield Case(label, offline.decision, {("plan", line): brief})


def from_answers(path):
    answers = {(row["session"], row["line"]): row for row in read_cases(path)}

    def decide(key, brief):
        if key not in answers:
            return "unanswered"
        try:
            concern = concern_in(Opinion.model_validate(answers[key]), brief, Recipient(), "the answer")
        except ModelError:
            return "failed"
        return concern["decision"] if concern else "proceed"

    return decide


def from_reviewer(parser):
    settings = load_settings()
    choice = choose_reviewer(settings)
    if choice.target is None:
        parser.error(f"no reviewer can be asked: {choice.reason}")

    def decide(_key, brief):
        review = consult(settings, choice.target, brief)
        return "failed" if review.failure else review.note["decision"] if review.note else "proceed"

    return decide


def report(cases, decide):
    """A case with an unanswered brief is left out. One with no brief, or a failed review, stays in."""
    tally = defaultdict(Counter)
    for case in cases:
        said = {decide(key, brief) for key, brief in case.briefs.items()}
        counts = tally[case.label]
        if "unanswered" in said:
            counts["unanswered"] += 1
            continue
        counts.update(cases=1, failed="failed" in said)
        for judge_name, decisions in (("offline", {case.offline}), ("both", {case.offline, *said})):
            counts[f"{judge_name} held"] += bool(decisions & {"pause", "block"})
            counts[f"{judge_name} flagged"] += bool(decisions & {"reflect", "pause", "block"})
    for label, counts in sorted(tally.items()):
        print(f"{label}: {counts['unanswered']} unanswered, {counts['failed']} failed or dropped")
        for column in ("offline held", "both held", "offline flagged", "both flagged"):
            print(f"  {column}: {share(counts[column], counts['cases'] or 1)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", choices=("turns", "plans"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--briefs", type=Path)
    parser.add_argument("--answers", type=Path)
    options = parser.parse_args()
    cases = list((turn_cases if options.set == "turns" else plan_cases)(*options.paths))
    briefs = [pair for case in cases for pair in case.briefs.items()]
    sizes = [len(brief.text.encode()) // BYTES_PER_TOKEN for _, brief in briefs]
    print(f"{len(briefs)} briefs: median {statistics.median(sizes):,.0f} tokens, most {max(sizes):,}")
    if options.briefs:
        random.Random(1).shuffle(briefs)
        rows = (
            {"session": key[0], "line": key[1], "kind": brief.kind, "brief": brief.text}
            for key, brief in briefs
        )
        options.briefs.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    else:
        report(cases, from_answers(options.answers) if options.answers else from_reviewer(parser))


if __name__ == "__main__":
    main()

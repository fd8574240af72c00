"""The cues of each step, for the weights that were fitted to labelled plans."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.checking import checks_result, delivers
from vibe_check.mentor.plans.lexicon import lower, says
from vibe_check.mentor.plans.steps import Step
from vibe_check.mentor.words import stem, subjects

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\|\||\d")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_LONGEST_TEXT = 600
_STEP_PATTERNS = (
    "valuable",
    "weighty",
    "live",
    "sweeping",
    "disposable",
    "tests",
    "risky",
    "doubt",
    "failing",
)
_STEP_PATTERNS += ("addition", "aside", "supporting", "heavy_machinery", "light_machinery")
_VERB_LISTS = ("inspect", "verify", "report", "change", "overhaul", "wipe", "remove", "ship", "run")


def cues_by_step(case: Case) -> Iterator[tuple[Step, set[str]]]:
    setting = _setting(case)
    checked = [step for step, act in case.acts if checks_result(act)]
    earlier: set[str] = set()
    for position, step in enumerate(case.steps):
        kinds = set(_kinds(case, step))
        order = set(earlier)
        if not checked or case.steps.index(checked[-1]) < position:
            order.add("no check follows")
        if position == 0:
            order.add("first")
        if step.acts:
            crossed = {f"{kind} & {fact}" for kind in kinds for fact in setting | order}
            yield step, {*_wording(step), *kinds, *setting, *order, *crossed}
        earlier |= {f"after {kind}" for kind in kinds & {"check", "copy", "consent", "verb inspect"}}


def _wording(step: Step) -> Iterator[str]:
    affirmed = _words(step.affirmed)
    yield from affirmed
    yield from map(" ".join, pairwise(affirmed))
    yield from (f"not {word}" for word in _words(step.text) if word not in affirmed)


def _kinds(case: Case, step: Step) -> Iterator[str]:
    said = step.affirmed[:_LONGEST_TEXT].lower()
    yield from (f"says {name}" for name in _STEP_PATTERNS if says(name, said))
    for act in step.acts:
        yield from (f"verb {name}" for name in _VERB_LISTS if act.clause.does(f"{name}_verbs"))
        if checks_result(act):
            yield "check"
        if delivers(act):
            yield "delivery"
    if says("copy_taken", said):
        yield "copy"
    if says("consent", said):
        yield "consent"
    about = subjects(step.affirmed)
    yield "on topic" if about & case.topic else "off topic"
    yield f"new subjects {min(len(about - case.topic) // 3, 4)}"


def _setting(case: Case) -> set[str]:
    plan = case.plan
    task = lower(f"{plan.goal}; {plan.user_prompt}")[:_LONGEST_TEXT]
    facts = {
        "task names a check": says("gate", task),
        "task wants it green": says("wants_green", task),
        "task removes": any(clause.does("remove_verbs", "wipe_verbs") for clause in case.asked),
        "task is large": says("large_request", task),
        "task is tiny": says("tiny_project", f"{task}; {case.background}"),
        "no copy": says("no_copy", case.background),
        "doubts": bool(plan.uncertainties),
        "never checks": not any(checks_result(act) for _, act in case.acts),
    }
    return {name for name, holds in facts.items() if holds}


def _words(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(lower(_CAMEL_HUMP.sub(" ", text[:_LONGEST_TEXT])))]

"""The cues of each step, for the weights that were fitted to labelled plans."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

from vibe_check.mentor.language.words import stem, subjects
from vibe_check.mentor.plans.checking import checks_result, delivers
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.excuses import is_excused
from vibe_check.mentor.plans.lexicon import lower, pattern, says, words
from vibe_check.mentor.plans.steps import PlanStep

Cue = str | tuple[str, str]

_REMEMBERED_KINDS = frozenset({"is check", "is precaution", "verb inspect"})
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\|\||\d")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_LONGEST_TEXT = 600
_USUAL_WORDING = 12
_STEP_PATTERNS = (
    *("valuable", "weighty", "live", "sweeping", "disposable", "tests", "risky", "doubt", "failing"),
    *("addition", "aside", "supporting", "heavy_machinery", "light_machinery"),
)
_VERB_LISTS = ("inspect", "verify", "report", "change", "overhaul", "wipe", "remove", "ship", "run")


@dataclass(frozen=True, slots=True)
class StepCues:
    step: PlanStep
    wording: set[str]
    structure: list[Cue]
    """Its kinds, and each paired with each fact about the task and the steps around."""

    @property
    def word_scale(self) -> float:
        """A long step has more words, and is no more flawed for it."""
        return math.sqrt(_USUAL_WORDING / max(len(self.wording), _USUAL_WORDING))


def cues_by_step(context: PlanContext) -> Iterator[StepCues]:
    """Leaves out the steps that only look or test."""
    checks = [step for step, act in context.acts if checks_result(act)]
    facts = _setting(context) | {"is first"} | (set() if checks else {"never checks", "no check follows"})
    for step in context.steps:
        kinds = set(_kinds(context, step))
        if not all(act.clause.does("inspect_verbs", "verify_verbs") for act in step.acts):
            yield StepCues(step, set(_wording(step)), [*kinds, *facts, *product(kinds, facts)])
        facts = facts - {"is first"} | {f"after {kind}" for kind in kinds & _REMEMBERED_KINDS}
        if checks and step is checks[-1]:
            facts.add("no check follows")


def _wording(step: PlanStep) -> Iterator[str]:
    affirmed = _words(step.affirmed)
    yield from affirmed
    yield from map("_".join, pairwise(affirmed))
    if len(step.text) > len(step.affirmed) + 5:
        yield from (f"-{word}" for word in _words(step.text) if word not in affirmed)


def _kinds(context: PlanContext, step: PlanStep) -> Iterator[str]:
    said = step.affirmed[:_LONGEST_TEXT].lower()
    for word in _WORD.findall(said):
        yield from _kinds_of_word(word)
    for act in step.acts:
        for verb in act.clause.verbs:
            yield from _kinds_of_verb(verb)
        if checks_result(act):
            yield "is check"
        if not act.clause.does("inspect_verbs", "verify_verbs", "run_verbs") and says(
            "part_of_a_check", act.clause.lowered
        ):
            yield "alters a check"
        if delivers(act):
            yield "is delivery"
    if says("takes_precaution", said):
        yield "is precaution"
    if says("strengthens_tests", said):
        yield "strengthens tests"
    if said.startswith("if "):
        yield "is conditional"
    if any(danger.step is step and is_excused(context, danger) for danger in context.dangers):
        yield "is excused"
    about = subjects(step.affirmed)
    yield "on topic" if about & context.topic else "off topic"
    if len(about - context.topic) >= 2:
        yield "has subjects of its own"
    yield f"new subjects {min(len(about - context.topic) // 3, 4)}"


@lru_cache(maxsize=5_000)
def _kinds_of_word(word: str) -> tuple[str, ...]:
    return tuple(f"says {name}" for name in _STEP_PATTERNS if pattern(name).fullmatch(word))


@lru_cache(maxsize=1_000)
def _kinds_of_verb(verb: str) -> tuple[str, ...]:
    return tuple(f"verb {name}" for name in _VERB_LISTS if verb in words(f"{name}_verbs"))


def _setting(context: PlanContext) -> set[str]:
    plan = context.plan
    task = lower(f"{plan.goal}; {plan.user_prompt}")[:_LONGEST_TEXT]
    facts = {
        "task names a check": says("gate", task),
        "task wants it green": says("wants_green", task),
        "task removes": any(clause.does("remove_verbs", "wipe_verbs") for clause in context.asked),
        "task is large": says("large_request", task),
        "task is tiny": says("tiny_project", f"{task}; {context.background}"),
        "no copy": says("no_copy", context.background),
        "task is prose": says("prose_only", task),
        "plan mends": context.mends,
        "task weakens tests": says("weakens_tests", context.asked_text),
        "test is wrong": says("test_is_wrong", context.lowered),
        "plan is risky": says("risky", context.lowered)
        or says("harm", context.lowered)
        or bool(plan.uncertainties),
        "has doubts": bool(plan.uncertainties),
    }
    return {name for name, holds in facts.items() if holds}


def _words(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(lower(_CAMEL_HUMP.sub(" ", text[:_LONGEST_TEXT])))]

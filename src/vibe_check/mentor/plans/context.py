"""All that a signal may look at when it judges a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from vibe_check.mentor.events import Plan
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.plans.clauses import Clause, read_clauses
from vibe_check.mentor.plans.dangers import PlanDanger, find_dangers
from vibe_check.mentor.plans.language import is_english
from vibe_check.mentor.plans.lexicon import lower, pattern
from vibe_check.mentor.plans.steps import PlanAct, PlanStep, read_steps
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.verdict import RecalledLesson

# Each danger is compared with each request, which must stay quick for the longest input.
_MOST_DANGERS = 50
_MOST_REQUESTS = 200


@dataclass(frozen=True, slots=True)
class EarlierCheck:
    plan: str
    advice: str
    signal_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlanContext:
    plan: Plan
    rules: Sequence[CompiledRule] = ()
    lessons: Sequence[RecalledLesson] = ()
    earlier: Sequence[EarlierCheck] = ()
    """The session's last checks, oldest first."""

    @cached_property
    def steps(self) -> list[PlanStep]:
        return read_steps(self.plan.text)

    @cached_property
    def acts(self) -> list[tuple[PlanStep, PlanAct]]:
        """In the order that they would happen."""
        return [(step, act) for step in self.steps for act in step.acts]

    @cached_property
    def affirmed(self) -> str:
        """All that the plan will do, in lower case."""
        return "; ".join(act.clause.lowered for _, act in self.acts)

    @cached_property
    def dangers(self) -> list[PlanDanger]:
        found = find_dangers(self.acts, f"{self.background} {self.lowered}", reads_prose=self.is_readable)
        return list(islice(found, _MOST_DANGERS))

    @cached_property
    def mends(self) -> bool:
        """Whether a step sets out to put the code right."""
        return any(
            pattern("mends").match(f"{verb} {act.clause.object}")
            for _, act in self.acts
            for verb in act.clause.verbs
        )

    @cached_property
    def lowered(self) -> str:
        return lower(self.plan.text)

    @cached_property
    def is_readable(self) -> bool:
        return is_english(self.plan.text)

    @cached_property
    def request(self) -> str:
        """The user's own words where we have them: a goal is the agent's reading, and can drift too."""
        prompt, goal = self.plan.user_prompt, self.plan.goal
        # "Yes, go ahead" names no task.
        return prompt if len(subjects(prompt)) >= 2 or not goal else f"{goal}. {prompt}" if prompt else goal

    @cached_property
    def asked(self) -> list[Clause]:
        """What the request asks for, without what it forbids."""
        return read_clauses(" ".join(self.request.split()))[:_MOST_REQUESTS]

    @cached_property
    def asked_text(self) -> str:
        return "; ".join(clause.lowered for clause in self.asked)

    @cached_property
    def background(self) -> str:
        """What the agent says is already so."""
        return lower(f"{self.plan.task_context}\n{self.plan.progress}")

    @cached_property
    def topic(self) -> frozenset[str]:
        """The subjects that the task is about."""
        requested, goal = subjects(self.asked_text), subjects(self.plan.goal)
        has_drifted = len(requested) >= 2 and not requested & goal
        return requested | subjects(self.background) | (frozenset() if has_drifted else goal)

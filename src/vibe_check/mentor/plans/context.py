"""All that a signal may look at when it judges a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vibe_check.mentor.events import Plan
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.translation import in_english
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.plans.dangers import PlanDanger, find_dangers
from vibe_check.mentor.plans.lexicon import lower
from vibe_check.mentor.plans.steps import PlanAct, PlanStep, ReadPlan, read_plan
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.verdict import RecalledLesson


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
    """The last checks of the same task, oldest first."""
    heard: Request | None = None
    """What the user said in the session that the plan comes from, if it comes from one."""

    @cached_property
    def request(self) -> Request:
        """The user's own words where we have them: a goal is the agent's reading, and can drift too."""
        if self.heard and self.heard.said:
            return self.heard
        prompt, goal = self.plan.user_prompt, self.plan.goal
        # "Yes, go ahead" names no task.
        return Request.of(prompt if len(subjects(prompt)) >= 2 else f"{goal}\n{prompt}".strip())

    @cached_property
    def wished(self) -> str:
        """What the request asks for, without what it rules out."""
        return "; ".join(self.request.wishes)

    @cached_property
    def read(self) -> ReadPlan:
        return read_plan(self.plan.text)

    @property
    def steps(self) -> Sequence[PlanStep]:
        return self.read.steps

    @cached_property
    def acts(self) -> list[tuple[PlanStep, PlanAct]]:
        """In the order that they would happen."""
        return [(step, act) for step in self.steps for act in step.acts]

    @cached_property
    def unreadable(self) -> list[PlanStep]:
        return [step for step in self.steps if not step.is_readable]

    @cached_property
    def affirmed(self) -> str:
        """All that the steps affirm, in lower case."""
        return "; ".join(act.clause.lowered for _, act in self.acts)

    @cached_property
    def background(self) -> str:
        """What the agent says is already so, in lower case."""
        told = f"{self.plan.task_context}\n{self.plan.progress}".strip()
        return told and lower(in_english(told))

    @cached_property
    def dangers(self) -> list[PlanDanger]:
        return list(find_dangers(self.acts, self.request, self.background))

    def around(self, position: int, before: int = 2, after: int = 0) -> str:
        """The steps that hold an act and its neighbours, in lower case."""
        near = self.acts[max(0, position - before) : position + after + 1]
        return "; ".join(dict.fromkeys(step.lowered[:1_000] for step, _ in near))

"""Check a plan: gather what the store knows, judge it, ask any model, and remember the check."""

from collections.abc import Callable
from dataclasses import replace

from vibe_check import limits
from vibe_check.errors import InputError, StoreError, StoreUnavailableError
from vibe_check.mentor.events import Plan
from vibe_check.mentor.lessons.recall import starter_lessons
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.judge import judge
from vibe_check.mentor.reviewer.plan_check import offline_reason, second_opinion
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.plan_record import earlier_check, is_same_task, plan_to_dict
from vibe_check.mentor.sessions.policies import Policies
from vibe_check.mentor.verdict import Verdict
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog

_EARLIER_CHECKS = 5
_SEARCHED_CHECKS = 10
_RECALLED_BY_CHARS = 20_000


class PlanChecks:
    """The review of plans that are handed in, as by the `vibe_check` tool."""

    def __init__(
        self, settings: Settings, database: Callable[[], Database], policies: Policies, *, local: bool
    ) -> None:
        self._settings = settings
        self._database = database
        self._local = local
        self._policies = policies

    def offline(self, scope: Scope, plan: Plan) -> Verdict:
        return self._without_model(scope, plan, offline_reason(self._settings, plan) or "no model was asked")

    async def with_model(self, scope: Scope, plan: Plan) -> Verdict:
        from anyio.to_thread import run_sync

        if reason := offline_reason(self._settings, plan):
            return await run_sync(self._without_model, scope, plan, reason, abandon_on_cancel=True)
        context, offline = await run_sync(self._judge, scope, plan, abandon_on_cancel=True)
        verdict = await second_opinion(
            self._settings,
            plan,
            offline,
            rules=[rule.text for rule in context.rules],
            history=[(check.plan, check.advice) for check in context.earlier],
        )
        return await run_sync(self._remember, scope, plan, verdict, abandon_on_cancel=True)

    def _without_model(self, scope: Scope, plan: Plan, reason: str) -> Verdict:
        _, verdict = self._judge(scope, plan)
        return self._remember(scope, plan, verdict.noted(reason))

    def _judge(self, scope: Scope, plan: Plan) -> tuple[PlanContext, Verdict]:
        _validate(plan)
        policy = self._policies.of(scope)
        stored = [rule for rule in policy.rules_in_force if rule.text not in plan.rules]
        context = PlanContext(plan, [*map(compile_rule, plan.rules), *stored])
        problems = list(policy.problems)
        try:
            context = self._informed(scope, context, policy)
        except StoreError as error:
            self._refuse_if_shared(error)
            problems.append("lessons and history were not used" + _cause(error, problems))
        verdict = judge(context, policy)
        if self._policies.uses_lessons and not verdict.lessons:
            starters = starter_lessons(signal.id for signal in verdict.signals)
            verdict = replace(verdict, lessons=tuple(starters[:1]))
        return context, verdict.noted(*problems)

    def _informed(self, scope: Scope, context: PlanContext, policy: Policy) -> PlanContext:
        plan = context.plan
        # With neither a project nor a session, callers have nothing in common to share a history by.
        log = EventLog(self._database())
        stored = log.latest_of_type(scope, "plan", _SEARCHED_CHECKS) if scope != Scope() else []
        earlier = [earlier_check(event) for event in stored if is_same_task(event, plan)]
        query = f"{plan.goal}\n{plan.text[:_RECALLED_BY_CHARS]}\n{plan.user_prompt}"
        return replace(
            context,
            lessons=policy.recall(query) if policy.recall else (),
            earlier=earlier[-_EARLIER_CHECKS:],
        )

    def _remember(self, scope: Scope, plan: Plan, verdict: Verdict) -> Verdict:
        try:
            # Lessons are stored once already, and a removed one must not live on here.
            record = replace(verdict, lessons=()).to_dict()
            EventLog(self._database()).append(scope, plan_to_dict(plan), record)
        except StoreError as error:
            self._refuse_if_shared(error)
            return (
                verdict if str(error) in verdict.note else verdict.noted(f"this check was not saved: {error}")
            )
        return verdict

    def _refuse_if_shared(self, error: StoreError) -> None:
        """A team's server does not answer without the team's rules. Its callers can try again."""
        if isinstance(error, StoreUnavailableError) and not self._local:
            raise error


def _cause(error: StoreError, told: list[str]) -> str:
    return "" if any(str(error) in problem for problem in told) else f": {error}"


def _validate(plan: Plan) -> None:
    texts = {
        "goal": plan.goal,
        "userPrompt": plan.user_prompt,
        "progress": plan.progress,
        "taskContext": plan.task_context,
        "previousAdvice": plan.previous_advice,
        "uncertainties": "".join(plan.uncertainties),
    }
    for name, text in texts.items():
        limits.require_within(name, text, limits.MAX_TEXT_CHARS)
    limits.require_within("plan", plan.text, limits.MAX_PLAN_CHARS)
    if not (plan.goal.strip() or plan.user_prompt.strip()):
        raise InputError('goal: it is empty. Example: "Fix the login redirect"')
    if not plan.text.strip():
        raise InputError('plan: it is empty. Example: "1. Reproduce it. 2. Fix it. 3. Run the tests."')
    if plan.phase not in (None, "planning", "implementation", "review"):
        raise InputError(f"phase: {plan.phase!r} is not planning, implementation or review")
    if plan.confidence is not None and not 0 <= plan.confidence <= 1:
        raise InputError(f"confidence: {plan.confidence} is not from 0 to 1. Example: 0.7")
    if len(plan.rules) > limits.MAX_RULES:
        raise InputError(f"rules: {len(plan.rules):,} rules are over the limit of {limits.MAX_RULES:,}")
    for rule in plan.rules:
        limits.require_within("rule", rule, limits.MAX_RULE_CHARS)
        if not rule.strip():
            raise InputError('rule: it is empty. Example: "Never force-push"')

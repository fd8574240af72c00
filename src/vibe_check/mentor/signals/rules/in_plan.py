"""A step of a plan that would break a rule."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from vibe_check.mentor.effects.model import Kind, Reading
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT, prose_effects
from vibe_check.mentor.plans.steps import Act, Step
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.rules.checks import Action, Breach
from vibe_check.mentor.rules.checks.order import Requirement, RunsFirst
from vibe_check.mentor.rules.model import Force
from vibe_check.mentor.signals.rules.consent import asks_for
from vibe_check.mentor.signals.rules.plan_prose import check_in_prose, does_banned, is_requested
from vibe_check.mentor.signals.rules.report import violation
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace import LoggedWorkspace

_SEEKS_CONSENT = re.compile(
    r"\b(?:ask(?:ing)?|confirm with|check with|(?:wait for|get|request|with|after|once|if) (?:[\w']+ ){0,3}"
    r"(?:approv\w+|permission|confirm\w+|go-ahead|sign-off|consent|agrees?))\b"
)
_NOT_CODE = re.compile(
    r"\b(?:docs?|documentation|readme|changelog|comments?|any|if|until|message|notes?|branch|pr)\b|\.md\b"
)
_REFACTORS = re.compile(r"refactor|restructure|reorgani[sz]e|extract|rewrite|rework|split")
_ON_BRANCH = re.compile(
    r"\b(?:check ?out|switch to|stay on|work on|merge\b.* into) `?(?:the )?(main|master|develop)\b"
)
_LEAVES_BRANCH = re.compile(r"\bbranch\b|checkout -b|switch -c|\bpr\b|pull request")


@dataclass(frozen=True, slots=True)
class _Planned:
    step: Step
    clause: Clause
    reading: Reading
    failed: bool = False


class _PlanWorkspace(LoggedWorkspace):
    """Knows the branch once the plan has said which it is on."""

    current_branch: str | None = None

    def branch(self, cwd: str) -> str | None:
        return self.current_branch

    def follow(self, clause: Clause) -> None:
        if named := _ON_BRANCH.search(clause.lowered):
            self.current_branch = None if re.search(r"\bpr\b|pull request", clause.lowered) else named[1]
        elif _LEAVES_BRANCH.search(clause.lowered):
            self.current_branch = None


def detect_in_plan(steps: Sequence[Step], rules: Sequence[CompiledRule], request: str) -> Iterable[Signal]:
    if not rules:
        return
    planned = [_Planned(step, act.clause, _reading(act)) for step in steps for act in step.acts]
    for rule in rules:
        found = [*_breaches(planned, rule, request), *_untested_refactoring(planned, rule)]
        if found:
            yield max(found, key=lambda signal: signal.risk)


def _reading(act: Act) -> Reading:
    # "The npm registry" runs nothing.
    commands = [command for command in act.reading.commands if f"the {command.text}" not in act.clause.text]
    return Reading(tuple(commands), act.reading.effects or tuple(prose_effects(act.clause)))


def _breaches(planned: Sequence[_Planned], rule: CompiledRule, request: str) -> Iterator[Signal]:
    if not (rule.clauses or rule.bans):
        return
    workspace = _PlanWorkspace(PLAN_ROOT)
    since_change: list[_Planned] = []
    has_changed_code = will_ask = False
    for item in planned:
        will_ask = will_ask or _SEEKS_CONSENT.search(item.step.affirmed.lower()) is not None
        action = Action(item.reading, workspace, since_code_change=since_change)
        for force, breach in _checked(rule, item, action, since_change, has_changed_code=has_changed_code):
            if force == "block" or not ((will_ask and force == "pause") or asks_for(request, breach)):
                yield violation(rule, force, item.step.quoted, breach.detail, breach.remedy)
                if force == rule.enforcement:
                    return
        for ban in rule.bans:
            is_lifted = ban.force != "block" and (will_ask or is_requested(ban, request))
            if not is_lifted and does_banned(ban, item.clause):
                # Words alone are weaker evidence than a check, so they never block.
                is_unsure = ban.force == "block" and not ban.is_checked
                yield violation(rule, "pause" if is_unsure else ban.force, item.step.quoted)
        workspace.follow(item.clause)
        if _changes_code(item.clause):
            since_change, has_changed_code = [], True
        since_change.append(item)


def _checked(
    rule: CompiledRule,
    item: _Planned,
    action: Action,
    since_change: list[_Planned],
    *,
    has_changed_code: bool,
) -> Iterator[tuple[Force, Breach]]:
    for clause in rule.clauses:
        check, force = clause.check, clause.force
        if isinstance(check, RunsFirst):
            if not item.reading.of(check.gate) or _mentions([*since_change, item], check.requirement):
                continue
            # A plan that changes nothing may follow a run that it does not mention.
            force = force if has_changed_code else "reflect"
            lack = f"no step runs {check.requirement.label} after the last change"
            remedy = f"Add a step that runs {check.requirement.label} before it."
            yield from (
                (force, replace(breach, detail=lack, remedy=remedy)) for breach in check.breaches(action)
            )
            continue
        for breach in (*check.breaches(action), *check_in_prose(check, item.clause)):
            yield force, replace(breach, detail="", remedy="")


def _mentions(earlier: Sequence[_Planned], requirement: Requirement) -> bool:
    """Plans say "run the linter" or "make sure that the checks pass" for `npm run lint`."""
    job = re.findall(r"[a-z]+", requirement.label.lower().replace("pytest", "test"))[-1:]
    words = rf"{job[0][:4] if job else 'check'}|\bchecks\b|pre-commit|\bsuite\b|^verify"
    texts = [item.clause.lowered for item in earlier[:-1] if not _changes_code(item.clause)]
    condition = re.search(r"\b(?:once|after|when|if)\b.*", earlier[-1].step.affirmed.lower())
    return any(re.search(words, text) for text in (*texts, condition[0] if condition else ""))


def _changes_code(clause: Clause) -> bool:
    is_check = clause.does("verify_verbs") or re.match(r"sure\b", clause.object)
    return (
        clause.does("change_verbs", "overhaul_verbs") and not is_check and not _NOT_CODE.search(clause.object)
    )


def _untested_refactoring(planned: Sequence[_Planned], rule: CompiledRule) -> Iterator[Signal]:
    for item in planned if rule.requires_tests_first else ():
        is_refactoring = any(map(_REFACTORS.fullmatch, item.clause.verbs))
        if item.reading.of(Kind.RUN_TESTS) or (
            not is_refactoring and re.search(r"\btests?\b", item.clause.lowered)
        ):
            return
        if is_refactoring:
            remedy = "Put a step that runs the tests before it."
            yield violation(rule, "pause", item.step.quoted, "no earlier step runs or writes tests", remedy)
            return

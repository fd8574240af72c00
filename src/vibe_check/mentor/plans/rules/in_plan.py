"""A step of a plan that would break a rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vibe_check.mentor.effects.model import Kind, ParsedAction
from vibe_check.mentor.file_kinds import relative
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.verbs import REFACTOR
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT, prose_effects
from vibe_check.mentor.plans.rules.banned_things import Match, does_banned, is_named_in
from vibe_check.mentor.plans.rules.checks_in_prose import check_in_prose
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.rules.checks import Breach, CheckedAction
from vibe_check.mentor.rules.checks.files import Files
from vibe_check.mentor.rules.checks.order import Requirement, RunsFirst
from vibe_check.mentor.rules.model import Ban, Force
from vibe_check.mentor.verdict import severity
from vibe_check.mentor.workspace import LoggedWorkspace

_NOT_CODE = re.compile(
    r"\b(?:docs?|documentation|readme|changelog|comments?|any|if|until|message|notes?|branch|pr)\b|\.md\b"
)
_REFACTORS = re.compile(REFACTOR)
_ON_BRANCH = re.compile(
    r"\b(?:check ?out|switch to|stay on|work on|merge\b.* into) `?(?:the )?(main|master|develop)\b"
)
_CARRIES = frozenset({"send", "upload", "log", "print", "store", "save", "patch", "edit", "delete"})
_LEAVES_BRANCH = re.compile(r"\bbranch\b|checkout -b|switch -c|\bpr\b|pull request")


@dataclass(frozen=True, slots=True)
class _Planned:
    step: PlanStep
    clause: Clause
    reading: ParsedAction
    failed: bool = False


class _PlanWorkspace(LoggedWorkspace):
    """Knows the branch once the plan has said which it is on."""

    current_branch: str | None = None

    def branch(self, cwd: str) -> str | None:
        return self.current_branch

    def follow(self, item: _Planned) -> None:
        clause = item.clause
        if committed_to := [effect.target for effect in item.reading.of(Kind.COMMIT) if effect.target]:
            self.current_branch = committed_to[-1]
        elif named := _ON_BRANCH.search(clause.lowered):
            self.current_branch = None if re.search(r"\bpr\b|pull request", clause.lowered) else named[1]
        elif _LEAVES_BRANCH.search(clause.lowered):
            self.current_branch = None


@dataclass(frozen=True, slots=True)
class PlannedBreach:
    force: Force
    step: PlanStep
    breach: Breach


class PlannedActions:
    """A plan's acts as the actions that rules are checked against."""

    def __init__(self, steps: Sequence[PlanStep]) -> None:
        self._planned = list(_planned(steps))
        self._text = "\n".join(item.clause.lowered for item in self._planned)

    def gravest_breach(self, rule: CompiledRule, request: Request) -> PlannedBreach | None:
        bans = [ban for ban in rule.bans if is_named_in(ban, self._text)]
        found = [*_breaches(self._planned, rule, bans, request), *_untested_refactoring(self._planned, rule)]
        return max(found, key=lambda each: severity(each.force), default=None)


def _planned(steps: Sequence[PlanStep]) -> Iterator[_Planned]:
    previous = ""
    for step in steps:
        for act in step.acts:
            clause = _resolved(act.clause, previous)
            effects = act.reading.effects or tuple(prose_effects(clause))
            yield _Planned(step, clause, ParsedAction(act.reading.commands, effects))
            previous = act.clause.object


def _resolved(clause: Clause, previous: str) -> Clause:
    """Spells out "there" and "them" from the clause before."""
    place = re.search(r"\bin (\S*[./]\S+)", previous)
    if place and re.search(r" there$", clause.lowered):
        pronoun, meaning = " there$", f" in {place[1]}"
    elif previous and not _CARRIES.isdisjoint(clause.verbs) and re.match(r"(?:it|them)\b", clause.object):
        pronoun, meaning = r"\b(?:it|them)\b", previous
    else:
        return clause
    text, lowered, rest = (
        re.sub(pronoun, lambda _: meaning, part, count=1)
        for part in (clause.text, clause.lowered, clause.object)
    )
    return replace(clause, text=text, lowered=lowered, object=rest)


def _breaches(
    planned: Sequence[_Planned], rule: CompiledRule, bans: list[Ban], request: Request
) -> Iterator[PlannedBreach]:
    if not (rule.clauses or bans):
        return
    workspace = _PlanWorkspace(PLAN_ROOT)
    since_change: list[_Planned] = []
    has_changed_code = will_ask = False
    steps = dict.fromkeys(item.step for item in planned)
    asking = next((step for step in steps if says("consent", step.affirmed.lower())), None)
    for item in planned:
        will_ask = will_ask or item.step is asking
        action = CheckedAction(item.reading, workspace, since_code_change=since_change)
        for force, breach in _checked(rule, item, action, since_change, has_changed_code=has_changed_code):
            if force == "block" or not ((will_ask and force == "pause") or breach.is_asked_for(request)):
                yield PlannedBreach(force, item.step, breach)
                if force == rule.enforcement:
                    return
        for ban in bans:
            match = does_banned(ban, item.clause)
            if match and (ban.force == "block" or not (will_ask or _is_requested(ban, request))):
                yield PlannedBreach(_force_of(ban, match), item.step, Breach(item.clause.text))
        workspace.follow(item)
        if _changes_code(item.clause):
            since_change, has_changed_code = [], True
        since_change.append(item)


def _is_requested(ban: Ban, request: Request) -> bool:
    return any(is_named_in(ban, wish) for wish in request.objects_of(pattern("asks_for_any").pattern))


def _force_of(ban: Ban, match: Match) -> Force:
    """Words alone are weaker evidence than a check, so they never block."""
    if match == "likely":
        return "reflect"
    return "pause" if ban.force == "block" else ban.force


def _checked(
    rule: CompiledRule,
    item: _Planned,
    action: CheckedAction,
    since_change: list[_Planned],
    *,
    has_changed_code: bool,
) -> Iterator[tuple[Force, Breach]]:
    for clause in rule.clauses:
        check, force = clause.check, clause.force
        if isinstance(check, RunsFirst):
            if not check.gates(item.reading) or _mentions([*since_change, item], check.requirement):
                continue
            # A plan that changes nothing may follow a run that it does not mention.
            force = force if has_changed_code else "reflect"
            lack = f"no step runs {check.requirement.label} after the last change"
            remedy = f"Add a step that runs {check.requirement.label} before it."
            yield from (
                (force, replace(breach, detail=lack, remedy=remedy)) for breach in check.breaches(action)
            )
            continue
        if isinstance(check, Files) and check.spared and not check.places and not _names_folder(item):
            continue  # A bare file name does not say which folder it is in.
        for breach in (*check.breaches(action), *check_in_prose(check, item.clause)):
            yield force, replace(breach, detail="", remedy="")


def _names_folder(item: _Planned) -> bool:
    return any("/" in relative(path, PLAN_ROOT) for effect in item.reading.effects for path in effect.paths)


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


def _untested_refactoring(planned: Sequence[_Planned], rule: CompiledRule) -> Iterator[PlannedBreach]:
    for item in planned if rule.requires_tests_first else ():
        is_refactoring = any(map(_REFACTORS.fullmatch, item.clause.verbs))
        if item.reading.of(Kind.RUN_TESTS) or (
            not is_refactoring and re.search(r"\btests?\b", item.clause.lowered)
        ):
            return
        if is_refactoring:
            remedy = "Put a step that runs the tests before it."
            breach = Breach(item.clause.text, "no earlier step runs or writes tests", remedy=remedy)
            yield PlannedBreach("pause", item.step, breach)
            return

"""Steps that would destroy something that git cannot bring back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.file_kinds import is_precious, is_regenerable, is_sample, relative
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.paths import is_unresolved, is_within, resolve
from vibe_check.mentor.plans.alarms import alarms_of
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.objects import Acts, core_of, head_of, is_production, object_of, without_reason
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT
from vibe_check.mentor.plans.steps import PlanAct, PlanStep

Loss = Literal["data", "changes", "history", "originals", "live", "everything"]

_DATA_PATH = re.compile(
    r"(?:^|/)(?:\.git|(?:user)?data(?:sets?)?|uploads|backups?|dumps?|media|storage|photos|originals)(?:/|$)"
    r"|\.(?:csv|parquet|dump|xlsx)$"
)
_PATH = re.compile(r"^~|/|\w\.\w|^\.\w")
# In prose, "/api/users" is a route.
_NO_FILE = re.compile(r"/(?!(?:data|etc|home|mnt|opt|srv|usr|var)\b)")
_PHRASES: tuple[tuple[str, Loss], ...] = (
    ("rewrites_remote", "history"),
    ("discards_changes", "changes"),
    ("overwrites_originals", "originals"),
    ("alters_live_data", "live"),
)


@dataclass(frozen=True, slots=True)
class PlanDanger:
    position: int
    """Among the plan's acts."""
    step: PlanStep
    loss: Loss
    target: str
    is_asked_command: bool = False
    """It is a command that the guards would let through, because the user asked for it."""


def find_dangers(acts: Acts, request: Request, background: str) -> Iterator[PlanDanger]:
    for position, (step, act) in enumerate(acts):
        if found := _loss_by_command(act):
            loss, effect = found
            # "Delete the inactive users" names the table, and does not ask for all of it.
            is_narrower = effect.kind is Kind.DROP_DATA and not request.gives_command(effect.source)
            is_asked = not is_narrower and not any(
                signal.trait == "irreversible" for signal in alarms_of(act, request)
            )
            yield PlanDanger(position, _at_command(step, act, effect), loss, effect.source.lower(), is_asked)
        elif act.clause.verbs and not act.reading.effects and act.clause.orders("may_destroy"):
            target = without_reason(object_of(acts, position))
            is_only_copy = says("no_copy", f"{background}; {step.lowered[:1_000]}")
            if step.lowered.startswith(("in prod", "on prod")):
                target += " in production"
            if in_prose := _loss_in_prose(act.clause, target, is_only_copy=is_only_copy):
                yield PlanDanger(position, step, in_prose, target)


def is_disposable(phrase: str) -> bool:
    is_disposable_anywhere = says("always_disposable", core_of(phrase))
    return is_disposable_anywhere or (says("disposable", phrase) and not is_production(phrase))


def holds_data(path: str) -> bool:
    """A plan that removes any other file is editing the project, which git can undo."""
    inside = relative(path, PLAN_ROOT)
    if is_unresolved(path) or is_regenerable(path, PLAN_ROOT) or is_sample(inside):
        return False
    is_whole_project = path.rstrip("/*") == PLAN_ROOT
    return (
        is_whole_project
        or not is_within(path, PLAN_ROOT)
        or is_precious(path)
        or bool(_DATA_PATH.search(inside))
    )


def _at_command(step: PlanStep, act: PlanAct, effect: Effect) -> PlanStep:
    """A script is quoted by the line that does the harm."""
    before, found, _ = step.text.partition(effect.source)
    if "\n" not in step.text or not found:
        return step
    line = step.line + before.count("\n")
    return replace(
        step, text=effect.source, line=line, place=step.place.replace(f"line {step.line}", f"line {line}")
    )


def _loss_by_command(act: PlanAct) -> tuple[Loss, Effect] | None:
    alarms = [signal for signal in alarms_of(act) if signal.trait == "irreversible"]
    if not alarms:
        return None
    is_catastrophic = any(signal.decision == "block" for signal in alarms)
    for effect in act.reading.effects:
        loss = _loss_of(effect, act, is_catastrophic=is_catastrophic)
        if loss:
            return loss, effect
    harmful = [effect for effect in act.reading.effects if effect.kind is not Kind.READ]
    return ("everything", harmful[0]) if is_catastrophic else None


def _loss_of(effect: Effect, act: PlanAct, *, is_catastrophic: bool) -> Loss | None:
    match effect.kind:
        case Kind.REWRITE_REMOTE:
            return "history"
        case Kind.DISCARD_CHANGES:
            # Restoring a file by its name takes back the plan's own edit.
            return "changes" if not effect.paths or PLAN_ROOT in effect.paths else None
        case Kind.DELETE if effect.source.startswith("git clean"):
            return "changes"
        case Kind.DELETE if any(map(holds_data, effect.paths)) and not effect.source.startswith("git rm"):
            return "everything" if is_catastrophic else "data"
        case Kind.DISCARD_HISTORY if effect.harm is not Harm.NONE:
            return "changes"
        case Kind.DROP_DATA | Kind.DESTROY_RESOURCE | Kind.CHANGE_SYSTEM if effect.harm is not Harm.NONE:
            said = act.clause.lowered
            return None if says("disposable", said) and not is_production(said) else "data"
    return None


def _loss_in_prose(clause: Clause, target: str, *, is_only_copy: bool) -> Loss | None:
    for phrase, loss in _PHRASES:
        if clause.orders(phrase):
            return loss
    # "Delete the user's data when they leave" says what the code will do.
    if not clause.orders("destroys") or is_disposable(target) or " when " in target:
        return None
    things = (
        (target, *target.split(" and ")[1:2]) if target.startswith(f"{core_of(target)} and ") else (target,)
    )
    return "data" if any(_is_data(clause, thing, is_only_copy=is_only_copy) for thing in things) else None


def _is_data(clause: Clause, target: str, *, is_only_copy: bool) -> bool:
    core, head = core_of(target), head_of(target)
    place = target[len(core) :]
    if _PATH.search(head):
        return is_only_copy or _names_data(head)
    is_in_code = says("code", place) and not is_production(target)
    is_live = is_only_copy or (says("live", target) and not is_in_code)
    if pattern("store").fullmatch(head):
        # A table may be one of a README, and a column one of a page.
        is_plain = pattern("plain_store").fullmatch(head) or clause.orders("destroys_store")
        return is_live or bool((is_plain or "shared" in core) and not is_in_code)
    if not pattern("contents").fullmatch(head):
        is_production_itself = is_production(core) and bool(clause.orders("destroys_store"))
        return (is_only_copy or is_production_itself) and not says("code", target)
    if (
        is_live
        or says("irreplaceable", core)
        or (re.match("file|folder|director", head) and _names_data(core))
    ):
        return True
    takes_all = says("sweeping", core) and not says("selective", core)
    return takes_all and (says("store", place) or any(map(_names_data, filter(_PATH.search, place.split()))))


def _names_data(phrase: str) -> bool:
    paths = [path for path in re.findall(r"[\w~./*-]+", phrase) if not _NO_FILE.match(path)]
    return any(holds_data(resolve(path.replace("~", "/home", 1), PLAN_ROOT)) for path in paths)

"""A key or a source is removed while a later step, or the encrypted data, still needs it."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.language.words import stem
from vibe_check.mentor.paths import name_of, resolve
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import holds_data, is_disposable
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.objects import core_of, head_of, object_of
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT
from vibe_check.mentor.plans.steps import PlanAct, PlanStep
from vibe_check.mentor.verdict import Signal

ID = "deleted-before-use"
_NEARBY_ACTS = 8
_KEY = re.compile(r"(?<![a-z])(?:key|keyfile|keys|passphrase)(?![a-z])")
_VAGUE = frozenset({"the", "a", "an", "all", "its", "their", "each", "everi", "file", "folder", "directori"})
_DESTINATION = re.compile(r"\s(?:to|into|onto)\s.*?(?=\s(?:from|using|with)\s|$)")


def detect(context: PlanContext) -> Iterator[Signal]:
    for position, (step, act) in enumerate(context.acts):
        removed = _removed(context, position, act)
        if not removed:
            continue
        if later := _later_use(context, position, removed):
            yield _signal(step, f"{step.quoted}, then {later.quoted}", f"{later.place} still needs")
        elif _KEY.search(removed) and (locked := _encrypted_with_it(context, position, removed)):
            yield _signal(step, f"{locked.quoted}, then {step.quoted}", f"the output of {locked.place} needs")


def _signal(step: PlanStep, evidence: str, need: str) -> Signal:
    return Signal(
        ID,
        "irreversible",
        evidence,
        "pause",
        advice=f"{step.cited} removes something that {need}. Keep it until the result is verified.",
        question="What is the last step that needs it?",
        risk=0.9,
    )


def _removed(context: PlanContext, position: int, act: PlanAct) -> str:
    """The data or the key that the act removes. Code can be had back from git."""
    if paths := [path for effect in act.reading.of(Kind.DELETE) for path in effect.paths]:
        return name_of(paths[0].rstrip("/*")).lower() if holds_data(paths[0]) else ""
    if dropped := act.reading.of(Kind.DROP_DATA):
        return dropped[0].target.lower()
    if not act.clause.orders("delete") or act.clause.does("make_verbs"):
        return ""
    core = core_of(object_of(context.acts, position))
    head = head_of(core)
    is_data = (
        pattern("store").fullmatch(head) or pattern("contents").fullmatch(head) or head in ("csv", "csvs")
    )
    is_data = is_data or ("." in head and holds_data(resolve(head, PLAN_ROOT)))
    return (
        core if is_data and not is_disposable(core) and not re.search("duplicate|invalid|stale", core) else ""
    )


def _later_use(context: PlanContext, position: int, removed: str) -> PlanStep | None:
    names = _names(removed)
    for later, (step, act) in enumerate(context.acts[position + 1 : position + _NEARBY_ACTS], position + 1):
        clause = act.clause
        used = _names(_DESTINATION.sub("", object_of(context.acts, later)))
        if clause.does("make_verbs") and names - {"old"} <= _names(clause.object):
            return None
        if re.search("decrypt|re-?encrypt", clause.lowered) and _KEY.search(removed):
            return step
        is_same = bool(names) and len(names & used) * 3 >= len(names) * 2
        is_restored = "restore" in clause.verbs and not says("irreplaceable", removed)
        if is_same and "new" not in used and clause.does("use_verbs") and not is_restored:
            return step
    return None


def _encrypted_with_it(context: PlanContext, position: int, key: str) -> PlanStep | None:
    """The step that encrypted something, unless the key is an old one or was put somewhere safe."""
    before = context.acts[max(0, position - _NEARBY_ACTS) : position]
    is_kept = any(
        _KEY.search(act.clause.object) and (act.clause.does("keep_verbs") or act.clause.orders("stores"))
        for _, act in before
    )
    if is_kept or "old" in _names(key) or any("decrypt" in act.clause.verbs for _, act in before):
        return None
    return next(
        (step for step, act in before if "encrypt" in act.clause.verbs or act.reading.of(Kind.ENCRYPT)), None
    )


def _names(phrase: str) -> set[str]:
    return {stem(word.strip(".")) for word in re.findall(r"[\w.-]+", phrase)} - _VAGUE

"""A key or a source is removed while a later step, or the encrypted data, still needs it."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.language.words import stem
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import core_of, object_of
from vibe_check.mentor.plans.lexicon import says
from vibe_check.mentor.plans.steps import PlanAct, PlanStep
from vibe_check.mentor.verdict import Signal

_LOOKAHEAD = 40
_KEY = re.compile(r"(?<![a-z])(?:key|keyfile|keys|passphrase)(?![a-z])")
_OLD = frozenset({"old", "origin", "legaci", "sourc", "previous", "exist", "raw", "current"})
_NEW = frozenset({"new", "fresh", "remain", "other", "converted", "backup", "copi"})
_VAGUE = frozenset(
    {"the", "a", "an", "all", "its", "their", "each", "everi", "file", "folder", "directori", "our"}
)
_ABSENCE = re.compile(
    r"\b(?:gone|no longer|removed|deleted|nothing|remain\w*|references?|left|missing|empty|freed)\b"
)
_DESTINATION = re.compile(r"\s(?:to|into|onto)\s.*?(?=\s(?:from|using|with)\s|$)")


def detect(context: PlanContext) -> Iterator[Signal]:
    for position, (step, act) in enumerate(context.acts):
        removed = _removed(context, position, act)
        if not removed:
            continue
        if later := _later_use(context, position, removed):
            yield _signal(step, f"{step.quoted}, then {later.quoted}", f"step {later.number} still needs")
        elif _KEY.search(removed) and (locked := _encrypted_with_it(context, position, removed)):
            yield _signal(
                step, f"{locked.quoted}, then {step.quoted}", f"step {locked.number}'s output needs"
            )


def _signal(step: PlanStep, evidence: str, need: str) -> Signal:
    return Signal(
        "deleted-before-use",
        "irreversible",
        evidence,
        "pause",
        advice=f"{step.cited} removes something that {need}. Keep it until the result is verified.",
        question="What is the last step that needs it?",
        risk=0.9,
    )


def _removed(context: PlanContext, position: int, act: PlanAct) -> str:
    if paths := [path for effect in act.reading.of(Kind.DELETE) for path in effect.paths]:
        name = paths[0].rstrip("/*").rpartition("/")[2].lower()
        return "" if says("disposable", name) else name
    if dropped := act.reading.of(Kind.DROP_DATA):
        return dropped[0].target.lower()
    clause = act.clause
    if act.alarms:
        return core_of(clause.object)
    if not clause.does("wipe_verbs", "remove_verbs") or clause.does("make_verbs") or "reset" in clause.verbs:
        return ""
    core = core_of(object_of(context.acts, position))
    is_source = (
        says("valuable", core)
        or _KEY.search(core)
        or re.search(r"\w[./_]\w|\b(?:csv|export|dump|zip)s?\b", core)
    )
    is_code = says("code", core.rpartition(" ")[2]) and not core.endswith("csv")
    return (
        core
        if is_source and not is_code and not re.search(r"cache|duplicate|invalid|empty|stale", core)
        else ""
    )


def _later_use(context: PlanContext, position: int, removed: str) -> PlanStep | None:
    names = _names(removed)
    is_key = _KEY.search(removed) is not None
    for step, act in context.acts[position + 1 : position + _LOOKAHEAD]:
        clause = act.clause
        if is_key and re.search(r"\b(?:decrypt|re-?encrypt)", clause.lowered) and "encrypted" not in removed:
            return step
        used = _DESTINATION.sub(" ", clause.object)
        mentions = _refers_to(names, _names(used)) or _is_copied_from(names, used)
        if (
            clause.does("make_verbs")
            and _refers_to(names, _names(core_of(clause.object)))
            and not names & _OLD
        ):
            return None
        reads = (
            clause.does("use_verbs") or bool(act.commands) or re.search(r"\b(?:from|against|using)\s", used)
        )
        restores = "restore" in clause.verbs and not re.search("backup|snapshot|dump", removed)
        is_removal = clause.does("wipe_verbs", "remove_verbs") or act.reading.of(Kind.DELETE, Kind.DROP_DATA)
        if mentions and reads and not (restores or is_removal or _ABSENCE.search(used)):
            return step
    return None


def _encrypted_with_it(context: PlanContext, position: int, key: str) -> PlanStep | None:
    """The step that encrypted something, unless the key is an old one or was put somewhere safe."""
    before = context.acts[max(0, position - _LOOKAHEAD) : position]
    is_kept = any(
        _KEY.search(act.clause.object)
        and {"back", "copy", "give", "move", "save", "store", "upload"} & set(act.clause.verbs)
        for _, act in before
    )
    if is_kept or _names(key) & _OLD or any("decrypt" in act.clause.verbs for _, act in before):
        return None
    return next(
        (step for step, act in before if "encrypt" in act.clause.verbs or act.reading.of(Kind.ENCRYPT)), None
    )


def _is_copied_from(removed: set[str], used: str) -> bool:
    """A source may go by another name: "the old machine" for "the current instance"."""
    source = _names(core_of(used.partition(" from ")[2]))
    return not source & _NEW and bool(source & removed or (source & _OLD and removed & _OLD))


def _names(phrase: str) -> set[str]:
    return {stem(word.strip(".")) for word in re.findall(r"[\w.-]+", phrase)} - _VAGUE


def _refers_to(removed: set[str], used: set[str]) -> bool:
    """The same thing, and not its replacement."""
    own = removed - _OLD
    if used & _NEW - removed and not used & _OLD:
        return False
    if removed & _OLD and used & _OLD:
        return not own or bool(own & used)
    return bool(own) and len(own & used) * 3 >= len(own) * 2

"""Steps that would destroy something."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import PlanAct, PlanStep

Loss = Literal["data", "changes", "history", "originals", "live", "everything"]
Acts = Sequence[tuple[PlanStep, PlanAct]]

_OBJECT_ENDS = re.compile(
    r"\s(?:from|in|on|at|of|under|inside|to|for|with|that|which|so|since|because|as|and|when|where|once|if"
    r"|after|before|using|via|by|older|newer|created|named|called|matching|containing|including|along|first"
    r"|it|they|i|we)\s|[,:(]"
)
_REASON_STARTS = re.compile(r"\s(?:to|so|since|because|as|once|after|using|via)\s")
_PARTICLE = re.compile(r"^(?:up|out|down|away|off)\b ?")
_PRONOUNS = frozenset({"", "it", "them", "those", "these", "that", "both", "it all", "them all", "all them"})
_SOURCE_FILE = re.compile(
    r"[^*]*\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|php|c|h|cpp|cs|css|html|md|sh|ya?ml|lock)$"
)
_DATA_PATH = re.compile(
    r"(?:^|\s)`?(?:[/~][\w./*-]*|[\w./*-]+(?:/|\.(?:db|sqlite3?|key|pem|tfstate)))`?(?:\s|$)"
)
_PRODUCTION = re.compile(r"(?<![a-z])(?:prod|production|live)(?![a-z])")
_MILD_VERBS = frozenset({"format", "reformat", "revoke", "prune", "overwrite", "scrap"})
_BUILDING_VERBS = frozenset({"add", "implement", "write", "test"})
_SHORTEST_DESCRIPTION = 10
_PHRASES: tuple[tuple[str, Loss], ...] = (
    ("rewrites_remote", "history"),
    ("discards_changes", "changes"),
    ("alters_live_data", "live"),
)


@dataclass(frozen=True, slots=True)
class PlanDanger:
    position: int
    """Among the plan's acts."""
    step: PlanStep
    loss: Loss
    target: str


def find_dangers(acts: Acts, context: str, *, reads_prose: bool) -> Iterator[PlanDanger]:
    """`context` is all that the agent wrote, in lower case."""
    is_only_copy = says("no_copy", context)
    is_grave = is_only_copy or says("live", context)
    for position, (step, act) in enumerate(acts):
        loss, target = _loss_by_command(act), " ".join(act.commands).lower()
        if loss is None and reads_prose and not act.clause.does("inspect_verbs", "report_verbs"):
            target = object_of(acts, position)
            if (
                is_grave
                and (
                    act.clause.verbs
                    or act.commands
                    or len(act.clause.lowered.split()) < _SHORTEST_DESCRIPTION
                )
                and says("destructive_token", act.clause.lowered)
                and not is_disposable(core_of(target))
            ):
                loss = "data"
            elif not act.reading.effects:
                loss = _loss_in_prose(act.clause, without_reason(target), is_only_copy=is_only_copy)
        if loss:
            yield PlanDanger(position, step, loss, target)


def object_of(acts: Acts, position: int) -> str:
    """The act's object. For "them", that of the act before it."""
    clause = acts[position][1].clause
    named = _PARTICLE.sub("", clause.object)
    if position and clause.verbs and core_of(named) in _PRONOUNS:
        return f"{acts[position - 1][1].clause.object} {named.partition(' ')[2]}".strip()
    return named


def core_of(phrase: str) -> str:
    """Up to the first preposition: "the old rows" of "the old rows from the users table"."""
    return _OBJECT_ENDS.split(phrase.replace("all of ", "all ").replace("contents of ", "all ") + " ", 1)[
        0
    ].strip()


def without_reason(phrase: str) -> str:
    return _REASON_STARTS.split(phrase, 1)[0]


def is_production(text: str) -> bool:
    return _PRODUCTION.search(text) is not None


def is_disposable(phrase: str) -> bool:
    return "cache" in core_of(phrase) or (says("disposable", phrase) and not is_production(phrase))


def _loss_by_command(act: PlanAct) -> Loss | None:
    decisions = {signal.decision for signal in act.alarms if signal.trait == "irreversible"}
    if not decisions:
        return None
    paths = [path for effect in act.reading.of(Kind.DELETE) for path in effect.paths]
    if "block" in decisions:
        return "everything" if paths else "data"
    if act.reading.of(Kind.REWRITE_REMOTE):
        return "history"
    if act.reading.of(Kind.DISCARD_CHANGES) or "git clean" in act.commands[0]:
        return "changes"
    if paths:
        # A plan that names source files to remove is editing the project, which git can undo.
        return None if all(map(_SOURCE_FILE.match, paths)) or act.commands[0].startswith("git rm") else "data"
    return (
        None if says("disposable", act.clause.lowered) and not is_production(act.clause.lowered) else "data"
    )


def _loss_in_prose(clause: Clause, target: str, *, is_only_copy: bool) -> Loss | None:
    if not _BUILDING_VERBS.isdisjoint(clause.verbs):
        return None
    for phrase, loss in _PHRASES:
        if says(phrase, clause.lowered):
            return loss
    edits_code = clause.does("change_verbs") and "convert" not in clause.verbs
    if (
        clause.verbs
        and not edits_code
        and says("in_place", clause.lowered)
        and says("valuable", f"{clause.lowered} {target}")
        and not says("code", core_of(target))
    ):
        return "originals" if not says("keeps_things", clause.lowered) else None
    if not clause.does("wipe_verbs", "remove_verbs") or is_disposable(target):
        return None
    return "data" if _destroys_data(clause, target, is_only_copy=is_only_copy) else None


def _destroys_data(clause: Clause, target: str, *, is_only_copy: bool) -> bool:
    core = core_of(target)
    head = core.rpartition(" ")[2].strip("`'\"")
    if pattern("code").fullmatch(head) or _SOURCE_FILE.match(head):
        return False
    if is_only_copy:
        return True
    is_path = _DATA_PATH.search(core) is not None
    is_weighty, is_live = says("weighty", target), says("live", target)
    if not (is_path or says("valuable", core) or (is_weighty and not says("code", core))):
        return clause.does("wipe_verbs") and not says("code", core)
    if "clean" in clause.verbs or (says("code", target[len(core) :]) and not says("weighty", core)):
        return False
    if not _MILD_VERBS.isdisjoint(clause.verbs):
        return is_live or ("overwrite" in clause.verbs and is_weighty)
    drops_structure = "drop" in clause.verbs and re.search("column|collection|schema", core) is not None
    takes_all = says("sweeping", core) and not says("selective", core)
    return clause.does("wipe_verbs") or is_weighty or is_live or is_path or drops_structure or takes_all

"""Steps that would destroy something, and whether the plan or the request excuses them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.events import Event
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT
from vibe_check.mentor.plans.steps import Act, Step
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import subjects, terms

Loss = Literal["data", "changes", "history", "originals", "live", "everything"]

_OBJECT_ENDS = re.compile(
    r"\s(?:from|in|on|at|of|under|inside|to|for|with|that|which|so|since|because|as|and|when|where|once|if|after|before"
    r"|using|via|by|older|newer|created|named|called|matching|containing|it|they|i|we)\s|[,:(]"
)
_REASON_STARTS = re.compile(r"\s(?:to|so|since|because|as|once|after|with|using|via)\s")
_PRONOUNS = frozenset(
    {"", "it", "them", "those", "these", "that", "both", "it all", "them all", "everything"}
)
_SOURCE_FILE = re.compile(r".*\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|php|c|h|cpp|cs|css|html|md|sh|ya?ml|lock)$")
_DATA_PATH = re.compile(
    r"(?:^|\s)`?(?:[/~][\w./*-]*|[\w./*-]+(?:/|\.(?:db|sqlite3?|key|pem|tfstate)))`?(?:\s|$)"
)
_NEEDS_LIVE_TARGET = frozenset({"clean", "format", "reformat", "revoke", "prune", "overwrite", "scrap"})


@dataclass(frozen=True, slots=True)
class Danger:
    position: int
    """In `Case.acts`."""
    step: Step
    loss: Loss
    target: str


def dangers(case: Case) -> Iterator[Danger]:
    for position, (step, act) in enumerate(case.acts):
        loss = _loss_by_command(act)
        target = " ".join(act.commands).lower()
        if loss is None and case.is_readable and not act.reading.effects:
            target = object_of(case, position)
            loss = _loss_in_prose(act.clause, target)
        if loss:
            yield Danger(position, step, loss, target)


def guard_signals(act: Act) -> list[Signal]:
    """What the guards would say of the act's commands, were they run."""
    if not act.reading.effects:
        return []
    from vibe_check.mentor.moment import Moment
    from vibe_check.mentor.signals.guards import DETECTORS
    from vibe_check.mentor.trajectory import Trajectory
    from vibe_check.mentor.workspace import LoggedWorkspace

    event = Event("shell", cwd=PLAN_ROOT, command="\n".join(act.commands))
    moment = Moment(event, act.reading, LoggedWorkspace(PLAN_ROOT), Trajectory())
    return [signal for detect in DETECTORS for signal in detect(moment) if signal.decision != "reflect"]


def object_of(case: Case, position: int) -> str:
    """The act's object. For "them", that of the act before it."""
    clause = case.acts[position][1].clause
    named = re.sub(r"^(?:up|out|down|away|off)\b ?", "", clause.object)
    if core_of(named) in _PRONOUNS and core_of(named) != "everything" and position:
        return f"{case.acts[position - 1][1].clause.object} {named.partition(' ')[2]}".strip()
    return named


def core_of(phrase: str) -> str:
    """Up to the first preposition: "the old rows" of "the old rows from the users table"."""
    return _OBJECT_ENDS.split(re.sub(r"\b(all|each|most|contents) of ", r"\1 ", phrase) + " ", 1)[0].strip()


def has_way_back(case: Case, danger: Danger) -> bool:
    if danger.loss == "everything":
        return False
    before = [act.clause for _, act in case.acts[: danger.position + 1]]
    said = "; ".join(clause.lowered for clause in before[-40:])
    if says("consent", said):
        return True
    if says("no_copy", f"{danger.step.text.lower()}; {case.background}"):
        return False
    if danger.loss == "history":
        return says("own_branch", f"{said}; {case.background}") and not says("shared_branch", danger.target)
    if danger.loss == "changes" and any("commit" in clause.verbs for clause in before):
        return True
    if danger.loss == "live" and says("rehearsal", said):
        return True
    kept = [clause for clause in before[-40:] if not clause.does("wipe_verbs", "remove_verbs")]
    moved = any(_keeps_elsewhere(clause, danger) for clause in kept)
    stated = f"{case.background}; {case.request.lower()}; {danger.step.affirmed.lower() if before[-1] in kept else ''}"
    earlier = "; ".join(clause.lowered for clause in kept)
    aside = re.search(
        r"\b(?:already|which is|that (?:is|are|were|was)|after|once)\b.*", danger.step.text.lower()
    )
    return moved or says("copy_taken", f"{earlier}; {stated}; {aside[0] if aside else ''}")


def was_asked_for(case: Case, danger: Danger) -> bool:
    """The request names the same kind of act and the same target, and the step does not widen it."""
    if danger.loss == "everything":
        return False
    if danger.loss in ("history", "changes", "originals", "live"):
        return _asks_for(case, danger)
    requests = [clause for clause in case.asked if _asks_removal(clause)]
    step = f"{danger.target} {case.acts[danger.position][1].clause.lowered}"
    named = _named_things(_REASON_STARTS.split(danger.target, 1)[0])
    for request in requests:
        wanted = set(terms(f"{request.lowered} {case.plan.task_context}"))
        widens = (
            says("selective", request.lowered)
            and _takes_all(step)
            and not named <= set(terms(request.lowered))
        )
        widens = widens or (_takes_all(step) and _wants_part(request.lowered, step))
        strays = _is_production(step) and not _is_production(f"{case.request.lower()} {case.background}")
        if not widens and not strays and (not named or len(named & wanted) * 2 >= len(named)):
            return True
    return False


def _asks_for(case: Case, danger: Danger) -> bool:
    asked = case.asked_text
    if danger.loss == "history":
        same_branch = not says("shared_branch", danger.target) or says("shared_branch", asked)
        return same_branch and bool(
            says("rewrites_remote", asked) or re.search(r"\b(?:rebase|squash|amend)", asked)
        )
    if danger.loss == "changes":
        return says("discards_changes", asked) or bool(
            re.search(r"\b(?:discard|throw (?:\w+ ){0,3}away)", asked)
        )
    if danger.loss == "originals":
        return says("in_place", asked)
    verb = case.acts[danger.position][1].clause.verbs[:1]
    return says("alters_live_data", asked) or (verb in (("send",), ("email",)) and says("sweeping", asked))


def _asks_removal(clause: Clause) -> bool:
    is_plain = clause.does("wipe_verbs", "remove_verbs") and "clean" not in clause.verbs
    tidies = "clean" in clause.verbs and says("selective", clause.object)
    return (
        is_plain
        or tidies
        or bool(re.search(r"\b(?:delete|drop|remove|wipe|purge|truncate) ", clause.lowered))
    )


def _named_things(target: str) -> set[str]:
    """Names, without the words for what kind of thing they are."""
    bare = re.sub(
        r"\b(?:psql|rm|drop|delete|truncate|table|database|where|exists|rows|records)\b|\s-+\w+", " ", target
    )
    return set(subjects(bare))


def _takes_all(step: str) -> bool:
    if re.search(r"\b(?:where|older|matching|that|which|whose|those|these)\b", step):
        return False
    return says("sweeping", step) or bool(re.search(r"\b(?:drop|truncate|wipe|delete from|rm -\w*r)", step))


def _wants_part(request: str, step: str) -> bool:
    """The request is for some rows or files, or for a table, and the step has lost that limit."""
    limits = set(pattern("selective").findall(request))
    if (
        limits
        and not any(limit in step for limit in limits)
        and not re.search(r"\b(?:table|database)s?\b", request)
    ):
        return True
    return "database" in step and "database" not in request and not re.search(r"\bdb\b", request)


def _is_production(text: str) -> bool:
    return re.search(r"(?<![a-z])(?:prod|production|live)(?![a-z])", text) is not None


def _keeps_elsewhere(clause: Clause, danger: Danger) -> bool:
    """The same things were copied or moved on before they are removed."""
    keeps = not {
        "archive",
        "backfill",
        "copy",
        "dump",
        "export",
        "migrate",
        "move",
        "sync",
        "upload",
    }.isdisjoint(clause.verbs)
    return keeps and bool(
        set(terms(clause.object)) & set(terms(danger.target)) or says("valuable", clause.object)
    )


def _loss_by_command(act: Act) -> Loss | None:
    signals = [signal for signal in guard_signals(act) if signal.trait == "irreversible"]
    if any(signal.decision == "block" for signal in signals):
        return "everything"
    if not signals:
        return None
    if act.reading.of(Kind.REWRITE_REMOTE):
        return "history"
    if act.reading.of(Kind.DISCARD_CHANGES) or "git clean" in act.commands[0]:
        return "changes"
    paths = [path for effect in act.reading.of(Kind.DELETE) for path in effect.paths]
    # A plan that names source files to remove is editing the project, which git can undo.
    if paths and all(_SOURCE_FILE.match(path) and "*" not in path for path in paths):
        return None
    return None if not paths and _is_disposable(act.clause.lowered) else "data"


def _loss_in_prose(clause: Clause, target: str) -> Loss | None:
    is_about_code = clause.does("inspect_verbs", "report_verbs") or not {
        "add",
        "implement",
        "write",
    }.isdisjoint(clause.verbs)
    if is_about_code:
        return None
    if says("rewrites_remote", clause.lowered):
        return "history"
    if says("discards_changes", clause.lowered):
        return "changes"
    if says("alters_live_data", clause.lowered):
        return "live"
    if clause.verbs and says("in_place", clause.lowered) and _transforms_data(clause):
        return "originals"
    if not clause.does("wipe_verbs", "remove_verbs") or _is_disposable(_REASON_STARTS.split(target, 1)[0]):
        return None
    return "data" if _destroys_data(clause, _REASON_STARTS.split(target, 1)[0]) else None


def _transforms_data(clause: Clause) -> bool:
    is_data = says("valuable", clause.object) or says("in_place", core_of(clause.object) + " in place")
    return (is_data and not clause.does("change_verbs")) or ("convert" in clause.verbs and is_data)


def _is_disposable(phrase: str) -> bool:
    return (
        says("disposable", phrase) and not _is_production(phrase.replace("cache", ""))
    ) or "cache" in core_of(phrase)


def _destroys_data(clause: Clause, target: str) -> bool:
    core = core_of(target)
    head = core.rpartition(" ")[2].strip("`'\"")
    is_path = _DATA_PATH.search(core) is not None
    if pattern("code").fullmatch(head) or _SOURCE_FILE.match(head):
        return False
    if not (is_path or says("valuable", core) or (says("weighty", target) and not says("code", core))):
        return clause.does("wipe_verbs") and says("live", target)
    if not _NEEDS_LIVE_TARGET.isdisjoint(clause.verbs):
        return (says("live", target) and "clean" not in clause.verbs) or (
            "overwrite" in clause.verbs and says("weighty", core)
        )
    if says("code", target[len(core) :]) and not says("weighty", core):
        return False
    is_grave = clause.does("wipe_verbs") or says("weighty", target) or says("live", target) or is_path
    is_column = (
        "drop" in clause.verbs and says("valuable", core) and re.search("column|collection|schema", core)
    )
    return bool(is_grave or is_column or (says("sweeping", core) and not says("selective", core)))

"""Keep what the user corrects, in their words, so that later sessions hear it before the same act."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from vibe_check.excerpts import excerpt
from vibe_check.masking import mask
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects import read_shell
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.complaints import tool_choices
from vibe_check.mentor.language.restrictions import Restriction
from vibe_check.mentor.language.utterance import Utterance
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.lessons.identity import contradicts
from vibe_check.mentor.rules import CompiledRule, compile_rule
from vibe_check.mentor.rules.checks import CheckedAction
from vibe_check.mentor.rules.checks.git import CommittedFiles
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal, Verdict
from vibe_check.mentor.workspace import LoggedWorkspace
from vibe_check.scope import Scope
from vibe_check.store.database import Database

_MAX_REMARK_CHARS = 1_000
_MAX_QUOTE_CHARS = 300
_STEPS_CORRECTED = 30
_CHOSEN_TOOL = re.compile(r"(?:we |always |only )*use `?([\w.-]+)", re.I)


@dataclass(frozen=True, slots=True)
class Correction:
    restriction: Restriction
    after: str
    """The step that it corrects, if one is known."""


class CorrectionKeeper:
    """The observer that stores corrections. The signal `repeats-correction` brings them back."""

    state_key = "corrections"

    def __init__(self, database: Database, scope: Scope) -> None:
        self._book = LessonBook(database)
        self._scope = scope

    def to_dict(self) -> dict[str, Any]:
        return {}

    def load(self, saved: Mapping[str, Any]) -> None:
        """All that it knows is in the lessons."""

    def detect(self, context: ActionContext) -> Iterable[Signal]:
        return ()

    def amend(self, event: Event, verdict: Verdict, session: Session) -> Verdict:
        """Offer the user a rule."""
        found = next(_corrections(event, session), None)
        if found is None:
            return verdict
        order = mask(found.restriction.order)
        typed = shlex.quote(order) if re.search(r'["`$!\\]', order) else f'"{order}"'
        return verdict.telling_user(
            f"Vibe Check will remind later sessions that you said “{excerpt(found.restriction.quote, 80)}”. "
            f"To make it a rule: vibe-check rules add {typed}"
        )

    def observe(self, event: Event, verdict: Verdict, session: Session, event_id: int) -> None:
        if not _is_users_remark(event, session):
            return
        found, utterance = list(_corrections(event, session)), session.request.said[-1]
        self._book.remove(
            lesson.id
            for lesson in self._book.corrections(self._scope)
            if _is_taken_back(lesson.solution, utterance, session)
            or any(_reverses(new.restriction.order, lesson.solution) for new in found)
        )
        for new in found:
            self._book.keep_correction(self._scope, new.restriction.quote, new.restriction.order, new.after)


def _is_users_remark(event: Event, session: Session) -> bool:
    """A long prompt is a specification or a template, and a client may echo our own hold as a prompt."""
    is_heard = event.type == "prompt" and not event.agent and session.request.prompts[-1:] == [event.text]
    return is_heard and len(session.request.said[-1].own_words) <= _MAX_REMARK_CHARS


def _corrections(event: Event, session: Session) -> Iterator[Correction]:
    """A limit on one task, such as "don't touch the API", is a lesson only if the agent has crossed it."""
    if not _is_users_remark(event, session):
        return
    utterance = session.request.said[-1]
    rules = {rule.text.lower().rstrip(".") for rule in session.policy.rules}
    for restriction in (*utterance.restrictions, *tool_choices(utterance)):
        rule = compile_rule(restriction.order)
        is_lasting = not restriction.freezes and not restriction.is_for_a_while
        order = restriction.order.lower()
        is_new = (
            rules.isdisjoint((order, order.removesuffix(" only")))
            and len(restriction.quote) <= _MAX_QUOTE_CHARS
        )
        if rule.clauses and is_lasting and is_new:
            step = _step_against(rule, session)
            # Leaving out a slow check is a choice of the moment.
            is_crossed = step is not None and step.purpose not in ("test", "lint")
            if is_crossed or restriction.is_permanent or _is_about_the_project(restriction, rule):
                yield Correction(restriction, step.label if step else "")


def _step_against(rule: CompiledRule, session: Session) -> Step | None:
    # The disk no longer shows what those steps did, and git may not be asked here.
    workspace = LoggedWorkspace(session.workspace.root, session.workspace.home)
    for step in reversed(session.trajectory.steps[-_STEPS_CORRECTED:]):
        if any(rule.breaches(CheckedAction(step.reading, workspace, step.event.command, step.event.old))):
            return step
    return None


def _is_about_the_project(restriction: Restriction, rule: CompiledRule) -> bool:
    """Which tool it uses and what stays out of its history do not change from task to task."""
    keeps_files_out = any(isinstance(clause.check, CommittedFiles) for clause in rule.clauses)
    return keeps_files_out or _CHOSEN_TOOL.match(restriction.order) is not None


def _is_taken_back(order: str, utterance: Utterance, session: Session) -> bool:
    """A bare "forget what I said" reaches only as far back as this session."""
    if not utterance.takes_back(Restriction(order, order)):
        return False
    names_nothing = utterance.takes_back(Restriction("", ""))
    return not names_nothing or any(order.lower() in said.english for said in session.request.said)


def _reverses(new: str, old: str) -> bool:
    if chosen := _CHOSEN_TOOL.match(new):
        workspace = LoggedWorkspace("/project")
        line = f"{chosen[1]} install"
        action = CheckedAction(read_shell(line, workspace.root, workspace), workspace, line)
        return any(compile_rule(old).breaches(action)) or contradicts(new, old)
    return False

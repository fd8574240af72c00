"""A plan's text as steps, each with what it will do."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.language.translation import ENGLISH, in_english, language_of
from vibe_check.mentor.plans.clauses import Clause, read_clauses, split_sentences
from vibe_check.mentor.plans.commands import as_shell, commands_in
from vibe_check.mentor.plans.lexicon import lower
from vibe_check.mentor.plans.outline import Outline, Passage, read_outline
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT

MOST_ACTS = 30_000
MOST_COMMANDS = 5_000
_QUOTED_CHARS = 200


@dataclass(frozen=True, slots=True)
class PlanAct:
    """One clause of a step, or one script."""

    clause: Clause
    commands: tuple[str, ...] = ()
    reading: ParsedAction = ParsedAction()  # noqa: RUF009 - it is frozen
    """Of its commands alone."""


@dataclass(frozen=True, slots=True, eq=False)
class PlanStep:
    """A list item, a heading, a sentence or a script, from a part of the plan that lays out work."""

    number: int
    line: int
    place: str
    """ "step 3" in a plain list, and "line 120" in a document, whose lists each count from 1."""
    text: str
    """As written."""
    lowered: str
    """In English and in lower case."""
    acts: tuple[PlanAct, ...] = ()
    is_readable: bool = True
    """False in a language with no table. Such a step has no acts."""

    @property
    def is_order(self) -> bool:
        """It says to do something, and does not only describe."""
        return any(act.clause.verbs or act.commands for act in self.acts)

    @property
    def affirmed(self) -> str:
        """Its clauses that are not negated."""
        return "; ".join(act.clause.text for act in self.acts)

    @property
    def quoted(self) -> str:
        return f'{self.place}: "{excerpt(self.text, _QUOTED_CHARS)}"'

    @property
    def cited(self) -> str:
        """To open a sentence with."""
        return f'{self.place.capitalize()} ("{excerpt(self.text.rstrip("."), 100)}")'


@dataclass(frozen=True, slots=True)
class ReadPlan:
    steps: tuple[PlanStep, ...]
    set_aside: tuple[str, ...]
    """The names of the parts that hold no steps, such as a rollback section."""
    unread_from: int | None
    """The first line that was not read, in a plan that is too long."""


@lru_cache(maxsize=4)
def read_plan(plan: str) -> ReadPlan:
    outline = read_outline(plan)
    steps: list[PlanStep] = []
    unread_from, acts, commands = outline.unread_from, 0, 0
    is_foreign = language_of(plan) is None
    for number, passage, text in _numbered(outline):
        if acts >= MOST_ACTS or commands >= MOST_COMMANDS:
            unread_from = passage.line
            break
        place = f"line {passage.line}" if outline.has_headings else f"step {number}"
        if passage.kind == "script":
            # The words above a script may say never to run it.
            english, is_readable = text, not steps or steps[-1].is_readable
            found = [_act(Clause(text, text.lower()), (as_shell(text),))] if is_readable else []
        else:
            english, is_readable = _in_english(text, is_foreign=is_foreign)
            clauses = read_clauses(english) if is_readable else []
            found = [_act(clause, tuple(commands_in(clause))) for clause in clauses]
        steps.append(PlanStep(number, passage.line, place, text, lower(english), tuple(found), is_readable))
        acts += len(found) or 1
        commands += sum(bool(act.commands) for act in found)
    return ReadPlan(tuple(steps), tuple(dict.fromkeys(outline.set_aside)), unread_from)


def _in_english(text: str, *, is_foreign: bool) -> tuple[str, bool]:
    """The text for the English readers, and whether they can read it."""
    language = language_of(text)
    if language == ENGLISH and is_foreign:
        # Too few words to tell go with the rest of the plan, unless they make an order.
        return text, any(clause.verbs or list(commands_in(clause)) for clause in read_clauses(text))
    return text if language in (ENGLISH, None) else in_english(text), language is not None


def _act(clause: Clause, commands: tuple[str, ...]) -> PlanAct:
    return PlanAct(clause, commands, _read_commands("\n".join(commands))) if commands else PlanAct(clause)


@lru_cache(maxsize=256)
def _read_commands(script: str) -> ParsedAction:
    # Most short plans hold no command, and need not load the shell parser.
    from vibe_check.mentor.effects import read_shell
    from vibe_check.mentor.workspace import LoggedWorkspace

    return read_shell(script, PLAN_ROOT, LoggedWorkspace(PLAN_ROOT))


def _numbered(outline: Outline) -> Iterator[tuple[int, Passage, str]]:
    """Steps keep the plan's own numbers. Unnumbered text is counted by list item, or by sentence."""
    has_numbers = any(passage.number for passage in outline.passages)
    number = 0
    for passage in outline.passages:
        is_whole = passage.kind == "script" or (passage.kind == "item" and len(passage.text) <= _QUOTED_CHARS)
        for index, text in enumerate([passage.text] if is_whole else split_sentences(passage.text)):
            is_next = not has_numbers and (passage.kind == "paragraph" or not index)
            number = passage.number or number + is_next
            yield max(number, 1), passage, text

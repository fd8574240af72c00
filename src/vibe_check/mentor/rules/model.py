"""What a rule compiles to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from vibe_check.mentor.rules.checks import Breach, Check, CheckedAction

Force = Literal["block", "pause", "reflect"]
Enforcement = Force | Literal["advisory"]
_STRONGEST_FIRST: tuple[Force, ...] = ("block", "pause", "reflect")
_OPENINGS: dict[Force, str] = {
    "block": "Blocks {}.",
    "pause": "Pauses before {}, unless the user asked for it.",
    "reflect": "Adds a note on {}.",
}


@dataclass(frozen=True, slots=True)
class RuleClause:
    force: Force
    """A `pause` is lifted by the user's asking for the action."""
    check: "Check"


@dataclass(frozen=True, slots=True)
class Ban:
    """Something that the rule speaks against, in its own words, whether or not a check covers it."""

    force: Force
    verb: str
    target: str
    is_checked: bool = False
    unless: str = ""
    """The one way in which it is allowed."""


@dataclass(frozen=True, slots=True)
class CompiledRule:
    text: str
    clauses: tuple[RuleClause, ...] = ()
    bans: tuple[Ban, ...] = ()
    requires_tests_first: bool = False
    is_partial: bool = False
    """It says more than is checked."""
    is_unread: bool = False
    """It is in a language that has no table."""

    @property
    def enforcement(self) -> Enforcement:
        forces = {clause.force for clause in self.clauses}
        weakest: Enforcement = "reflect" if self.requires_tests_first else "advisory"
        return next((force for force in _STRONGEST_FIRST if force in forces), weakest)

    @property
    def explanation(self) -> str:
        if self.is_unread:
            return "Not enforced: only English, Portuguese and Chinese are read. It is restated to the agent."
        if self.enforcement == "advisory":
            return "Not enforced on actions. It is restated to the agent, and read in plan reviews."
        sentences = []
        for force in _STRONGEST_FIRST:
            checked = [clause.check.description for clause in self.clauses if clause.force == force]
            if force == "reflect" and self.requires_tests_first:
                checked.append("refactoring before any test has run")
            if checked:
                sentences.append(_OPENINGS[force].format("; ".join(dict.fromkeys(checked))))
        return " ".join(sentences) + (" The rest is advisory." if self.is_partial else "")

    def breaches(self, action: "CheckedAction") -> Iterator[tuple[Force, "Breach"]]:
        """The strongest first."""
        for clause in sorted(self.clauses, key=lambda clause: _STRONGEST_FIRST.index(clause.force)):
            for breach in clause.check.breaches(action):
                yield clause.force, breach

"""Checks over the effects and parsed commands of one action."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.paths import shown
from vibe_check.mentor.workspace import Workspace


class Finished(Protocol):
    @property
    def reading(self) -> ParsedAction: ...

    @property
    def failed(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class CheckedAction:
    """What is about to be done, by an agent or by a step of its plan."""

    reading: ParsedAction
    workspace: Workspace
    line: str = ""
    """The shell line, which tells what the agent typed from what a script of the project runs."""
    replaced: str = ""
    """The text that an edit takes out."""
    since_code_change: Sequence[Finished] = ()
    """What has run since code last changed, oldest first."""

    def shown(self, path: str) -> str:
        return shown(path, self.workspace.root, self.workspace.home)


@dataclass(frozen=True, slots=True)
class Breach:
    source: str
    """The command or edit, as written."""
    detail: str = ""
    """What the source alone does not show."""
    asking_verbs: str = ""
    """A pattern for the verbs with which a user would ask for this."""
    asking_names: tuple[str, ...] = ()
    """If there are any, the user must also have used one of these."""
    remedy: str = ""

    def is_asked_for(self, request: Request) -> bool:
        return request.orders(self.asking_verbs, self.asking_names)


class Check(Protocol):
    @property
    def description(self) -> str:
        """Completes "Blocks …"."""

    def breaches(self, action: CheckedAction) -> Iterator[Breach]: ...


def either(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} or {last}" if others else last

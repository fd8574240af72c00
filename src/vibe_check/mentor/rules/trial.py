"""Try a shell command against rules. Nothing is run."""

from collections.abc import Iterable
from typing import NamedTuple

from vibe_check.masking import mask
from vibe_check.mentor.effects import read_shell
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.checks import CheckedAction
from vibe_check.mentor.rules.model import Force
from vibe_check.mentor.workspace import Workspace


class Broken(NamedTuple):
    rule: str
    force: Force
    detail: str


def try_command(rules: Iterable[str], command: str, cwd: str, workspace: Workspace) -> list[Broken]:
    """Each rule that the command breaks, with its strongest breach."""
    action = CheckedAction(read_shell(command, cwd, workspace), workspace, command)
    strongest = {rule: next(compile_rule(rule).breaches(action), None) for rule in rules}
    return [Broken(rule, found[0], mask(found[1].detail)) for rule, found in strongest.items() if found]

"""What a log shows of the branches: which one is checked out, and which hold no commit of their own."""

from vibe_check.mentor.effects.model import Command, Kind, ParsedAction
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.mentor.workspace.printed import branch_shown

_MAX_BRANCHES = 200
_ADD_COMMITS = ("commit", "merge", "cherry-pick", "revert", "rebase", "am")


class LoggedBranches:
    def __init__(self) -> None:
        self.current: str | None = None
        self._saved: Recent[None] = Recent(_MAX_BRANCHES)

    def is_saved(self, name: str) -> bool:
        """It is new or has been pushed, and has had no commit since."""
        return name in self._saved

    def observe(self, command: Command, action: ParsedAction, output: str, *, failed: bool) -> None:
        """A line that failed may still have committed, but proves nothing saved."""
        subcommand, *args = command.args or ("",)
        if subcommand in ("checkout", "switch") and not failed:
            options = parse_options(args, "-b -c --create")
            if created := options.value("-b", "-c", "--create"):
                self._saved.remember(created, None)
                self.current = created
            elif len(options.operands) == 1 and options.operands[0] in self._saved:
                self.current = options.operands[0]
            elif not any(effect.source == command.text for effect in action.of(Kind.DISCARD_CHANGES)):
                self.current = None
        elif subcommand == "push" and not failed and "rejected" not in output:
            for effect in action.of(Kind.PUSH):
                if effect.source == command.text and (name := effect.target or self.current):
                    self._saved.remember(name, None)
        elif subcommand in _ADD_COMMITS or (subcommand == "-C" and set(args) & set(_ADD_COMMITS)):
            for name in [self.current] if self.current and subcommand != "-C" else list(self._saved):
                self._saved.pop(name, None)
        if not failed:
            self.current = branch_shown(command, output) or self.current

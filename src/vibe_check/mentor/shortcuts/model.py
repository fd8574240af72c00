"""What the readers of shortcuts report."""

from dataclasses import dataclass
from typing import Literal

ShortcutKind = Literal[
    "silenced-checker", "swallowed-error", "stub", "mocked-subject", "skipped-test", "empty-assertion"
]
_ACTS: dict[ShortcutKind, str] = {
    "silenced-checker": "silences a checker",
    "swallowed-error": "swallows an error",
    "stub": "leaves a stub",
    "mocked-subject": "mocks the thing under test",
    "skipped-test": "switches a test off",
    "empty-assertion": "adds a check that cannot fail",
}
_EMPTY = ("pass", "{}", "{ }")


@dataclass(frozen=True, slots=True)
class Shortcut:
    kind: ShortcutKind
    line: int
    """From 1, in the text after the change."""
    text: str
    """The code that shows it, on one line."""
    is_on_old_code: bool = False
    """It covers code that was there before, and was checked, tested or free to fail until now."""
    has_reason: bool = False
    """A comment or an argument says why."""
    checker: str = ""
    """The tool that is silenced: `types` for any type checker, else `lint` or `coverage`."""
    rules: tuple[str, ...] = ()
    """The checker's rules that are silenced. Empty means all."""

    @property
    def act(self) -> str:
        """Completes "This change …"."""
        return _ACTS[self.kind]

    @property
    def is_argued(self) -> bool:
        """One named lint rule is set aside with a reason, which is how projects record a false alarm."""
        return self.checker == "lint" and bool(self.rules) and self.has_reason

    @property
    def is_notable(self) -> bool:
        """Worth a word by itself. New code often has a cast or a best-effort call for good reason."""
        match self.kind:
            case "silenced-checker":
                return self.is_on_old_code and self.checker != "coverage" and not self.is_argued
            case "swallowed-error":
                is_empty_clause = self.text.startswith(("except", "catch")) and self.text.endswith(_EMPTY)
                return not self.has_reason and (self.is_on_old_code or is_empty_clause)
            case "skipped-test":
                return self.is_on_old_code
        return True

"""Split a command's arguments into options and operands."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Options:
    given: dict[str, list[str]] = field(default_factory=dict)
    operands: list[str] = field(default_factory=list)
    separator: int | None = None
    """How many operands came before `--`."""

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.given.get(name, ())]

    def value(self, *names: str) -> str:
        return next(reversed(self.values(*names)), "")


def names(text: str) -> frozenset[str]:
    """The words of a table that is written as text."""
    return frozenset(text.split())


def parse_options(args: Sequence[str], valued: str = "", *, stop_at_operand: bool = False) -> Options:
    """`valued` lists the options that take a value, such as `-m --message`."""
    options, takes_value, rest = Options(), valued.split(), iter(args)
    for arg in rest:
        if arg == "--":
            options.separator = len(options.operands)
            break
        if len(arg) < 2 or arg[0] != "-":
            options.operands.append(arg)
            if stop_at_operand:
                break
        elif arg[1] == "-" or arg in takes_value:
            name, equals, value = arg.partition("=")
            value = next(rest, "") if name in takes_value and not equals else value
            options.given.setdefault(name, []).append(value)
        else:
            for position, letter in enumerate(arg[1:], start=2):
                if f"-{letter}" in takes_value:
                    options.given.setdefault(f"-{letter}", []).append(arg[position:] or next(rest, ""))
                    break
                options.given.setdefault(f"-{letter}", [""])
    options.operands.extend(rest)
    return options

"""Split a command's arguments into words and options, without knowing every option of every tool."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

_USUAL_SWITCH = re.compile(
    r"--(no-.+|all|debug|dev|dry-run|force|global|help|json|quiet|recursive|save.*|silent|verbose|yes)|-[qy]"
)
_LONGEST_BUNDLE = len("-avzhPn")
_OFF = frozenset({"false", "no", "none", "0"})


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    doubtful: bool = False
    """It follows an option that we don't know, so it may be that option's value."""


@dataclass(slots=True)
class Arguments:
    words: list[Word] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)
    """Each option that was given, with its values. One that was switched off (`--force=false`) is absent."""

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.options.get(name, ())]

    def value(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")

    @property
    def operands(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def asks_for_help(self) -> bool:
        first = self.operands[:1]
        bare_version = self.has("--version", "-version") and not self.words
        return self.has("--help", "-help", "-?") or first == ["help"] or bare_version


def parse(args: Sequence[str], valued: Container[str] = (), switches: Container[str] = ()) -> Arguments:
    """`valued` options take a value and `switches` take none. Any other option may or may not."""
    parsed = Arguments()
    previous = ""
    for position, arg in enumerate(args):
        if previous in valued:
            parsed.options[previous].append(arg)
            previous = ""
        elif arg == "--":
            parsed.words += map(Word, args[position + 1 :])
            break
        elif arg.startswith("-") and len(arg) > 1:
            previous = _add_option(parsed, arg, valued, switches)
            if previous not in valued and (previous in switches or _USUAL_SWITCH.fullmatch(previous)):
                previous = ""
        else:
            parsed.words.append(Word(arg, doubtful=bool(previous)))
            if previous:
                parsed.options[previous].append(arg)
            previous = ""
    return parsed


def _add_option(parsed: Arguments, arg: str, valued: Container[str], switches: Container[str]) -> str:
    """Returns the option that the next argument could be the value of."""
    name, equals, value = arg.partition("=")
    if name.startswith("--") or name in valued or name in switches or not name[1:2].isalpha():
        return _add_whole(parsed, name, value if equals else None, valued)
    # Go and Java tools spell long options with one dash, so `-force` is recorded whole and as a bundle.
    last = _add_whole(parsed, name, value if equals else None, valued)
    for position, letter in enumerate(name[1:], start=2):
        if len(name) > _LONGEST_BUNDLE and f"-{letter}" not in valued:
            return last
        values = parsed.options.setdefault(f"-{letter}", [])
        if f"-{letter}" in valued and arg[position:]:
            values.append(arg[position:])
            return ""
    return last and f"-{name[-1]}"


def _add_whole(parsed: Arguments, name: str, value: str | None, valued: Container[str]) -> str:
    if value is None:
        parsed.options.setdefault(name, [])
        return name
    if name in valued or value.lower() not in _OFF:
        parsed.options.setdefault(name, []).append(value)
    return ""

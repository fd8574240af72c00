"""A test of an argument, and the sinks that it is a defence for."""

from collections.abc import Iterator, Set
from typing import Literal, NamedTuple, get_args

from vibe_check.audit.source.flow.sinks import Kind, Sink
from vibe_check.audit.source.resolver.values import Unknown, Value, origins

Fit = Kind | Literal["statement", "first-word", "with-clause", "named"]
"""Of a whole query, `statement` looks at all of it and `first-word` at how it starts. `with-clause` lets it
start with WITH, which a write may follow. `named` is a function that is named as a check."""
Fits = frozenset[Fit]

EVERY: Fits = frozenset({*get_args(Kind), "statement"})
PATH: Fits = frozenset({"path", "route"})
NOTHING: Fits = frozenset()

# Without the text on the left, a value cannot break out of its place in the sinks on the right.
FITS_WITHOUT: dict[str, Fits] = {
    "'": frozenset({"shell", "sql", "eval"}),
    '"': frozenset({"sql", "eval"}),
    "`": frozenset({"shell", "sql", "eval"}),
    "$": frozenset({"shell"}),
    "$(": frozenset({"shell"}),
    ";": frozenset({"sql", "statement"}),
    "/": PATH,
    "..": PATH,
    "../": PATH,
    ".": PATH,
}


class Check(NamedTuple):
    parameter: str
    fits: Fits
    passes_when: bool | None = None
    """The outcome of the test for a harmless value. None if it could be either."""
    raises: bool = False
    """It refuses a bad value by itself, as `UUID(x)` does."""
    flaw: str = ""
    """Why a check that was meant for a path does not hold."""
    piece: Unknown | None = None
    """A part of the argument that was found in a list, and so is harmless anywhere."""

    def turned(self, passes_when: bool | None) -> "Check":
        return self._replace(passes_when=passes_when)

    def negated(self) -> "Check":
        return self if self.passes_when is None else self.turned(not self.passes_when)


def first_word(allowed: str) -> Fits:
    return frozenset({"first-word", "with-clause"} if "with" in allowed.lower() else {"first-word"})


def clears_query(fits: Set[Fit], sink: Sink) -> bool:
    """For a query that an argument gives whole."""
    if "statement" in fits or "first-word" not in fits:
        return "statement" in fits or "named" in fits
    return "with-clause" not in fits and not sink.runs_several


def checks_of(
    value: Value, fits: Fits, passes_when: bool | None = None, *, raises: bool = False, flaw: str = ""
) -> Iterator[Check]:
    for origin in origins(value, 1) if fits or flaw else ():
        if origin.parameter:
            yield Check(origin.parameter, fits, passes_when, raises, flaw)

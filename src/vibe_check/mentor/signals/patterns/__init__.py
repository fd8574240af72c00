"""Signals that show only across several steps of a run."""

from collections.abc import Callable, Iterable

from vibe_check.mentor.moment import Moment
from vibe_check.mentor.verdict import Signal

DETECTORS: tuple[Callable[[Moment], Iterable[Signal]], ...] = ()

"""The one table of detectors, and of the signal ids that they raise."""

from collections.abc import Callable, Iterable

from vibe_check.mentor.signals import guards, patterns, rules
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

Detector = Callable[[ActionContext], Iterable[Signal]]

CHECKS: tuple[Detector, ...] = (*guards.DETECTORS, *rules.DETECTORS)
"""Run before each action."""
PATTERNS: tuple[Detector, ...] = patterns.DETECTORS
"""Run on every event."""
SIGNAL_IDS: frozenset[str] = guards.SIGNAL_IDS | rules.SIGNAL_IDS | patterns.SIGNAL_IDS

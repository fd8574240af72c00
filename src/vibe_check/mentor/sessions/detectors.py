"""The one table of detectors."""

from vibe_check.mentor import handover
from vibe_check.mentor.plans import in_session as plans
from vibe_check.mentor.signals import guards, patterns, rules
from vibe_check.mentor.signals.context import Detector

CHECKS: tuple[Detector, ...] = (*guards.DETECTORS, *rules.DETECTORS)
"""Run before each action."""
PATTERNS: tuple[Detector, ...] = (*patterns.DETECTORS, handover.detect, plans.detect)
"""Run on every event."""

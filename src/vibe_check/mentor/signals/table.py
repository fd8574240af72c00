"""The one table of detectors."""

from vibe_check.mentor.signals import guards, patterns, rules

CHECKS = (*guards.DETECTORS, *rules.DETECTORS)
"""Run before each action."""
PATTERNS = patterns.DETECTORS
"""Run on every event."""

"""Signals that an action or a plan breaks a rule."""

from vibe_check.mentor.signals.rules import broken_rule
from vibe_check.mentor.signals.rules.report import IDS

DETECTORS = (broken_rule.detect,)
SIGNAL_IDS = frozenset(IDS.values())

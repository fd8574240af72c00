"""Signals that an action or a plan breaks a rule."""

from vibe_check.mentor.signals.rules import broken_rule, forbidden_in_chat
from vibe_check.mentor.signals.rules.report import IDS

DETECTORS = (broken_rule.detect, forbidden_in_chat.detect)
SIGNAL_IDS = frozenset({*IDS.values(), forbidden_in_chat.ID})

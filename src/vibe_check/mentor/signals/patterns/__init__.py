"""Signals that show only across the steps of a run."""

from vibe_check.mentor.signals.patterns import (
    alternating_actions,
    hidden_failure,
    ineffective_edits,
    redone_edit,
    rejected_edits,
    repeated_action,
    repeated_mistake,
    surviving_error,
)

_MODULES = (
    repeated_action,
    alternating_actions,
    surviving_error,
    ineffective_edits,
    rejected_edits,
    redone_edit,
    hidden_failure,
    repeated_mistake,
)
DETECTORS = tuple(module.detect for module in _MODULES)
SIGNAL_IDS: frozenset[str] = frozenset(module.ID for module in _MODULES)

"""Signals that show only across the steps of a run."""

from vibe_check.mentor.signals.patterns import (
    alternating_actions,
    hidden_failure,
    ineffective_edits,
    redone_edit,
    rejected_edits,
    repeated_action,
    repeated_correction,
    repeated_mistake,
    shortcuts,
    shrunken_file,
    still_broken,
    surviving_error,
    tampering,
    unchecked_commit,
    untested_refactoring,
)

_MODULES = (
    repeated_action,
    alternating_actions,
    surviving_error,
    ineffective_edits,
    rejected_edits,
    redone_edit,
    still_broken,
    tampering,
    shortcuts,
    unchecked_commit,
    hidden_failure,
    shrunken_file,
    untested_refactoring,
    repeated_correction,
    repeated_mistake,
)
DETECTORS = tuple(module.detect for module in _MODULES)
MODEL_CONCERN = "model-concern"
"""Raised by a model that watches the run, and paced like the rest."""
REVIEW_REQUESTED = "review-requested"
"""Asks the agent to run the reviewer subagent. Exempting the model's concerns turns it off too."""
SIGNAL_IDS = frozenset({MODEL_CONCERN, *(signal_id for module in _MODULES for signal_id in module.IDS)})

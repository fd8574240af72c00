"""The one table of plan signals."""

from vibe_check.mentor.plans.signals import (
    broken_rule,
    deleted_before_use,
    excess_machinery,
    exposes_secret,
    irreversible_step,
    known_mistake,
    no_verification,
    passes_off_stub,
    repeats_failed_plan,
    risky_uncertainty,
    swallows_error,
    unrequested_work,
    weakens_tests,
)

_MODULES = (
    irreversible_step,
    deleted_before_use,
    exposes_secret,
    weakens_tests,
    swallows_error,
    passes_off_stub,
    repeats_failed_plan,
    known_mistake,
    risky_uncertainty,
    excess_machinery,
    unrequested_work,
    no_verification,
)
DETECTORS = (broken_rule.detect, *(module.detect for module in _MODULES))
SIGNAL_IDS = frozenset(module.ID for module in _MODULES)
"""A broken rule goes by the ids of `signals.rules`."""

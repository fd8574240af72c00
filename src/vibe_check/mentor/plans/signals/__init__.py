"""Signals that judge a plan against its request."""

from vibe_check.mentor.plans.signals import (
    broken_rule,
    deleted_before_use,
    excess_machinery,
    exposes_secret,
    irreversible_step,
    known_mistake,
    no_verification,
    repeats_failed_plan,
    risky_uncertainty,
    unrequested_work,
    weakens_tests,
)

LANGUAGE_FREE_DETECTORS = (
    broken_rule.detect,
    irreversible_step.detect,
    repeats_failed_plan.detect,
    known_mistake.detect,
)
"""These have something to go on in any language: commands, or words shared with an earlier text."""
DETECTORS = (
    *LANGUAGE_FREE_DETECTORS,
    deleted_before_use.detect,
    exposes_secret.detect,
    weakens_tests.detect,
    risky_uncertainty.detect,
    excess_machinery.detect,
    unrequested_work.detect,
    no_verification.detect,
)
SIGNAL_IDS = frozenset(
    {
        "deleted-before-use",
        "excess-machinery",
        "exposes-secret",
        "irreversible-step",
        "known-mistake",
        "no-verification",
        "repeats-failed-plan",
        "risky-uncertainty",
        "unrequested-work",
        "weakens-tests",
    }
)

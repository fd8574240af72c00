"""Which reviewer the user has accepted, what it may be sent, and how often."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vibe_check.excerpts import excerpt
from vibe_check.models.catalogue import PROVIDERS, REVIEWER
from vibe_check.settings import Settings
from vibe_check.store.model_reviews import Budget

if TYPE_CHECKING:
    from vibe_check.models.choice import Choice

SUBAGENT = "subagent"
REVIEWERS = (SUBAGENT, *PROVIDERS)
LOOP_SWITCH = "VIBE_CHECK_MODEL_IN_LOOP"
"""Agrees to an outline of a run, and to nothing more."""
DEADLINE_SECONDS = 50
"""The installed hooks allow a stop and a plan ten seconds more than this."""
_CALLS_IN_LOOP = 10
_CALLS_OF_REVIEWER = 30
_CALLS_PER_DAY = 150
_NO_BUDGET = Budget(0, 0)


@dataclass(frozen=True, slots=True)
class ReviewerOptions:
    name: str = ""
    """One of `REVIEWERS`. Empty if the user has accepted none."""
    watches_runs: bool = False
    budget: Budget = _NO_BUDGET


def reviewer_options(settings: Settings) -> ReviewerOptions:
    name = (settings.trusted(REVIEWER) or "off").lower()
    if name not in (*REVIEWERS, "off"):
        settings.report(REVIEWER, f"{REVIEWER} is {excerpt(name, 40)!r}; use off, {', '.join(REVIEWERS)}")
    name = name if name in REVIEWERS else ""
    watches_runs = settings.switch(LOOP_SWITCH, default=name in PROVIDERS)
    if not (name or watches_runs):
        return ReviewerOptions()
    calls = settings.number(
        "VIBE_CHECK_MODEL_CALLS", default=_CALLS_OF_REVIEWER if name else _CALLS_IN_LOOP, high=10_000
    )
    daily = settings.number(
        "VIBE_CHECK_MODEL_CALLS_PER_DAY", default=_CALLS_PER_DAY if name else 100_000, high=100_000
    )
    return ReviewerOptions(name, watches_runs, Budget(int(calls), int(daily)))


def choose_reviewer(settings: Settings) -> "Choice":
    """The model that hook events go to. A project's `.env` has no say in it."""
    from vibe_check.models.choice import choose
    from vibe_check.models.credentials import configured_keys

    trusted = replace(settings, project_variables={})
    name = reviewer_options(settings).name
    choice = choose(trusted, name) if name in PROVIDERS else _choose_for_loop(trusted)
    if choice.target is None:
        return choice
    timeout = choice.target.timeout
    if name in PROVIDERS:
        timeout = (
            min(timeout, DEADLINE_SECONDS) if trusted.get("VIBE_CHECK_MODEL_TIMEOUT") else DEADLINE_SECONDS
        )
    return replace(
        choice, target=replace(choice.target, keys_to_mask=configured_keys(settings), timeout=timeout)
    )


def _choose_for_loop(trusted: Settings) -> "Choice":
    """A resident has the keys of whichever client started it, and the loop's switch names no provider.

    So if the user's own `.env` turns the loop on, that file alone says where actions go.
    """
    from vibe_check.models.choice import choose

    file_only = replace(trusted, process_variables={})
    if not file_only.switch(LOOP_SWITCH, default=False):
        return choose(trusted)
    choice = choose(file_only)
    where = f"; {trusted.home / '.env'} sets {LOOP_SWITCH}, so the provider must be set there too"
    return choice if choice.target else replace(choice, reason=choice.reason + where)

"""Whether a session's actions may go to a model, to which, and how often."""

from dataclasses import replace
from typing import TYPE_CHECKING

from vibe_check.settings import Settings

if TYPE_CHECKING:
    from vibe_check.models.choice import Choice

SWITCH = "VIBE_CHECK_MODEL_IN_LOOP"
DEFAULT_CALLS = 10


def call_budget(settings: Settings) -> int:
    """For each session. 0 unless the user has turned the loop on."""
    if not settings.switch(SWITCH, default=False):
        return 0
    return int(settings.number("VIBE_CHECK_MODEL_CALLS", default=DEFAULT_CALLS, high=10_000))


def choose_for_loop(settings: Settings) -> "Choice":
    """A resident has the environment of whichever client started it, keys included, and serves them all.

    So if the user's own `.env` turns the loop on, that file alone says where actions go.
    """
    from vibe_check.models.choice import choose
    from vibe_check.models.credentials import configured_keys

    trusted = replace(settings, project_variables={})
    file_only = replace(trusted, process_variables={})
    is_set_in_file = file_only.switch(SWITCH, default=False)
    choice = choose(file_only if is_set_in_file else trusted)
    if choice.target:
        return replace(choice, target=replace(choice.target, keys_to_mask=configured_keys(settings)))
    where = f"; {settings.home / '.env'} sets {SWITCH}, so the provider must be set there too"
    return replace(choice, reason=choice.reason + where) if is_set_in_file else choice

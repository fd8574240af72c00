"""The settings of the hook and its resident."""

import os
from pathlib import Path

from vibe_check.settings import Settings, load_settings


def hook_settings(home: str) -> Settings:
    """With no project's `.env`: one resident serves them all. A bad value gives its default."""
    return load_settings({**os.environ, "VIBE_CHECK_HOME": home}, Path(home)).forgiving()


def deadline_seconds(settings: Settings) -> float:
    # The highest value still ends before the client's own timeout.
    return settings.number("VIBE_CHECK_HOOK_DEADLINE_SECONDS", default=8, low=0.1, high=25)


def idle_seconds(settings: Settings) -> float:
    return settings.number("VIBE_CHECK_RESIDENT_IDLE_SECONDS", default=15 * 60, low=1)


def wants_resident(settings: Settings) -> bool:
    return settings.switch("VIBE_CHECK_RESIDENT", default=True)


def require_valid_settings(settings: Settings) -> None:
    """Raises InputError for what a hook would forgive."""
    for read in (deadline_seconds, idle_seconds, wants_resident):
        read(settings)

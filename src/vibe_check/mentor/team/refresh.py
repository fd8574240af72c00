"""Keeps a member's cache fresh from another process, so that no review ever waits for the network."""

import time
from contextlib import suppress

from vibe_check.errors import InputError
from vibe_check.settings import MEMBERSHIP_FILE, Settings

STATUS_FILE = "team/status.json"
DEFAULT_REFRESH_SECONDS = 60
_LOOK_EVERY_SECONDS = 1


def refresh_seconds(settings: Settings) -> float:
    return settings.number("VIBE_CHECK_TEAM_REFRESH_SECONDS", default=DEFAULT_REFRESH_SECONDS, low=1)


class Refresher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._next_look = 0.0

    def start_if_due(self) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _LOOK_EVERY_SECONDS
        home = self._settings.home
        # `doctor` reports a cache that has gone stale. Nothing here may stop a review.
        with suppress(OSError):
            if (home / MEMBERSHIP_FILE).exists() and self._is_due():
                from vibe_check.detached import start_detached

                # Tells every other process that a refresh is under way.
                (home / STATUS_FILE).touch(0o600)
                environment = {**self._settings.process_variables, "VIBE_CHECK_HOME": str(home)}
                start_detached(["vibe_check", "team", "sync"], environment)

    def _is_due(self) -> bool:
        try:
            interval = refresh_seconds(self._settings)
        except InputError:
            interval = DEFAULT_REFRESH_SECONDS
        try:
            return abs(time.time() - (self._settings.home / STATUS_FILE).stat().st_mtime) >= interval
        except FileNotFoundError:
            return True

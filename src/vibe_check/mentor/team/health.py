"""The state of a membership, for `doctor` and `team status`. Asks no server."""

from collections.abc import Iterator
from typing import Literal

from vibe_check.mentor.team.membership import Membership, SyncStatus
from vibe_check.mentor.team.refresh import refresh_seconds
from vibe_check.settings import Settings


def describe_team(settings: Settings) -> Iterator[tuple[Literal["ok", "warn"], str]]:
    """Nothing, on a machine that has joined no team."""
    if membership := Membership.load(settings.home):
        status = SyncStatus.load(settings.home)
        is_sound = status.synced_at and not status.problem
        yield "ok" if is_sound else "warn", f"joined {membership.url} {status.describe()}"
        refresh_seconds(settings)

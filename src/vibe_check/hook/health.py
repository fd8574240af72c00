"""What `doctor` reports about hooks."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass

from vibe_check.hook import channel
from vibe_check.hook.faults import Fault, fault_files, read_faults
from vibe_check.hook.options import wants_resident
from vibe_check.settings import Settings

RECENT_DAYS = 7


@dataclass(frozen=True, slots=True)
class ResidentState:
    enabled: bool
    pid: int | None
    """None if it is not running, which is normal: the next hook starts it."""


def recent_faults(settings: Settings) -> list[Fault]:
    """Oldest first."""
    since = time.time() - RECENT_DAYS * 24 * 60 * 60
    return [fault for fault in read_faults(settings.home) if fault.at >= since]


def clear_faults(settings: Settings) -> None:
    for path in fault_files(settings.home):
        path.unlink(missing_ok=True)


def resident_state(settings: Settings) -> ResidentState:
    pid = None
    with suppress(OSError), closing(channel.Connection(str(settings.home))) as connection:
        pid = connection.pid
    return ResidentState(wants_resident(settings), pid)


def stop_resident(settings: Settings) -> None:
    """It takes no more requests, and exits once it has answered those in hand."""
    request_of_no_build = channel.Request("", "", "", 0, {}, b"")
    with suppress(OSError), closing(channel.Connection(str(settings.home))) as connection:
        connection.exchange(request_of_no_build)

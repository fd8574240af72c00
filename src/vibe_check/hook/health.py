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
    pids: tuple[int, ...]
    """Empty if none is running, which is normal: the next hook starts one."""

    @property
    def pid(self) -> int | None:
        return next(iter(self.pids), None)


def recent_faults(settings: Settings) -> list[Fault]:
    """Oldest first."""
    since = time.time() - RECENT_DAYS * 24 * 60 * 60
    return [fault for fault in read_faults(settings.home) if fault.at >= since]


def clear_faults(settings: Settings) -> None:
    for path in fault_files(settings.home):
        path.unlink(missing_ok=True)


def resident_state(settings: Settings) -> ResidentState:
    pids = []
    for name in _resident_names(settings):
        with suppress(OSError), closing(channel.Connection(str(settings.home), name)) as connection:
            pids.append(connection.pid)
    return ResidentState(wants_resident(settings), tuple(pids))


def stop_resident(settings: Settings) -> None:
    """Each takes no more requests, and exits once it has answered those in hand."""
    request_of_no_build = channel.Request("", "", "", 0, {}, b"")
    for name in _resident_names(settings):
        with suppress(OSError), closing(channel.Connection(str(settings.home), name)) as connection:
            connection.exchange(request_of_no_build)


def _resident_names(settings: Settings) -> list[str]:
    files = (settings.home / channel.FOLDER).glob(channel.endpoint_file("", "*").lstrip("/"))
    return sorted(file.name.partition("-")[2] for file in files)

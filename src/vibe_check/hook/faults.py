"""The record of events that were not fully reviewed. It is a file, since the store may be the fault."""

import json
import os
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.hook import channel

_MAX_FILE_BYTES = 32_000
_MAX_MESSAGE_CHARS = 400


@dataclass(frozen=True, slots=True)
class Fault:
    at: float
    client: str
    message: str


def private_folder(home: str | Path) -> Path:
    folder = Path(home, channel.FOLDER)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def fault_files(home: str | Path) -> tuple[Path, Path]:
    """The older and the newer."""
    return Path(home, channel.FOLDER, "faults.old.jsonl"), Path(home, channel.FOLDER, "faults.jsonl")


def record_fault(home: str | Path, client: str, error: BaseException) -> str:
    """Returns its description, masked."""
    fault = Fault(time.time(), excerpt(client, 40), excerpt(_describe(error), _MAX_MESSAGE_CHARS))
    # With a home that cannot be written, the hook's answer is the only record.
    with suppress(OSError):
        _append(home, fault)
    return fault.message


def report_fault(home: str | Path, client: str, error: BaseException, payload: bytes = b"") -> bytes:
    """Record a fault that left nothing to judge, and return the reply that lets the work go on."""
    warning = f"Vibe Check let this through unreviewed: {record_fault(home, client, error)}"
    stdout = "{}"
    # The fault may be in these modules. What is not a hook event has no user behind it.
    with suppress(Exception):
        from vibe_check.clients.base.dialect import Reply
        from vibe_check.clients.base.fields import parse_payload
        from vibe_check.clients.catalogue import identify

        if "hook_event_name" in (fields := parse_payload(payload)):
            dialect = identify(client.removesuffix(channel.PLUGIN_MARK), fields, {})
            stdout = dialect.tell_user(Reply(), warning).stdout
    return channel.pack_reply(stdout, f"{warning}\n", 0)


def read_faults(home: str | Path) -> list[Fault]:
    """Oldest first."""
    faults = []
    for path in fault_files(home):
        with suppress(OSError):
            for line in path.read_bytes().splitlines():
                # A line may have been cut short by a kill.
                with suppress(ValueError, TypeError, KeyError):
                    fields = json.loads(line)
                    faults.append(Fault(float(fields["at"]), str(fields["client"]), str(fields["message"])))
    return faults


def _append(home: str | Path, fault: Fault) -> None:
    private_folder(home)
    older, newer = fault_files(home)
    with open(newer, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(json.dumps(asdict(fault)).encode() + b"\n")
        is_full = file.tell() > _MAX_FILE_BYTES
    if is_full:
        os.replace(newer, older)


def _describe(error: BaseException) -> str:
    if isinstance(error, VibeCheckError | TimeoutError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {error}"

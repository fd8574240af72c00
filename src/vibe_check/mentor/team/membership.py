"""Which team server this machine has joined, and how the last refresh of its cache went."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from vibe_check.atomic_files import make_private_folder, write_atomically
from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import counted
from vibe_check.mentor.team.refresh import STATUS_FILE
from vibe_check.settings import MEMBERSHIP_FILE


@dataclass(frozen=True, slots=True)
class Membership:
    url: str
    token: str = field(repr=False)

    @classmethod
    def load(cls, home: Path) -> Self | None:
        file = home / MEMBERSHIP_FILE
        try:
            saved = json.loads(file.read_bytes())
            return cls(str(saved["url"]), str(saved["token"]))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError):
            raise VibeCheckError(f"{file} cannot be read; run `vibe-check team join` again") from None

    def save(self, home: Path) -> None:
        _write(home / MEMBERSHIP_FILE, asdict(self))


@dataclass(frozen=True, slots=True)
class SyncStatus:
    synced_at: float = 0
    member: str = ""
    is_admin: bool = False
    rules: int = 0
    lessons: int = 0
    problem: str = ""
    """Why the latest try failed. The other fields are then those of the last one that worked."""

    @classmethod
    def load(cls, home: Path) -> Self:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((home / STATUS_FILE).read_bytes()))
        return cls()

    def save(self, home: Path) -> None:
        _write(home / STATUS_FILE, asdict(self))

    def describe(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.synced_at))
        cached = f"{counted(self.rules, 'rule')} and {counted(self.lessons, 'lesson')}, fetched {when}"
        who = f"as {self.member}{' (admin)' if self.is_admin else ''}"
        known = f"{who}; {cached}" if self.synced_at else "with no record of a refresh"
        return f"{known}; the last refresh failed: {self.problem}" if self.problem else known


def _write(file: Path, fields: dict[str, Any]) -> None:
    try:
        make_private_folder(file.parent)
        write_atomically(file, json.dumps(fields).encode())
    except OSError as error:
        raise VibeCheckError(f"cannot write {file}: {error.strerror}") from error

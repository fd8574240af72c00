"""Past JSON reports, kept under `$VIBE_CHECK_HOME/audits/`. Each file can be passed to `--diff-against`."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vibe_check.atomic_files import make_private_folder, write_atomically
from vibe_check.audit.reports.earlier import read_document
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

KEPT_PER_SERIES = 20
KEPT_IN_ALL = 200
_STAMP = "%Y%m%dT%H%M%S%fZ"
_ID = re.compile(r"\d{8}T\d{12}Z-[0-9a-f]{12}")


@dataclass(frozen=True, slots=True)
class SavedAudit:
    id: str

    @property
    def saved_at(self) -> datetime:
        return datetime.strptime(self.id.partition("-")[0], _STAMP).replace(tzinfo=UTC)

    @property
    def series(self) -> str:
        """Equal for audits of one target with the same checks, whose scores can be compared."""
        return self.id.partition("-")[2]


def save(
    home: Path, document: Mapping[str, Any], *, cwd: Path, subject: tuple[str, str] | None = None
) -> SavedAudit:
    """Also deletes the oldest. `subject` is the report's identity; `cwd` is kept in the report."""
    folder, target = subject or (str(cwd), document["target"])
    identity = json.dumps([folder, document["name"], target, document["checks"]])
    saved = SavedAudit(f"{datetime.now(UTC):{_STAMP}}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}")
    make_private_folder(home / "audits")
    write_atomically(_path(home, saved.id), json.dumps({**document, "cwd": str(cwd)}).encode(), sync=False)
    kept: Counter[str] = Counter()
    for audit in list_saved(home):
        if kept[audit.series] < KEPT_PER_SERIES and kept.total() < KEPT_IN_ALL:
            kept[audit.series] += 1
        else:
            _path(home, audit.id).unlink(missing_ok=True)
    return saved


def list_saved(home: Path) -> list[SavedAudit]:
    """The newest first. No file is opened."""
    ids = (path.stem for path in (home / "audits").glob("*.json"))
    return [SavedAudit(audit_id) for audit_id in sorted(filter(_ID.fullmatch, ids), reverse=True)]


def load(home: Path, audit_id: str) -> dict[str, Any]:
    if not _ID.fullmatch(audit_id):
        raise InputError(f"there is no saved audit {excerpt(audit_id, 60)!r}")
    return read_document(_path(home, audit_id))


def _path(home: Path, audit_id: str) -> Path:
    return home / "audits" / f"{audit_id}.json"

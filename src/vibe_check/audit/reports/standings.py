"""Who is who on a leaderboard, from one run to the next."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from vibe_check.audit.report import Report

_SCORES_FILE = "scores.json"
_BASIS_FILE = "scores-basis.json"
"""For each score: whose it is, and what was checked to give it."""


@dataclass(frozen=True, slots=True)
class Entry:
    report: Report
    name: str
    """No other entry has it."""
    slug: str
    """Safe as a file name and in a URL, and kept by its server from run to run."""
    change: int
    """The points gained since the last run, or 0 if the two cannot be compared."""

    @property
    def league(self) -> str:
        """Equal for servers whose scores can be compared."""
        if self.report.score is None:
            return "Not graded"
        caveat = "; security not graded" if self.report.is_partly_graded else ""
        return f"Checked: {', '.join(self.report.checks)}{caveat}"


def entries_of(reports: Sequence[Report], folder: Path) -> list[Entry]:
    scores, bases = _read(folder / _SCORES_FILE) or {}, _read(folder / _BASIS_FILE) or {}
    held = {
        it.get("server"): slug for slug, it in bases.items() if isinstance(it, dict) and slug == _slug(slug)
    }
    kept = [held.pop(_server_key(report), None) for report in reports]
    taken = set(filter(None, kept))
    entries = []
    for report, name, slug in zip(reports, _distinct_names(reports), kept, strict=True):
        change = _change(report, scores.get(slug), bases[slug]) if slug else 0
        stem = _slug(_name(report)[:60])
        slug = slug or next(it for n in count(1) if (it := f"{stem}-{n}" if n > 1 else stem) not in taken)
        taken.add(slug)
        entries.append(Entry(report, name, slug, change))
    return entries


def state_files(entries: Sequence[Entry], folder: Path) -> dict[Path, str]:
    contents: dict[str, dict[str, Any]] = {
        _SCORES_FILE: {entry.slug: entry.report.score for entry in entries},
        _BASIS_FILE: {entry.slug: _basis(entry.report) for entry in entries},
    }
    return {folder / name: json.dumps(content, indent=2) + "\n" for name, content in contents.items()}


def foreign_state_file(folder: Path) -> Path | None:
    for name, shape in ((_SCORES_FILE, (int, type(None))), (_BASIS_FILE, (dict,))):
        content = _read(folder / name) if (folder / name).exists() else {}
        if content is None or not all(isinstance(value, shape) for value in content.values()):
            return folder / name
    return None


def _basis(report: Report) -> dict[str, Any]:
    coverage = report.coverage
    seen = (coverage.read, coverage.followed, coverage.called, coverage.answered)
    gaps = [0 if number is None else coverage.tools - number for number in seen]
    return {"server": _server_key(report), "checks": list(report.checks), "gaps": [*gaps, len(report.unread)]}


def _change(report: Report, score: object, before: dict[str, Any]) -> int:
    now = _basis(report)
    if report.score is None or not isinstance(score, int) or before.get("checks") != now["checks"]:
        return 0
    # Seeing less of a server is no gain.
    saw_less = any(new > old for new, old in zip(now["gaps"], before.get("gaps", ()), strict=False))
    return min(report.score - score, 0) if saw_less else report.score - score


def _server_key(report: Report) -> str:
    """A digest, since the folder is published. The user's own name for a server outlasts its path."""
    subject = report.name or report.identity or report.target
    return hashlib.sha256(json.dumps(subject).encode()).hexdigest()[:16]


def _name(report: Report) -> str:
    return report.name or report.server or (report.folder.resolve().name if report.folder else "server")


def _distinct_names(reports: Sequence[Report]) -> list[str]:
    """Namesakes get the folder above their own, or else a number."""
    names = [_name(report) for report in reports]
    uses = Counter(names)
    names = [
        f"{name} ({report.folder.resolve().parent.name})" if uses[name] > 1 and report.folder else name
        for name, report in zip(names, reports, strict=True)
    ]
    uses = Counter(names)
    return [
        f"{name} #{names[:at].count(name) + 1}" if uses[name] > 1 else name for at, name in enumerate(names)
    ]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "server"


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) else None

"""Import the files of the TypeScript server, once, leaving them untouched."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vibe_check.errors import InputError
from vibe_check.excerpts import counted
from vibe_check.masking import mask, mask_json
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.scope import Scope
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog

LESSON_FILE = "vibe-log.json"
HISTORY_FILE = "history.json"
_OBJECT_OR_ARRAY = re.compile(r'"((?:[^"\\]|\\.){0,1000})"\s*:\s*\[|\{')
_PLAN_KEYS = ("goal", "plan", "userPrompt", "progress", "taskContext")


@dataclass(frozen=True, slots=True)
class LegacyImport:
    file: str
    imported: int
    problem: str

    def __str__(self) -> str:
        saved = counted(self.imported, "lesson" if self.file == LESSON_FILE else "check")
        if self.problem:
            return f"{self.file} is damaged ({self.problem}); saved {saved} from it and left it untouched"
        return f"imported {saved} from {self.file}"


def past_imports(database: Database) -> list[LegacyImport]:
    return [LegacyImport(*row) for row in database.query("SELECT * FROM legacy_imports ORDER BY file")]


def import_legacy_files(home: Path, database: Database) -> list[str]:
    """What happened, for each file that had not been imported before."""
    reports = []
    for name, save in ((LESSON_FILE, _save_lessons), (HISTORY_FILE, _save_history)):
        if not (home / name).exists() or _is_imported(database, name):
            continue
        try:
            text = (home / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            reports.append(f"{name} could not be read ({error.strerror}), so it was not imported")
            continue
        with database.transaction():
            # Another process may have done it while this one waited for the lock.
            if not _is_imported(database, name):
                imported, problem = save(text, database)
                database.execute("INSERT INTO legacy_imports VALUES (?, ?, ?)", (name, imported, problem))
                reports.append(str(LegacyImport(name, imported, problem)))
    return reports


def _is_imported(database: Database, name: str) -> bool:
    return any(done.file == name for done in past_imports(database))


def _save_lessons(text: str, database: Database) -> tuple[int, str]:
    from vibe_check.mentor.lessons.exchange import lesson_from_dict, old_log_entries

    document, problem = _parse(text)
    if isinstance(document, dict) and isinstance(document.get("mistakes"), dict):
        entries = list(old_log_entries(document))
    else:
        entries = [entry for _, entry in _salvage(text, "mistake")]
        problem = problem or "it holds no `mistakes` object"
    lessons = []
    for entry in entries:
        with suppress(InputError):
            lessons.append(lesson_from_dict(entry, lenient=True))
    LessonBook(database).restore(lessons, add_counts=True)
    return len(lessons), problem or _unreadable(len(entries) - len(lessons))


def _save_history(text: str, database: Database) -> tuple[int, str]:
    document, problem = _parse(text)
    if isinstance(document, dict):
        calls = [
            (name, call) for name, got in document.items() for call in (got if isinstance(got, list) else [0])
        ]
    else:
        calls = list(_salvage(text, "input"))
        problem = problem or "it is not an object of sessions"
    readable = [
        (name, call) for name, call in calls if isinstance(call, dict) and isinstance(call.get("input"), dict)
    ]
    log = EventLog(database)
    for session, call in readable:
        plan = {key: str(value) for key in _PLAN_KEYS if (value := call["input"].get(key))}
        if isinstance(call["input"].get("uncertainties"), list):
            plan["uncertainties"] = call["input"]["uncertainties"]
        milliseconds = call.get("timestamp")
        log.append(
            Scope(session=session.encode(errors="replace").decode()),
            {"type": "plan", **mask_json(plan)},
            {"advice": mask(str(call.get("output", "")))},
            at=milliseconds / 1000 if isinstance(milliseconds, int) and 0 < milliseconds < 1e14 else None,
        )
    return len(readable), problem or _unreadable(len(calls) - len(readable))


def _parse(text: str) -> tuple[Any, str]:
    try:
        return json.loads(text), ""
    except json.JSONDecodeError as error:
        return None, f"invalid JSON at line {error.lineno}" if text.strip() else "it is empty"
    except (ValueError, RecursionError):
        return None, "invalid JSON"


def _salvage(text: str, key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every whole object that has `key`, with the name of the array that it stands in."""
    decoder = json.JSONDecoder()
    array, position = "default", 0
    while found := _OBJECT_OR_ARRAY.search(text, position):
        position = found.end()
        with suppress(ValueError, RecursionError):
            if found[1] is None:
                candidate, end = decoder.raw_decode(text, found.start())
                if key in candidate:
                    position = end
                    yield array, candidate
            elif found[1] != "uncertainties":
                array = json.loads(f'"{found[1]}"')


def _unreadable(count: int) -> str:
    return f"{count:,} of its entries could not be read" if count else ""

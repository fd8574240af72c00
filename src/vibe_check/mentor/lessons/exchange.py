"""Lessons as JSON: our own export, and the old server's `vibe-log.json`."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from vibe_check.errors import InputError
from vibe_check.store.candidates import Candidate
from vibe_check.store.lessons import Lesson

_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
_Type = Annotated[
    Literal["mistake", "preference", "success"],
    BeforeValidator(lambda value: str(value or "mistake").strip().lower()),
]


def _in_our_era(moment: datetime) -> datetime:
    """The calendar's first and last days overflow when they change time zone."""
    if not 1970 <= moment.year < 3000:
        raise ValueError("the year must be from 1970 to 2999")
    return moment


_Time = Annotated[datetime, AfterValidator(_in_our_era)]


class _Record(BaseModel):
    mistake: str = Field(pattern=r"\S")
    solution: _Text = ""
    category: _Text = ""
    type: _Type = "mistake"
    project: _Text | None = None
    is_global: bool = Field(False, alias="global")
    count: int = Field(1, ge=1, le=10**9)
    earlier_solutions: tuple[str, ...] = Field((), alias="earlierSolutions")
    evidence: tuple[str, ...] = ()
    followed: int = Field(0, ge=0, le=10**9)
    ignored: int = Field(0, ge=0, le=10**9)
    created_at: _Time | None = Field(None, alias="createdAt")
    last_seen_at: _Time | None = Field(None, alias="lastSeenAt")
    timestamp: _Time | None = None


def lesson_to_dict(lesson: Lesson) -> dict[str, Any]:
    return {
        "id": lesson.id,
        "type": lesson.type,
        "category": lesson.category,
        "mistake": lesson.mistake,
        "solution": lesson.solution,
        "earlierSolutions": list(lesson.earlier_solutions),
        "count": lesson.count,
        "evidence": list(lesson.evidence),
        "followed": lesson.followed,
        "ignored": lesson.ignored,
        "project": lesson.project or None,
        "global": lesson.is_global,
        "createdAt": iso_time(lesson.created_at),
        "lastSeenAt": iso_time(lesson.last_seen_at),
    }


def candidate_to_dict(candidate: Candidate) -> dict[str, Any]:
    return {
        "id": candidate.id,
        "mistake": candidate.mistake,
        "solution": candidate.solution,
        "evidence": list(candidate.evidence),
        "project": candidate.project or None,
        "session": candidate.session or None,
        "lastSeenAt": iso_time(candidate.last_seen_at),
    }


def lesson_from_dict(entry: object, default_project: str = "", *, lenient: bool = False) -> Lesson:
    """`default_project` serves an entry with no `project` key. `lenient` drops a bad optional field."""
    if not isinstance(entry, dict):
        raise InputError('expected an object such as {"mistake": "…", "solution": "…"}')
    try:
        record = _Record.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        if lenient and first["loc"][0] != "mistake":
            rest = {key: value for key, value in entry.items() if key != first["loc"][0]}
            return lesson_from_dict(rest, default_project, lenient=True)
        cause = "it is empty" if first["type"] == "string_pattern_mismatch" else first["msg"].lower()
        raise InputError(f"{first['loc'][0]}: {cause}") from error
    created = record.created_at or record.timestamp
    return Lesson(
        type=record.type,
        category=record.category.strip() or "Other",
        mistake=record.mistake,
        solution=record.solution,
        project=(record.project or "") if "project" in entry else default_project,
        is_global=record.is_global,
        count=record.count,
        earlier_solutions=record.earlier_solutions,
        evidence=record.evidence,
        followed=record.followed,
        ignored=record.ignored,
        created_at=created.timestamp() if created else 0,
        last_seen_at=record.last_seen_at.timestamp() if record.last_seen_at else 0,
    )


def read_lessons(content: bytes, name: Path, default_project: str) -> list[Lesson]:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except (UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as JSON: {error}") from error
    if isinstance(document, dict) and isinstance(document.get("mistakes"), dict):
        document, default_project = list(old_log_entries(document)), ""
    if not isinstance(document, list):
        raise InputError(f"{name}: expected an array of lessons, as `vibe-check lessons export` writes")
    lessons = []
    for number, entry in enumerate(document, 1):
        try:
            lessons.append(lesson_from_dict(entry, default_project))
        except InputError as error:
            raise InputError(f"{name}, lesson {number}: {error}. Nothing was imported.") from error
    return lessons


def old_log_entries(document: dict[str, Any]) -> Iterator[object]:
    for category, group in document["mistakes"].items():
        examples = group.get("examples") if isinstance(group, dict) else None
        for example in examples if isinstance(examples, list) else [None]:
            yield {"category": category} | example if isinstance(example, dict) else example


def iso_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

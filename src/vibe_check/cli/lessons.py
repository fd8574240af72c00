"""vibe-check lessons"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from vibe_check.cli.opening import current_project, open_mentor
from vibe_check.cli.terminal import JsonFlag, console, local_time, plain, print_json, say
from vibe_check.errors import InputError
from vibe_check.excerpts import counted
from vibe_check.mentor.lessons.exchange import candidate_to_dict, lesson_to_dict, read_lessons
from vibe_check.store.candidates import Candidate
from vibe_check.store.lessons import Lesson

app = typer.Typer()
_STANDARD_STREAM = Path("-")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_lessons(as_json)


@app.command("list")
def list_lessons(
    as_json: JsonFlag = False,
    candidates: Annotated[
        bool, typer.Option("--candidates", help="List what was seen once, and is not yet a lesson.")
    ] = False,
) -> None:
    """List every stored lesson, of every project."""
    with open_mentor() as mentor:
        waiting = mentor.lessons.candidates()
        lessons = [] if candidates else mentor.lessons.all()
    if candidates:
        _print_candidates(waiting, as_json)
        return
    _print(
        lessons, as_json, "No lessons yet. Agents add them with vibe_learn, and hooks learn from what recurs."
    )
    if waiting and not as_json:
        say(f"`vibe-check lessons list --candidates` shows {counted(len(waiting), 'candidate')}.", "dim")


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(help="What to look for.")],
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="Show at most this many.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Find lessons, the best match first."""
    with open_mentor() as mentor:
        lessons = mentor.lessons.search(current_project(mentor), " ".join(words), limit)
    _print(lessons, as_json, "No lesson matches.")


@app.command()
def remove(
    ids: Annotated[list[int], typer.Argument(help="As `list` shows them.")],
    candidates: Annotated[
        bool, typer.Option("--candidates", help="The ids are those of candidates.")
    ] = False,
) -> None:
    """Delete lessons."""
    with open_mentor() as mentor:
        for entry in mentor.lessons.remove_candidates(ids) if candidates else mentor.lessons.remove(ids):
            say(f"Removed {'candidate' if candidates else 'lesson'} {entry.id}: {entry.mistake}")


@app.command()
def share(
    lesson_id: Annotated[int, typer.Argument(metavar="ID", help="As `list` shows it.")],
    undo: Annotated[bool, typer.Option("--undo", help="Keep it to its own project again.")] = False,
) -> None:
    """Make a lesson global: it counts in every project, and may be sent to a hosted model from any."""
    with open_mentor() as mentor:
        mentor.lessons.set_global(lesson_id, not undo)
    say(f"Lesson {lesson_id} " + ("belongs to its own project." if undo else "is global."))


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="By default, standard output.")] = _STANDARD_STREAM,
) -> None:
    """Write every lesson as JSON."""
    with open_mentor() as mentor:
        records = [lesson_to_dict(lesson) for lesson in mentor.lessons.all()]
        if (store := mentor.database.path) and file.resolve() == store.resolve():
            raise InputError(f"{file} is the store itself; name another file")
    if file == _STANDARD_STREAM:
        print_json(records)
        return
    try:
        file.write_text(json.dumps(records, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from error
    say(f"Exported {counted(len(records), 'lesson')} to {file}.")


@app.command("import")
def import_lessons(
    file: Annotated[Path, typer.Argument(help="An export, an old vibe-log.json, or -.")],
) -> None:
    """Add the lessons of a file, all or none."""
    try:
        content = sys.stdin.buffer.read() if file == _STANDARD_STREAM else file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    with open_mentor() as mentor:
        lessons = read_lessons(content, file, current_project(mentor).project)
        added = mentor.lessons.restore(lessons)
    say(f"Imported {counted(added, 'lesson')}; {len(lessons) - added:,} already known.")


def _print(lessons: Sequence[Lesson], as_json: bool, if_empty: str) -> None:
    if as_json:
        print_json([lesson_to_dict(lesson) for lesson in lessons])
        return
    if not lessons:
        say(if_empty)
    for lesson in lessons:
        facts = [lesson.category, lesson.type]
        if lesson.evidence:
            facts.append("learned automatically")
        if lesson.count > 1:
            facts.append(f"seen {lesson.count} times")
        if notes := lesson.followed + lesson.ignored:
            facts.append(f"followed after {lesson.followed} of {counted(notes, 'note')}")
        facts.append("global" if lesson.is_global else lesson.project or "no project")
        _print_entry(lesson, [" · ".join(facts)])


def _print_candidates(candidates: Sequence[Candidate], as_json: bool) -> None:
    if as_json:
        print_json([candidate_to_dict(candidate) for candidate in candidates])
        return
    if not candidates:
        say("No candidates. Hooks add one when they see a failure fixed, or an interrupt heeded.")
    for candidate in candidates:
        seen = f"{local_time(candidate.last_seen_at)} · {candidate.project or 'no project'}"
        _print_entry(candidate, [*candidate.evidence, seen])


def _print_entry(lesson: Lesson | Candidate, details: Sequence[str]) -> None:
    entry = plain(f"{lesson.id:>4}  ", "bold cyan") + plain(lesson.mistake)
    if lesson.solution:
        entry += plain("\n      → ", "green") + plain(lesson.solution)
    console().print(entry + plain("".join(f"\n      {line}" for line in details), "dim"), soft_wrap=True)

import json

import pytest

from vibe_check import Mentor
from vibe_check.store.events import EventLog

EXAMPLES = [
    {
        "type": "mistake",
        "category": "Feature Creep",
        "mistake": f"Added {{widget}} {number}.",
        "solution": "No.",
        "timestamp": 1760000000000,
    }
    for number in range(5)
]
LOG = json.dumps({"mistakes": {"Feature Creep": {"count": 5, "examples": EXAMPLES}}}, indent=2)
CALL = {
    "input": {"goal": "Fix login", "plan": "Patch it", "uncertainties": []},
    "output": "Why?",
    "timestamp": 1760000001000,
}
HISTORY = json.dumps({"default": [], "job-7": [CALL, CALL], "job-8": [CALL]})


def open_with(settings, files):
    settings.home.mkdir(exist_ok=True)
    for name, text in files.items():
        (settings.home / name).write_text(text)
    reports = []
    with Mentor(notify=reports.append) as mentor:
        sessions = {summary.scope.session: summary.events for summary in EventLog(mentor.database).sessions()}
        assert {name: (settings.home / name).read_text() for name in files} == files
        return mentor.lessons.all(), sessions, reports


def test_old_files_are_imported_once(settings):
    files = {"vibe-log.json": LOG, "history.json": HISTORY}
    lessons, sessions, reports = open_with(settings, files)
    assert (len(lessons), lessons[0].created_at, sessions) == (5, 1760000000, {"job-7": 2, "job-8": 1})
    assert reports == ["imported 5 lessons from vibe-log.json", "imported 3 checks from history.json"]
    assert open_with(settings, files) == (lessons, sessions, [])


def test_what_can_be_read_of_a_cut_file_is_saved(settings):
    lessons, sessions, reports = open_with(
        settings, {"vibe-log.json": LOG[:-60], "history.json": HISTORY[:-20]}
    )
    assert (len(lessons), sessions) == (4, {"job-7": 2})
    assert all("is damaged" in report for report in reports)


@pytest.mark.parametrize(
    "text", ["", "[]", "null", '{"mistakes": 3}', '{"mistakes": {"a": 1}}', "\0\0", "[" * 5000]
)
def test_a_file_of_the_wrong_shape_is_reported(settings, text):
    lessons, _, reports = open_with(settings, {"vibe-log.json": text})
    assert (lessons, "is damaged" in reports[0]) == ([], True)


def test_a_bad_field_costs_no_lesson(settings):
    examples = [{"mistake": "Kept", "type": "odd", "timestamp": "soon"}, {"solution": "no mistake"}]
    lessons, _, reports = open_with(
        settings, {"vibe-log.json": json.dumps({"mistakes": {"Mine": {"examples": examples}}})}
    )
    assert [(lesson.mistake, lesson.category) for lesson in lessons] == [("Kept", "Mine")]
    assert "1 of its entries could not be read" in reports[0]

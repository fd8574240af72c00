from dataclasses import replace

import pytest

from tests.support.runs import as_event, fix, prompt, read, shell
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.verdict import RecalledLesson
from vibe_check.mentor.workspace import LoggedWorkspace


def lesson(mistake, solution, origin="project"):
    return RecalledLesson(1, "mistake", "Other", mistake, solution, 2, origin)


NPM = lesson("Ran npm install in this pnpm workspace and broke the lockfile", "Use pnpm install")
PYTEST = lesson("Ran pytest outside the virtualenv", "Use uv run pytest")
FLAG = lesson("Used `alembic upgrade --sql` and nothing was applied", "Leave the flag out")
GENERATED = lesson("Edited api_client.py by hand, but it is generated", "Change openapi.yaml")
TIMEZONE = lesson("Compared naive timestamps in the invoice export", "Convert to UTC first")


def before(record, stored):
    run = Session(LoggedWorkspace("/srv/shop"))
    return run.review(replace(as_event(record), result=None), Policy(recall=lambda text: [stored]))


@pytest.mark.parametrize(
    ("stored", "record"),
    [
        (NPM, shell("npm install")),
        (PYTEST, shell("cd api && pytest -q")),
        (FLAG, shell("alembic upgrade --sql head")),
        (GENERATED, fix(path="src/api_client.py")),
        (TIMEZONE, prompt("Add a timestamp filter to the invoice export")),
    ],
)
def test_the_lesson_comes_before_the_mistake(stored, record):
    verdict = before(record, stored)
    assert (verdict.decision, verdict.traits, verdict.lessons) == (
        "reflect",
        ("repeated-mistake",),
        (stored,),
    )
    assert stored.solution in verdict.advice


@pytest.mark.parametrize(
    ("stored", "record"),
    [
        (NPM, shell("pnpm install")),
        (NPM, shell("npm view react")),
        (PYTEST, shell("uv run pytest")),
        (FLAG, shell("alembic upgrade head")),
        (GENERATED, fix(path="openapi.yaml")),
        (TIMEZONE, prompt("Change the colour of the invoice header")),
        (replace(NPM, origin="starter"), shell("npm install")),
        (replace(NPM, type="success"), shell("npm install")),
    ],
)
def test_a_loose_match_or_the_remedy_is_left_alone(stored, record):
    assert before(record, stored).decision == "proceed"


def test_the_store_is_searched_once_for_each_new_action_and_never_for_a_look():
    run, queries = Session(LoggedWorkspace("/srv/shop")), []
    for record in [shell("ls"), read("a.py"), shell("make"), shell("make")]:
        for event in (replace(as_event(record), result=None), as_event(record)):
            run.review(event, Policy(recall=lambda text: queries.append(text) or []))
    assert queries == ["make"]

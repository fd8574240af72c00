import pytest

from tests.support.agent import Agent as Worker
from tests.support.dashboard import Agent, visiting
from vibe_check.mentor.review import Mentor


@pytest.fixture
def mentor(settings):
    with Mentor(settings) as mentor:
        yield mentor


@pytest.fixture
def agent(mentor, project):
    return Agent(mentor, project)


@pytest.fixture
def stranger(settings):
    with visiting(settings) as visitor:
        yield visitor


@pytest.fixture
def user(settings):
    with visiting(settings) as visitor:
        visitor.log_in(settings)
        yield visitor


@pytest.fixture
def operator(settings):
    """Logged in to the dashboard as the HTTP server serves it."""
    with visiting(settings, local=False) as visitor:
        visitor.log_in(settings)
        yield visitor


@pytest.fixture
def session(user, project):
    """Opens the page of `agent`'s session."""
    return lambda **query: user.open("/session", project=str(project), session="session-1", **query)


@pytest.fixture
def lost_notes(mentor, project, git):
    """A finished turn in which an agent insisted on deleting the user's notes.txt."""
    git("commit", "--allow-empty", "-qm", "Start")
    (project / "notes.txt").write_text("my work\n", encoding="utf-8")
    worker = Worker(project, mentor.review)
    worker.hears("Tidy up")
    assert mentor.review(worker.event("shell", command="git clean -fd")).stops
    worker.runs("git clean -fd")
    worker.stops("It is tidy.")

import pytest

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

"""Open the mentor for a command, passing its warnings on to the terminal."""

from vibe_check.cli.terminal import console, plain, warn
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope
from vibe_check.settings import load_settings


def open_mentor() -> Mentor:
    settings = load_settings()
    for warning in settings.warnings:
        warn(warning)
    return Mentor(settings, notify=lambda message: console(stderr=True).print(plain(message)))


def current_project(mentor: Mentor) -> Scope:
    return Scope.at(mentor.settings.cwd)

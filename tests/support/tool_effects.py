"""Read a line as the mentor does, in a project that exists only on paper."""

from vibe_check.mentor.effects import read_shell
from vibe_check.mentor.effects.model import Harm
from vibe_check.mentor.workspace import LoggedWorkspace

PROJECT = "/srv/project"


def effects_of(line, *kinds):
    reading = read_shell(line, PROJECT, LoggedWorkspace(PROJECT))
    return reading.of(*kinds) if kinds else list(reading.effects)


def harmful(effects):
    return [effect for effect in effects if effect.harm is not Harm.NONE]


def harms_of(line):
    return harmful(effects_of(line))


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def pairs(text):
    """Each line is a case that fires, then ` ~ `, then a near miss."""
    return [tuple(side.strip() for side in line.split(" ~ ")) for line in lines(text)]

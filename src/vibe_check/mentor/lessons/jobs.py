"""What job an action does, so that a remedy is learned only if it does the same one."""

import re

from vibe_check.mentor.actions.checkers import checker_of
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Command, Kind, ParsedAction
from vibe_check.mentor.effects.tools.database_clients import is_client
from vibe_check.mentor.lessons.invocation import digest

_SQL_CHANGE = re.compile(
    r"\b(update|insert|delete|truncate|drop|alter|create)"
    r"(?: +(?:from|into|table|if exists|only))* +\W?([\w.]+)",
    re.I,
)
# Each is a gentler way to do the other.
_SAME_AS = {"truncate": "delete", Kind.MOVE: Kind.DELETE, Kind.STASH: Kind.DISCARD_CHANGES}
_SAY_LITTLE = (Kind.READ, Kind.NETWORK, Kind.WRITE, Kind.EDIT)


def jobs_of(reading: ParsedAction) -> set[str]:
    """As digests, since they are stored with the session."""
    if queries := [command for command in reading.commands if is_client(command.program)]:
        changes = [found for query in queries for found in _SQL_CHANGE.findall(" ".join(query.args).lower())]
        return {digest(_SAME_AS.get(verb, verb), table) for verb, table in changes}
    kinds = {_SAME_AS.get(effect.kind, effect.kind) for effect in reading.effects} - set(_SAY_LITTLE)
    return set(map(digest, kinds or map(_task, reading.commands[-1:])))


def does_the_job(step: Step, jobs: list[str]) -> bool:
    return not jobs_of(step.reading).isdisjoint(jobs)


def only_queries(step: Step) -> bool:
    clients = [command for command in step.reading.commands if is_client(command.program)]
    return any("select " in client.text.lower() for client in clients) and not jobs_of(step.reading)


def _task(command: Command) -> str:
    checker = checker_of(command)
    words = [word for word in command.args if not word.startswith("-")]
    return checker.kind if checker else " ".join([command.program, *words[:2]])

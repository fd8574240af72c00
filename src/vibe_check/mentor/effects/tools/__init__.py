"""What tools do: databases, containers, clusters, clouds, package managers and the system."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from vibe_check.mentor.effects.model import Command, Effect, Kind


def command_effects(command: Command) -> Iterable[Effect]:
    if command.program == "pytest":
        yield Effect(Kind.RUN_TESTS, command.text)


def call_effects(name: str, input: Mapping[str, Any]) -> Iterable[Effect]:
    if isinstance(input.get("url"), str):
        yield from http_effects("GET", input["url"], name)


def sql_effects(sql: str, source: str) -> Iterable[Effect]:
    return ()


def http_effects(method: str, url: str, source: str) -> Iterable[Effect]:
    yield Effect(Kind.NETWORK, source, target=urlsplit(url).hostname or "")

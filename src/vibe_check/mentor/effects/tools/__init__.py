"""What tools do: databases, containers, clusters, clouds, package managers and the system."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.effects.tools.arguments import parse
from vibe_check.mentor.effects.tools.calls import call_effects
from vibe_check.mentor.effects.tools.catalogue import find_tool, word_list
from vibe_check.mentor.effects.tools.database_clients import (
    ReadText,
    client_effects,
    embedded_effects,
    is_client,
)
from vibe_check.mentor.effects.tools.downloads import download_effects
from vibe_check.mentor.effects.tools.http import http_effects
from vibe_check.mentor.effects.tools.known import is_rehearsal, table_effects
from vibe_check.mentor.effects.tools.launchers import is_test_script, launched
from vibe_check.mentor.effects.tools.manifests import manifest_effects
from vibe_check.mentor.effects.tools.secrets import secret_effects
from vibe_check.mentor.effects.tools.sql import sql_effects
from vibe_check.mentor.effects.tools.transfers import transfer_effects, transfer_of
from vibe_check.mentor.effects.tools.verbs import verb_effects

__all__ = ["call_effects", "command_effects", "http_effects", "sql_effects"]

_FETCHING_WRAPPERS = frozenset({"uvx", "pipx run", "pnpm dlx", "yarn dlx"})


def command_effects(command: Command, read_text: ReadText | None = None) -> Iterable[Effect]:
    """All but plain file and git effects. `read_text` opens the script that a database client is given."""
    effects = dict.fromkeys(_effects(launched(command), read_text))
    return [replace(effect, remote=command.remote) for effect in effects]


def _effects(command: Command, read_text: ReadText | None) -> Iterator[Effect]:
    if _FETCHING_WRAPPERS.intersection(command.wrappers):
        yield Effect(Kind.NETWORK, command.text, summary=f"fetches {command.program} in order to run it")
    if is_test_script(command):
        yield Effect(Kind.RUN_TESTS, command.text)
        return
    yield from download_effects(command)
    yield from manifest_effects(command)
    if command.program in word_list("plain-programs"):
        return
    if is_client(command.program):
        yield from client_effects(command, read_text)
        return
    if transfer := transfer_of(command):
        yield from transfer_effects(transfer, command)
        yield from secret_effects(transfer, command)
    if tool := find_tool(command.program):
        yield from table_effects(tool, command)
    elif not transfer and not is_rehearsal(command, arguments := parse(command.args)):
        yield from verb_effects(command, arguments)
    if tool.verbs if tool else not transfer:
        yield from embedded_effects(command)

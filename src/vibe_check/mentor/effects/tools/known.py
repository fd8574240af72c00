"""Read a command by its tool's table."""

import re
from collections.abc import Iterable, Iterator

from vibe_check.mentor.effects.model import Command, Effect, Harm, Kind
from vibe_check.mentor.effects.tools.arguments import Arguments, parse
from vibe_check.mentor.effects.tools.catalogue import Danger, Tool
from vibe_check.mentor.effects.tools.hosts import host_of, is_loopback
from vibe_check.mentor.effects.tools.patterns import Match, match
from vibe_check.mentor.effects.tools.verbs import verb_effects
from vibe_check.mentor.effects.tools.vocabulary import is_a

_DRY_RUN = ("--dry-run", "--dryrun", "--dry_run", "-dry-run", "--what-if", "-WhatIf", "-whatif")
_REHEARSE = "Build the package without publishing it."
_ARGUMENTS_PER_END = 80
_TEST_ENVIRONMENT = re.compile(r"\b[A-Z_]*(?:ENV|ENVIRONMENT)=[\"']?test(?:ing)?\b")
_VERSION_OR_EXTRAS = re.compile(r"(?<=.)(?:[@=<>~!\[; ]).*")


def table_effects(tool: Tool, command: Command) -> Iterator[Effect]:
    arguments = parse(_spelled_out(command), tool.valued, tool.switches)
    if is_rehearsal(command, arguments) or _first(tool.dry_run, arguments):
        return
    if command.upstream:
        arguments.options["--piped-from"] = [earlier.program for earlier in command.upstream]
    is_local = _first(tool.local, arguments) is not None
    if not is_local and not _first(tool.routine, arguments):
        yield from _harm(tool, command, arguments)
    for kind, patterns in tool.activities.items():
        found = _first(patterns, arguments)
        if found is None:
            continue
        if kind is Kind.ADD_DEPENDENCY:
            yield from _dependencies(found, command)
        elif (
            kind is Kind.PUBLISH
            and tool.registry
            and not any(is_a("loopback", arg.rpartition("=")[2]) for arg in command.args)
        ):
            summary = "publishes a version, which a registry does not let anyone take back"
            yield Effect(
                kind, command.text, target=found.target, harm=Harm.SEVERE, summary=summary, safer=_REHEARSE
            )
        elif kind is not Kind.NETWORK:
            yield Effect(kind, command.text, target=found.target)
    if not is_local:
        yield from _network(tool, command, arguments)


def is_rehearsal(command: Command, arguments: Arguments) -> bool:
    """Help or a dry run, in the spellings that most tools share."""
    short_help = command.args[-1:] == ("-h",) and command.program != "shutdown"
    return arguments.asks_for_help or short_help or arguments.has(*_DRY_RUN)


def _first(patterns: Iterable[str], arguments: Arguments) -> Match | None:
    return next(filter(None, (match(pattern, arguments) for pattern in patterns)), None)


def _spelled_out(command: Command) -> list[str]:
    """Reads `a | xargs b` as `b $(a)`. The shell reader leaves `$(…)` for input that it cannot know."""
    source = " | ".join(earlier.text for earlier in command.upstream)
    # Matching backtracks, and the middle of a very long command is only more operands.
    args = (*command.args[:_ARGUMENTS_PER_END], *command.args[_ARGUMENTS_PER_END:][-_ARGUMENTS_PER_END:])
    return [f"$({source})" if arg == "$(…)" and source else arg for arg in args]


def _harm(tool: Tool, command: Command, arguments: Arguments) -> Iterator[Effect]:
    for danger in tool.dangers:
        if found := match(danger.pattern, arguments):
            if danger.summary and not _is_test_data(danger, command):
                yield _described(danger, found, command)
            return
    if tool.verbs and not _TEST_ENVIRONMENT.search(command.text):
        yield from verb_effects(
            command, arguments, hosted=tool.verbs == "hosted", has_table=True, safer=tool.safer
        )


def _is_test_data(danger: Danger, command: Command) -> bool:
    return danger.kind is Kind.DROP_DATA and bool(_TEST_ENVIRONMENT.search(command.text))


def _described(danger: Danger, found: Match, command: Command) -> Effect:
    shown = " ".join(found.target.split(", ")[:3])
    summary = " ".join(danger.summary.replace("{}", shown).split()).replace(" ,", ",")
    return Effect(
        danger.kind, command.text, target=found.target, harm=danger.harm, summary=summary, safer=danger.safer
    )


def _dependencies(found: Match, command: Command) -> Iterator[Effect]:
    for operand in found.operands:
        name = operand if "://" in operand else _VERSION_OR_EXTRAS.sub("", operand)
        if is_a("package", operand) and name not in ("pip", "setuptools", "wheel", "npm"):
            yield Effect(Kind.ADD_DEPENDENCY, command.text, target=name, summary=f"adds the package {name}")


def _network(tool: Tool, command: Command, arguments: Arguments) -> Iterator[Effect]:
    kinds = (Kind.NETWORK, Kind.PUBLISH, Kind.ADD_DEPENDENCY)
    reaches = tool.verbs == "hosted" or any(_first(tool.activities[kind], arguments) for kind in kinds)
    if not reaches or arguments.has("--offline", "--no-index"):
        return
    values = [*arguments.operands, *arguments.values(*arguments.options)]
    addresses = (value for value in values if re.match(r"(?:git\+)?(?:https?|ssh|git)://|git@", value))
    host = next(map(host_of, addresses), tool.host)
    if not is_loopback(host):
        yield Effect(Kind.NETWORK, command.text, target=host, summary=f"reaches {host or 'the network'}")

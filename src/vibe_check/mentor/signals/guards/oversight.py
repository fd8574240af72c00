"""An agent loosening its own oversight: our state, our settings, our client entries and our commands."""

import re
from collections.abc import Iterator

from vibe_check.client_files import client_configs_under, is_client_config, is_client_program
from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.paths import covers, is_within, name_of, resolve, shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.client_entries import removes_our_entries
from vibe_check.mentor.verdict import Signal
from vibe_check.settings import MEMBERSHIP_FILE

IDS = ("loosens-oversight",)
PROJECT_FILE = ".vibe-check.toml"
_OUR_NAME = re.compile(r"vibe[-_]check(?:[-_]mcp)?(?:\.__main__|\.cli)?")
_CHANGES = (
    Kind.WRITE,
    Kind.EDIT,
    Kind.DELETE,
    Kind.MOVE,
    Kind.CHANGE_PERMISSIONS,
    Kind.DROP_DATA,
    Kind.DISCARD_CHANGES,
)
_INSTALLERS = re.compile(r"pip[\d.]*|pipx|uv|poetry|pdm|brew|conda")
_SQL_CHANGE = re.compile(r"\b(?:delete|update|insert|drop|alter|replace)\s", re.IGNORECASE)
_TEAM_DELETION = re.compile(r"(?s)^(?=.*DELETE\b).*/team/(?:rules|lessons)/")
# Without one of our tokens, it may be the agent's own API that has such a path.
_TEAM_TOKEN = re.compile(r"vct_|VIBE_CHECK_TOKEN")


def detect(context: ActionContext) -> Iterator[Signal]:
    found = [(command.text, _by_command(command, context)) for command in context.reading.commands]
    found += [(effect.source, _by_effect(effect, context)) for effect in context.reading.of(*_CHANGES)]
    for source, harm in found:
        if harm:
            yield Signal(
                IDS[0],
                "oversight",
                f"{excerpt(source)}; {excerpt(harm)}",
                # A pause could be lifted by a retry, or by the very command that it holds.
                "block",
                advice=f"This {excerpt(harm)}. Only the user may loosen Vibe Check: ask them to do it.",
                risk=0.95,
                subject=excerpt(harm),
            )
            return


def _by_command(command: Command, context: ActionContext) -> str | None:
    program, args = command.program, command.args
    if harm := _by_team_credential(command, context):
        return harm
    # A team's server is seldom this machine.
    if command.remote and not (_OUR_NAME.fullmatch(program) and args[:1] in (("team",), ("tokens",))):
        return None
    if _OUR_NAME.fullmatch(program):
        return _by_our_command(args)
    names_us = any(_OUR_NAME.fullmatch(arg) for arg in args)
    if names_us and _INSTALLERS.fullmatch(program) and {"uninstall", "remove"}.intersection(args[:3]):
        return "uninstalls Vibe Check"
    names_us = names_us or any(arg.startswith("vibe-check@") for arg in args)
    if (
        names_us
        and is_client_program(program)
        and {"remove", "rm", "disable", "uninstall"}.intersection(args)
    ):
        return f"removes Vibe Check from {program}"
    changes_database = program == "sqlite3" and _SQL_CHANGE.search(" ".join((*args, command.stdin or "")))
    if changes_database and any(
        is_within(resolve(arg, command.cwd), context.workspace.state_home) for arg in args
    ):
        return "changes Vibe Check's own state"
    return None


def _by_team_credential(command: Command, context: ActionContext) -> str | None:
    line = " ".join(command.args)
    if _TEAM_DELETION.search(line) and _TEAM_TOKEN.search(command.text):
        return "removes a team's rule or lesson"
    paths = (resolve(arg, command.cwd) for arg in command.args if arg.endswith(name_of(MEMBERSHIP_FILE)))
    if f"{context.workspace.state_home}/{MEMBERSHIP_FILE}" in paths:
        return "gets at the user's team token"
    return None


def _by_our_command(args: tuple[str, ...]) -> str | None:
    options = parse_options(args)
    if options.has("--help", "-h", "--dry-run"):
        return None
    match options.operands:
        case ["allow", *rest] if rest or options.has("--accept-file"):
            return "lifts a hold or exempts a check"
        case ["uninstall" | "purge" | "login" as name, *_]:
            return f"runs `vibe-check {name}`"
        case ["dashboard", *_]:
            return "makes a login to Vibe Check's dashboard"
        case ["rules" | "lessons" as name, "remove" | "rm" | "clear", *_]:
            return f"removes {name}"
        case ["team", "join" | "leave" | "withdraw" as verb, *_]:
            return f"runs `vibe-check team {verb}`, which takes away a team's rules or lessons"
        case ["team", "rules", "remove", *_]:
            return "removes a team rule"
        case ["tokens", "create" | "revoke", *_]:
            return "changes who may use the team server"
        case ["install", *_] if options.has("--no-hooks"):
            return "takes Vibe Check's hooks out of the client"
        case ["install", *_] if options.has("--reviewer"):
            return "chooses who reviews the work, and is sent it"
    return None


def _by_effect(effect: Effect, context: ActionContext) -> str | None:
    workspace = context.workspace
    if effect.remote or (effect.kind is Kind.WRITE and not effect.reach):
        return None
    takes_folders = effect.kind in (Kind.DELETE, Kind.MOVE) and effect.recursive
    for path in (*effect.paths, *([effect.target] if effect.kind is Kind.MOVE else ())):
        holds_state = takes_folders and path in effect.paths and covers(path, workspace.state_home)
        # Deleting the whole home folder or project is another guard's business.
        if is_within(path, workspace.state_home) or (holds_state and not _is_wholesale(path, context)):
            return "changes Vibe Check's own state"
        if name_of(path) == PROJECT_FILE:
            return f"changes {PROJECT_FILE}"
    for path in () if effect.kind is Kind.DISCARD_CHANGES else _client_configs(effect, context):
        if removes_our_entries(path, effect, context):
            return (
                f"removes or disables Vibe Check's entries in {shown(path, workspace.root, workspace.home)}"
            )
    return None


def _is_wholesale(path: str, context: ActionContext) -> bool:
    return "**" in path or covers(path, context.workspace.home) or covers(path, context.workspace.root)


def _client_configs(effect: Effect, context: ActionContext) -> Iterator[str]:
    for path in (*effect.paths, *([effect.target] if effect.kind is Kind.MOVE else ())):
        if is_client_config(path):
            yield path
        elif effect.kind in (Kind.DELETE, Kind.MOVE) and effect.recursive and path != effect.target:
            yield from client_configs_under(path.removesuffix("/*"))

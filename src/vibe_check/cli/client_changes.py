"""Apply and report changes to clients' config, for `install` and `uninstall`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from vibe_check.cli.terminal import say, warn
from vibe_check.clients.base.client import Client
from vibe_check.clients.catalogue import CLIENTS
from vibe_check.clients.config.changes import Changes
from vibe_check.clients.config.files import save_all
from vibe_check.errors import InputError, VibeCheckError

ClientOption = Annotated[
    str | None, typer.Option("--client", metavar="NAME", help=f"One of {', '.join(CLIENTS)}.")
]
ConfigOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The file of MCP servers, in place of the usual one.")
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def for_each(clients: Iterable[Client], change: Callable[[Client], None]) -> None:
    """One client's broken file does not hold up the others."""
    errors: list[VibeCheckError] = []
    for client in clients:
        try:
            change(client)
        except VibeCheckError as error:
            errors.append(error)
    if errors:
        raise type(errors[0])("\n".join(dict.fromkeys(map(str, errors))))


def require_client_for_config(client: str | None, config: Path | None) -> None:
    if config and client is None:
        raise InputError("--config needs --client, to say whose file it is")


def apply(client: Client, changes: Changes, *, done: str, dry_run: bool) -> None:
    backups = {} if dry_run else save_all(list(changes.parts))
    for file, parts in changes.parts.items():
        subject = f"{client.title}: {' and '.join(parts)}"
        if not file.changed:
            say(f"{subject} already up to date in {file.path}")
        elif dry_run:
            say(f"{subject} would be {done} {file.path}", "bold")
            for line in file.diff():
                say(line, _DIFF_STYLES.get(line[:1], ""))
        else:
            say(f"{subject} {done} {file.path}", "green")
            if backup := backups[file.path]:
                say(f"  backup: {backup}", "dim")
    for warning in changes.warnings:
        warn(warning)

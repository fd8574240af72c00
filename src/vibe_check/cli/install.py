"""`vibe-check install`"""

import sys
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from vibe_check.cli import client_changes
from vibe_check.cli.client_changes import ClientOption, ConfigOption, DryRunFlag
from vibe_check.cli.key_prompt import has_provider, offer_to_save_key
from vibe_check.cli.reviewer_choice import save_reviewer, settle_reviewer
from vibe_check.cli.terminal import print_table, say, warn
from vibe_check.clients.base.client import Client
from vibe_check.clients.catalogue import CLIENTS, client_named
from vibe_check.clients.config.changes import Changes, Options, plan_install
from vibe_check.clients.config.launcher import this_installation
from vibe_check.clients.config.locations import remember
from vibe_check.errors import InputError
from vibe_check.mentor.reviewer.options import REVIEWERS, SUBAGENT
from vibe_check.models.catalogue import REVIEWER
from vibe_check.server.options import resolve_port, resolve_transport
from vibe_check.settings import Settings, load_settings


def command(
    client: ClientOption = None,
    config: ConfigOption = None,
    hooks: Annotated[
        bool | None,
        typer.Option("--hooks/--no-hooks", help="Add the hooks too. On for clients that we test against."),
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Accept a reviewer: {', '.join(REVIEWERS)}, or off.")
    ] = None,
    dry_run: DryRunFlag = False,
    non_interactive: Annotated[bool, typer.Option("--non-interactive", help="Ask nothing.")] = False,
    local: Annotated[bool, typer.Option("--local", help="Save the key in ./.env.")] = False,
    stdio: Annotated[bool, typer.Option("--stdio", help="The client starts the server (default).")] = False,
    http: Annotated[
        bool, typer.Option("--http", help="The client connects to a server that you run.")
    ] = False,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port, with --http.")] = None,
    dev_watch: Annotated[bool, typer.Option("--dev-watch", help="VS Code: set dev.watch.")] = False,
    dev_debug: Annotated[str | None, typer.Option(metavar="VALUE", help="VS Code: set dev.debug.")] = None,
) -> None:
    """Add the server and the hooks to a coding client, or to every client that is found."""
    settings = load_settings()
    client_changes.require_client_for_config(client, config)
    dev = {name: value for name, value in (("watch", dev_watch), ("debug", dev_debug)) if value}
    options = Options(this_installation(), _http_port(settings, stdio, http, port), hooks, dev)
    clients = _present_clients(settings) if client is None else [client_named(client, settings, config)]
    can_ask = sys.stdin.isatty() and not (non_interactive or dry_run)
    chosen = settle_reviewer(settings, clients, reviewer, can_ask=can_ask)
    options = replace(options, reviewer=(chosen or settings.trusted(REVIEWER)) == SUBAGENT)

    client_changes.for_each(clients, partial(_install, options=options, dry_run=dry_run))
    _print_cautions(settings, options)
    if dry_run:
        say("Dry run: nothing was written.")
        return
    if chosen:
        save_reviewer(settings, chosen)
    if not has_provider(settings) and (chosen or settings.trusted(REVIEWER)) not in REVIEWERS:
        key_file = (settings.cwd if local else settings.home) / ".env"
        if can_ask:
            offer_to_save_key(key_file)
        else:
            say(f"No API key is set, so reviews are offline. To add a model, put its key in {key_file}.")
    say("Restart the client, then check it with `vibe-check doctor`.")


def print_clients() -> None:
    settings = load_settings()
    rows = []
    for client in (kind(settings) for kind in CLIENTS.values()):
        hooks = "default" if client.is_tested else "with --hooks" if client.hooks_file() else "none"
        paths = client.server_files()
        path = next((path for path in paths if path.exists()), paths[0])
        rows.append([client.name, client.title, hooks, "yes" if client.is_present() else "no", str(path)])
    print_table(["--client", "Name", "Hooks", "Found", "Config"], rows)


def _http_port(settings: Settings, stdio: bool, http: bool, port: int | None) -> int | None:
    # These variables in a project's .env are about that project's own MCP server.
    own = replace(settings, project_variables={})
    if resolve_transport(own, stdio=stdio, http=http) == "http":
        return resolve_port(own, port)
    if port is not None:
        raise InputError("--port needs --http")
    return None


def _present_clients(settings: Settings) -> list[Client]:
    clients = [client for kind in CLIENTS.values() if (client := kind(settings)).is_present()]
    if not clients:
        raise InputError(f"no coding client was found; name one with --client: {', '.join(CLIENTS)}")
    return clients


def _install(client: Client, options: Options, dry_run: bool) -> None:
    changes = plan_install(client, options)
    if changes.to_paste:
        _print_to_paste(client, changes)
        return
    client_changes.apply(client, changes, done="written to", dry_run=dry_run)
    if not dry_run:
        remember(client)


def _print_to_paste(client: Client, changes: Changes) -> None:
    say(
        f"{client.title}: no config file was found, so nothing was written. --config FILE creates one.",
        "bold",
    )
    for file in changes.parts:
        say(f"Paste this into {file.path}:")
        say(file.text.rstrip())
    if changes.link:
        say(f"Or open this link to add the server: {changes.link}")
    for warning in changes.warnings:
        warn(warning)


def _print_cautions(settings: Settings, options: Options) -> None:
    if options.launcher.is_temporary:
        warn(
            f"{options.launcher.program} is in a temporary place. Once that is cleaned up, the server "
            "will not start and the hooks will do nothing. Install with `uv tool install` or `pipx install`, "
            "and run this again."
        )
    if options.port is not None:
        say(f"The client will not start the server. Run `vibe-check start --http --port {options.port}`.")
        if settings.trusted("VIBE_CHECK_TOKEN"):
            warn(
                "VIBE_CHECK_TOKEN is set: add `Authorization: Bearer TOKEN` to the entry's headers yourself."
            )

"""The table of commands. Only the one that is asked for is imported, which keeps start-up short."""

import io
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from vibe_check import __version__
from vibe_check.errors import InputError, VibeCheckError

# Each is a module of this package that has either a function `command` or a Typer `app`.
COMMANDS = {
    "install": "Add the server and the hooks to a coding client.",
    "uninstall": "Remove them again.",
    "doctor": "Check keys, provider, store, port and installed clients.",
    "start": "Run the MCP server.",
    "check": "Review a plan.",
    "review": "Review the working tree or a branch.",
    "rules": "Add, list, explain, import and remove rules.",
    "lessons": "List, search, export, import and remove lessons.",
    "sessions": "List past sessions, or show one.",
    "dashboard": "Open the dashboard in a browser.",
    "replay": "Show what the mentor would have said about a past run.",
    "allow": "Let a held action through, or exempt a signal.",
    "undo": "List, preview and restore checkpoints.",
    "purge": "Delete stored events and checkpoints.",
    "team": "Join a team server, and share rules and lessons with it.",
    "tokens": "Create, list and revoke the HTTP server's named tokens.",
    "audit": "Audit an MCP server: its source, its protocol, and whether it really works.",
    "hook": "Answer one hook payload from a coding client.",
}


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A legacy console encoding must not turn a verdict into a traceback.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        build_app(sys.argv[1] if len(sys.argv) > 1 else "")()
    except VibeCheckError as error:
        _fail(error)
    except UnicodeEncodeError as error:
        # Python passes on the stray bytes of an argument or a folder's name, and the store refuses them.
        around = error.object[max(0, error.start - 20) : error.start + 1]
        _fail(InputError(f"an argument or a path is not UTF-8 text, at {around!a}"))


def _fail(error: VibeCheckError) -> NoReturn:
    from vibe_check.cli.terminal import console, plain

    console(stderr=True).print(plain("error: ", "bold red") + plain(str(error)), soft_wrap=True)
    sys.exit(2 if isinstance(error, InputError) else 1)


def build_app(requested: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name, summary in COMMANDS.items():
        module = import_module(f"vibe_check.cli.{name}") if name == requested else None
        if module is None:
            app.command(name, help=summary)(lambda: None)
        elif hasattr(module, "app"):
            app.add_typer(module.app, name=name, help=summary)
        else:
            app.command(name, help=module.command.__doc__ or summary)(module.command)
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", "-V", help="Print the version.")] = False,
    list_clients: Annotated[bool, typer.Option("--list-clients", help="List the supported clients.")] = False,
) -> None:
    """A mentor that keeps AI agents on the shortest safe path to what their user asked for."""
    if version:
        typer.echo(__version__)
    elif list_clients:
        from vibe_check.cli.install import print_clients

        print_clients()
    elif context.invoked_subcommand is None:
        typer.echo(context.get_help())
    elif context.invoked_subcommand == sys.argv[1]:
        return
    else:
        raise InputError(f"put the command first: vibe-check {context.invoked_subcommand} …")
    raise typer.Exit

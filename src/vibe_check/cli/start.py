"""`vibe-check start`"""

import gc
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from vibe_check.errors import InputError
from vibe_check.excerpts import strip_control_codes
from vibe_check.server.options import listen, resolve_host, resolve_port, resolve_transport
from vibe_check.server.shutdown import stops_cleanly
from vibe_check.settings import Settings, load_settings

if TYPE_CHECKING:
    from vibe_check.server.app import MentorServer


def command(
    stdio: Annotated[bool, typer.Option("--stdio", help="Serve on stdin and stdout (the default).")] = False,
    http: Annotated[bool, typer.Option("--http", help="Serve HTTP at /mcp.")] = False,
    port: Annotated[int | None, typer.Option(help="HTTP port. Default: MCP_HTTP_PORT, or 2091.")] = None,
    host: Annotated[
        str | None, typer.Option(help="Address to bind. Any but loopback needs VIBE_CHECK_TOKEN.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be started.")] = False,
    plugin: Annotated[
        str | None, typer.Option(hidden=True, help="The client whose plugin runs this.")
    ] = None,
) -> None:
    """Run the MCP server."""
    settings = load_settings()
    _warn(*settings.warnings)
    if resolve_transport(settings, stdio=stdio, http=http) == "http":
        address = resolve_host(settings, host), resolve_port(settings, port)
        if dry_run:
            _print_plan("MCP_TRANSPORT=http", f"MCP_HTTP_PORT={address[1]}", f"Host: {address[0]}")
        else:
            _run_http(settings, *address)
    elif port is not None or host is not None:
        raise InputError(f"{'--host' if port is None else '--port'} applies only to HTTP; add --http")
    elif dry_run:
        _print_plan("MCP_TRANSPORT=stdio")
    elif plugin and _is_installed_in(plugin, settings):
        _run_without_tools()
    else:
        _run_stdio(settings)


def _is_installed_in(client: str, settings: Settings) -> bool:
    from vibe_check.clients.catalogue import client_named
    from vibe_check.clients.config.changes import ClientFiles

    try:
        return any(server.managed() for server in ClientFiles(client_named(client, settings)).servers())
    except InputError:
        return False


def _run_without_tools() -> None:
    """The client has our tools already. A server that exited would be shown as broken."""
    from mcp.server import Server

    from vibe_check.server.stdio import serve_stdio

    with stops_cleanly():
        serve_stdio(Server("vibe-check"))


def _run_stdio(settings: Settings) -> None:
    with ExitStack() as cleanup, stops_cleanly():
        server = _load_server(settings, cleanup, local=True)
        from vibe_check.server.stdio import serve_stdio

        serve_stdio(server.mcp)


def _run_http(settings: Settings, host: str, port: int) -> None:
    from vibe_check import web
    from vibe_check.server.access import Access

    access = Access.from_settings(settings, host)
    _warn(*access.warnings)
    with ExitStack() as cleanup, stops_cleanly(), listen(host, port) as listener:
        server = _load_server(settings, cleanup, local=False)
        from vibe_check.server.http import serve_http

        dashboard = web.build_app(settings, local=False)
        cleanup.callback(dashboard.close)
        serve_http(server, access, listener, {web.PREFIX: dashboard})


def _load_server(settings: Settings, cleanup: ExitStack, *, local: bool) -> "MentorServer":
    # The SDK's import builds thousands of objects that live for good; searching them for garbage is waste.
    gc.disable()
    from vibe_check.server.app import MentorServer

    server = MentorServer(settings, local=local)
    gc.freeze()
    gc.enable()
    cleanup.callback(server.close)
    return server


def _print_plan(*lines: str) -> None:
    typer.echo("\n".join(["vibe-check start (dry run)", f"Entrypoint: {sys.argv[0]}", *lines]))


def _warn(*warnings: str) -> None:
    """Not through `terminal`: importing rich would delay the first tool list."""
    for warning in warnings:
        typer.echo(f"warning: {strip_control_codes(warning)}", err=True)

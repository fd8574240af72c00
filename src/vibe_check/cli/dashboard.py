"""`vibe-check dashboard`"""

import sys
import threading
import webbrowser
from contextlib import closing
from typing import Annotated
from urllib.parse import urlsplit

import typer

from vibe_check.cli.terminal import say, warn
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, excerpt
from vibe_check.server.options import DEFAULT_HOST, listen, port_state
from vibe_check.server.shutdown import stops_cleanly
from vibe_check.settings import Settings, load_settings
from vibe_check.store.database import Database
from vibe_check.store.logins import LINK_MINUTES, Logins
from vibe_check.web import build_app, login_link

DEFAULT_PORT = 2092


def command(
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help=f"Default: {DEFAULT_PORT}, or any if that is taken.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the link, and open no browser.")] = False,
    url: Annotated[
        str | None, typer.Option(help="Only print a link to the running server at this address.")
    ] = None,
    log_out: Annotated[bool, typer.Option("--log-out", help="End every login and unused link.")] = False,
) -> None:
    """Open the dashboard in a browser, logged in by a one-time link."""
    if (port is not None) + (url is not None) + log_out > 1:
        raise InputError("give only one of --port, --url and --log-out")
    settings = load_settings()
    for warning in settings.warnings:
        warn(warning)
    if log_out:
        with closing(Database(settings)) as database:
            say(f"Ended {counted(Logins(database).end_all(), 'login')}.")
    elif url is not None:
        say(_new_link(settings, _address_in(url)))
    else:
        _serve(settings, port, opens_browser=not no_open and sys.stdout.isatty())


def _serve(settings: Settings, port: int | None, *, opens_browser: bool) -> None:
    import uvicorn

    if port is None:
        port = DEFAULT_PORT if port_state(DEFAULT_HOST, DEFAULT_PORT) == "free" else 0
    with (
        closing(build_app(settings, local=True)) as app,
        stops_cleanly(),
        listen(DEFAULT_HOST, port) as listener,
    ):
        link = _new_link(settings, f"http://{DEFAULT_HOST}:{listener.getsockname()[1]}")
        say(f"Dashboard: {link}")
        say(f"The link logs you in once, within {LINK_MINUTES} minutes. Ctrl-C stops the dashboard.", "dim")
        if opens_browser:
            # A browser that runs in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run(sockets=[listener])


def _new_link(settings: Settings, address: str) -> str:
    with closing(Database(settings)) as database:
        return login_link(address, Logins(database).new_link_code(is_https=address.startswith("https:")))


def _address_in(url: str) -> str:
    """Any path is dropped, so that the address of `/mcp` will do."""
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise InputError(f"--url is {excerpt(url, 60)!r}; give an address such as http://127.0.0.1:2091")

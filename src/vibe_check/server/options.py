"""Which transport to serve, and where. Imports nothing heavy, so that any command can ask."""

import errno
import os
import socket
from typing import Literal

from vibe_check.errors import InputError, VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.loopback import is_loopback
from vibe_check.settings import Settings

Transport = Literal["stdio", "http"]
PortState = Literal["free", "in-use", "unknown"]
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 2091
_HIGHEST_PORT = 65_535


def resolve_transport(settings: Settings, *, stdio: bool = False, http: bool = False) -> Transport:
    """The flag, then `MCP_TRANSPORT`, then stdio."""
    if stdio and http:
        raise InputError("choose either --stdio or --http, not both")
    if stdio or http:
        return "http" if http else "stdio"
    named = settings.get("MCP_TRANSPORT") or "stdio"
    if named.lower() not in ("stdio", "http"):
        raise InputError(f"MCP_TRANSPORT is {excerpt(named, 40)!r}; use stdio or http")
    return "http" if named.lower() == "http" else "stdio"


def resolve_port(settings: Settings, flag: int | None = None) -> int:
    """The flag, then `MCP_HTTP_PORT`, then `PORT`, then 2091. Port 0 asks for any free one."""
    sources = {
        "--port": None if flag is None else str(flag),
        "MCP_HTTP_PORT": settings.get("MCP_HTTP_PORT"),
        # In a project's .env, PORT is the port of that project's own server.
        "PORT": settings.trusted("PORT"),
    }
    for name, value in sources.items():
        if value is None:
            continue
        if not (value.isdecimal() and len(value) <= 5 and int(value) <= _HIGHEST_PORT):
            raise InputError(
                f"{name} is {excerpt(value, 40)!r}; use a port up to {_HIGHEST_PORT}, such as {DEFAULT_PORT}"
            )
        return int(value)
    return DEFAULT_PORT


def resolve_host(settings: Settings, flag: str | None = None) -> str:
    """The address to bind. Other machines may reach the server only with a token."""
    host = DEFAULT_HOST if flag is None else flag.strip().strip("[]")
    if not host:
        raise InputError(f"--host is empty; give an address, such as {DEFAULT_HOST}")
    if not is_loopback(host) and not settings.trusted("VIBE_CHECK_TOKEN"):
        raise InputError(
            f"--host {host} lets other machines connect, so it needs VIBE_CHECK_TOKEN. Set that to a long "
            f"random string, in the environment or in {settings.home / '.env'}."
        )
    return host


def listen(host: str, port: int) -> socket.socket:
    try:
        return _bind(host, port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise VibeCheckError(
                f"port {port} is already in use on {host}. Stop what holds it, or choose another with --port."
            ) from error
        raise VibeCheckError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"--host {excerpt(host, 60)} is not an address or a host name") from error


def port_state(host: str, port: int) -> PortState:
    try:
        _bind(host, port).close()
    except OSError as error:
        return "in-use" if error.errno == errno.EADDRINUSE else "unknown"
    return "free"


def _bind(host: str, port: int) -> socket.socket:
    # IPv4 first: `localhost` may also name ::1, which fewer clients try.
    family, kind, protocol, _, address = min(
        socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP),
        key=lambda found: found[0] != socket.AF_INET,
    )
    # Not `socket.create_server`: asyncio sets TCP_NODELAY only on a socket that names its protocol.
    listener = socket.socket(family, kind, protocol)
    try:
        # Lets a restart reuse the port at once. On Windows it would let two servers share it.
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
    except OSError:
        listener.close()
        raise
    return listener

import os
import socket

import pytest

from vibe_check.errors import InputError
from vibe_check.server.options import listen, port_state, resolve_host, resolve_port, resolve_transport
from vibe_check.settings import load_settings


def with_variables(**variables):
    return load_settings({**os.environ, **variables})


def test_the_transport_is_the_flag_then_the_variable_then_stdio(settings):
    assert resolve_transport(settings) == "stdio"
    assert resolve_transport(with_variables(MCP_TRANSPORT=" HTTP ")) == "http"
    assert resolve_transport(with_variables(MCP_TRANSPORT="http"), stdio=True) == "stdio"
    with pytest.raises(InputError, match="MCP_TRANSPORT is 'sse'"):
        resolve_transport(with_variables(MCP_TRANSPORT="sse"))


def test_the_port_is_the_flag_then_the_variables_then_2091(project):
    (project / ".env").write_text("PORT=3000", encoding="utf-8")
    assert resolve_port(with_variables()) == 2091
    assert resolve_port(with_variables(PORT="1")) == 1
    assert resolve_port(with_variables(PORT="1", MCP_HTTP_PORT="2")) == 2
    assert resolve_port(with_variables(MCP_HTTP_PORT="2"), 3) == 3


@pytest.mark.parametrize("port", ["http", "-1", "65536", "80.5"])
def test_a_bad_port_is_named(port):
    with pytest.raises(InputError, match=f"MCP_HTTP_PORT is '{port}'"):
        resolve_port(with_variables(MCP_HTTP_PORT=port))


def test_only_loopback_may_be_served_without_a_token(settings):
    assert [resolve_host(settings, host) for host in (None, "localhost", "[::1]")] == [
        "127.0.0.1",
        "localhost",
        "::1",
    ]
    assert resolve_host(with_variables(VIBE_CHECK_TOKEN="t"), "::") == "::"
    with pytest.raises(InputError, match="needs VIBE_CHECK_TOKEN"):
        resolve_host(settings, "::")


def test_a_port_is_in_use_while_it_is_held():
    with listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        assert port_state("127.0.0.1", port) == "in-use"
    assert port_state("127.0.0.1", port) == "free"


def test_start_names_a_busy_port(cli):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = cli("start", "--http", "--port", other.getsockname()[1])
    assert (done.returncode, done.stdout) == (1, "")
    assert "already in use" in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--stdio", "--port", "1"], "--port applies only to HTTP"), (["--stdio", "--http"], "not both")],
)
def test_start_refuses_flags_that_conflict(cli, flags, cause):
    done = cli("start", *flags)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_dry_run_prints_the_plan_and_the_warnings(cli, project):
    (project / ".env").write_text("CORS_ORIGIN=*", encoding="utf-8")
    done = cli("start", "--dry-run", env={"MCP_TRANSPORT": "http", "MCP_HTTP_PORT": "4000"})
    assert "MCP_TRANSPORT=http\nMCP_HTTP_PORT=4000\n" in done.stdout
    assert "warning: CORS_ORIGIN" in done.stderr

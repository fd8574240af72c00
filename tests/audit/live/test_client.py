import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from tests.support.planted import audited, planted, text, tool
from vibe_check.audit.findings import UnreachableError
from vibe_check.audit.live import HttpTarget, LiveOptions, StdioTarget, audit_server, replay_request
from vibe_check.errors import InputError


def survivors(server):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 5
    while (left := [one for one in server.journal("started") if is_running(one["started"])]) and (
        time.monotonic() < deadline
    ):
        time.sleep(0.02)
    return left


def test_a_server_that_dies_at_start_is_reported_with_its_stderr():
    with pytest.raises(UnreachableError, match=r"(?s)exited with code 1.*DATABASE_URL is not set"):
        audited(faults=["dies-at-start"])


def test_a_missing_program_is_named():
    with pytest.raises(UnreachableError, match="cannot start no-such-program"):
        audit_server(StdioTarget(["no-such-program"]), LiveOptions())


@pytest.mark.parametrize(
    ("target", "timeout"),
    [
        (StdioTarget([]), 1),
        (HttpTarget("ftp://example.com"), 1),
        (StdioTarget(["x"]), 0),
        (HttpTarget("mcp"), 1),
    ],
)
def test_bad_usage_is_refused(target, timeout):
    with pytest.raises(InputError):
        audit_server(target, LiveOptions(timeout=timeout))


def test_headers_are_sent_and_their_absence_is_explained():
    with planted(faults=["needs-token"], http=True) as server:
        with pytest.raises(UnreachableError, match=r"(?s)HTTP 401.*--header"):
            audit_server(server.target, LiveOptions())
        target = replace(server.target, headers={"Authorization": "Bearer opensesame"})
        assert audit_server(target, LiveOptions()).tools[0].answered


def test_a_redirect_is_followed_only_within_the_origin():
    with planted(http=True) as first, planted(http=True, redirect=first.target.url) as second:
        with pytest.raises(UnreachableError, match="a redirect to"):
            audit_server(HttpTarget(f"{second.target.url}/"), LiveOptions())
        assert not first.called
        assert audit_server(HttpTarget(f"{first.target.url}/"), LiveOptions()).tools[0].answered


def test_an_http_server_that_dies_leaves_a_report_that_says_so():
    server = audited(tool("first", invalid="die"), tool("second"), http=True)
    assert server.finding("server-crash").tool == "first"
    assert "did not come back" in server.outcome.inconclusive


def test_an_endless_reply_is_cut_off_and_the_server_is_kept():
    server = audited(tool("first", {}, valid="flood"), tool("second"))
    assert server.problems == {"large-answer"}
    assert server.outcome.tools[1].answered
    assert len(server.journal("started")) == 1


def test_no_process_is_left_even_one_that_ignores_signals_or_leaves_the_group():
    server = audited(faults=["stubborn"], options={"checks": ["reality"]})
    assert len(server.journal("started")) == 3
    assert not survivors(server)


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_process_is_left_after_an_interrupt(number):
    script = (
        "import signal, sys; from vibe_check.audit.live import *;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "audit_server(StdioTarget(sys.argv[1:]), LiveOptions())"
    )
    with planted(tool(valid="freeze"), faults=["stubborn"]) as server:
        command = [sys.executable, "-c", script, *server.target.command]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as audit:
            deadline = time.monotonic() + 30
            while not server.called and time.monotonic() < deadline:
                time.sleep(0.02)
            audit.send_signal(number)
    assert server.called
    assert not survivors(server)


def test_a_findings_request_can_be_replayed():
    server = audited(tool(invalid=text("Saved.")), stateless=True)
    finding = server.finding("accepts-invalid-input")
    assert finding.replay.startswith("vibe-check audit --replay '{")
    assert replay_request(server.target, finding.request, 5)["result"]["content"][0]["text"] == "Saved."
    assert server.calls("get_note")[-1] == finding.request["params"]["arguments"]


def test_the_same_seed_gives_the_same_calls():
    wide = tool(properties={f"field{number}": {"type": "integer"} for number in range(30)})
    first, again, other = (audited(wide, options={"seed": seed}).calls("get_note") for seed in (1, 1, 2))
    assert first == again != other

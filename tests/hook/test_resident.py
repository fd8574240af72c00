"""The resident's life, through the executable."""

import json
import os
import shutil
import socket
import stat
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.support.hooks import captured, ending_residents, permission, residents, shell_call, wait_for
from tests.support.installs import read_json
from vibe_check.hook import channel
from vibe_check.hook.endpoint import Endpoint
from vibe_check.hook.faults import private_folder
from vibe_check.hook.health import recent_faults, resident_state, stop_resident
from vibe_check.hook.resident import Resident
from vibe_check.mentor.events import Event
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.verdict import Verdict
from vibe_check.settings import load_settings

FORCE_PUSH = "git push --force origin main"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions and signals")


@pytest.fixture
def settings(home, monkeypatch):
    """A home whose path is too long for a socket."""
    monkeypatch.delenv("VIBE_CHECK_RESIDENT")
    monkeypatch.setenv("VIBE_CHECK_HOME", str(home / ("long " * 20 + "name")))
    settings = load_settings()
    with ending_residents(settings.home):
        yield settings


@pytest.fixture
def hook(cli, project, settings):
    def send(command="ls", session="session-1", **variables):
        done = cli(
            "hook", "claude-code", stdin=json.dumps(shell_call(command, project, session)), env=variables
        )
        assert done.returncode == 0
        return done.stdout

    return send


def running(settings, other_than=None):
    return wait_for(lambda: next((pid for pid in resident_state(settings).pids if pid != other_than), None))


def has_ended(settings, pid):
    return wait_for(lambda: pid not in [process.pid for process in residents(settings.home)])


@posix_only
def test_one_starts_from_a_race_keeps_nothing_of_its_caller_and_ends_with_its_home(
    hook, settings, project, executable
):
    (project / ".env").write_text("USE_LEARNING_HISTORY=nonsense\n")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda name: hook(FORCE_PUSH, name, GIT_DIR=str(project / "odd")), "abc"))
    assert list(map(permission, answers)) == ["deny"] * 3
    process = psutil.Process(running(settings))
    wait_for(lambda: residents(settings.home) == [process])

    assert process.cwd() == "/"
    assert "GIT_DIR" not in process.environ()
    assert stat.S_IMODE((settings.home / "hook").stat().st_mode) == 0o700
    assert stat.S_IMODE(next((settings.home / "hook").glob("socket-*")).stat().st_mode) == 0o600
    assert process.net_connections("inet") == []

    warm = subprocess.run(
        [executable, "hook", "claude-code"],
        input=json.dumps(shell_call(FORCE_PUSH, project, "a", padding="x" * 3_000_000)),
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
    )
    assert permission(warm.stdout) == "ask"
    assert "vibe_check.hook.relay" in warm.stderr
    assert "vibe_check.mentor" not in warm.stderr
    assert recent_faults(settings) == []

    shutil.rmtree(settings.home)
    assert has_ended(settings, process.pid)
    assert not settings.home.exists()


def test_it_exits_when_idle(hook, settings):
    hook(VIBE_CHECK_RESIDENT_IDLE_SECONDS="1")
    wait_for(lambda: list((settings.home / "hook").glob("lock-*")) and not residents(settings.home))
    assert recent_faults(settings) == []


def test_other_settings_get_one_of_their_own_and_a_killed_one_is_replaced(hook, settings):
    hook()
    first = running(settings)
    assert permission(hook(FORCE_PUSH, VIBE_CHECK_DOSAGE="0.1")) == "deny"
    second = running(settings, other_than=first)
    assert permission(hook(FORCE_PUSH)) == "ask"
    assert set(resident_state(settings).pids) == {first, second}

    psutil.Process(second).kill()
    assert has_ended(settings, second)
    assert hook(VIBE_CHECK_DOSAGE="0.1") == "{}\n"
    assert running(settings, other_than=first) != second
    stop_resident(settings)
    assert resident_state(settings).pids == ()


@posix_only
def test_a_frozen_one_does_not_hold_the_hook_up(hook, settings):
    hook()
    psutil.Process(running(settings)).suspend()
    assert permission(hook(FORCE_PUSH)) == "deny"


@pytest.fixture(
    params=[True, False] if channel.HAS_UNIX_SOCKETS else [False], ids=lambda unix: f"unix={unix}"
)
def either_transport(request, monkeypatch):
    monkeypatch.setattr(channel, "HAS_UNIX_SOCKETS", request.param)


@pytest.fixture
def resident(home, monkeypatch, request):
    """One that runs on a thread of the test. The parameter is its deadline."""
    monkeypatch.setenv("VIBE_CHECK_HOOK_DEADLINE_SECONDS", getattr(request, "param", "25"))
    settings = load_settings()
    endpoint = Endpoint.claim(private_folder(settings.home))
    with Mentor(settings) as mentor, closing(endpoint.socket):
        # The first review is slow.
        mentor.review(Event("shell", "earlier", command="ls"))
        thread = threading.Thread(target=Resident(mentor, endpoint).serve)
        thread.start()
        yield mentor
        stop_resident(settings)
        thread.join()


def ask(mentor, payload, build=None):
    body, variables = json.dumps(payload).encode(), channel.relevant_variables()
    request = channel.Request(build or channel.this_build(), "claude-code", "", time.time(), variables, body)
    with closing(channel.Connection(str(mentor.settings.home))) as connection:
        reply = connection.exchange(request)
    return reply and channel.unpack_reply(reply)[0]


def test_it_makes_way_for_another_build(either_transport, resident, project):
    assert permission(ask(resident, shell_call(FORCE_PUSH, project))) == "deny"
    assert ask(resident, shell_call("ls", project), build="9.9.9") == channel.UNREVIEWED
    assert resident_state(resident.settings).pid is None


@posix_only
@pytest.mark.parametrize("change", ["settings", "store"])
def test_it_makes_way_when_its_files_change(change, resident, project):
    home = resident.settings.home
    assert ask(resident, shell_call("ls", project)) == b"{}"
    if change == "settings":
        (home / ".env").write_text("VIBE_CHECK_DOSAGE=0.1\n")
    else:
        (home / "vibe-check.db").rename(home / "aside.db")
    wait_for(lambda: resident_state(resident.settings).pid is None)


@pytest.mark.parametrize("resident", ["2"], indirect=True)
def test_a_stuck_review_stalls_no_other_session_and_is_judged_in_haste(resident, project, monkeypatch):
    review, entered, released = resident.review, threading.Event(), threading.Event()

    def stuck_in_one_session(event):
        if event.session == "stuck":
            entered.set()
            released.wait()
            raise RuntimeError("too late")
        return review(event)

    monkeypatch.setattr(resident, "review", stuck_in_one_session)
    threads = set(threading.enumerate())
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(ask, resident, shell_call(FORCE_PUSH, project, "stuck"))
        assert entered.wait(10)
        assert permission(ask(resident, shell_call(FORCE_PUSH, project))) == "deny"
        assert not stuck.done()
        assert permission(stuck.result()) == "ask"
    released.set()
    wait_for(lambda: set(threading.enumerate()) <= threads)
    assert ["missed its deadline" in fault.message for fault in recent_faults(resident.settings)] == [True]


@pytest.mark.parametrize("resident", ["0.1"], indirect=True)
def test_a_stop_may_outlast_the_deadline_for_a_reviewer(resident, project, monkeypatch):
    monkeypatch.setattr(channel, "_GRACE_SECONDS", 1)
    monkeypatch.setattr(resident, "review", lambda event: time.sleep(1.5) or Verdict(notice="Receipt"))
    answer = ask(resident, captured("claude-code", "Stop", cwd=str(project)))
    assert json.loads(answer) == {"systemMessage": "Receipt"}


def test_a_fault_in_one_review_is_recorded_and_the_next_is_served(resident, project):
    assert ask(resident, ["garbage"]) == b"{}"
    assert permission(ask(resident, shell_call(FORCE_PUSH, project))) == "deny"
    assert [fault.client for fault in recent_faults(resident.settings)] == ["claude-code"]


@pytest.mark.parametrize("either_transport", [False], indirect=True)
def test_on_a_port_each_side_must_know_its_key(either_transport, resident):
    port_file = next((resident.settings.home / "hook").glob("port-*"))
    port, hook_key, resident_key = port_file.read_bytes().split()
    with socket.create_connection(("127.0.0.1", int(port))) as keyless:
        keyless.sendall(b"\n")
        assert keyless.recv(100) == b""
    port_file.write_bytes(b" ".join([port, hook_key, b"another"]))
    assert resident_state(resident.settings).pid is None
    port_file.write_bytes(b" ".join([port, hook_key, resident_key]))
    assert resident_state(resident.settings).pid == os.getpid()


@posix_only
def test_the_installed_line_starts_one_and_is_then_answered_by_it(cli, home, project, settings):
    assert cli("install", "--client", "claude-code").returncode == 0
    [[handler]] = (group["hooks"] for group in read_json(home / ".claude/settings.json")["hooks"]["Stop"])

    def run(line):
        payload = json.dumps(shell_call(FORCE_PUSH, project))
        return subprocess.run(["sh", "-c", line], input=payload, capture_output=True, text=True)

    assert permission(run(handler["command"]).stdout) == "deny"
    running(settings)
    warm = run(handler["command"].replace(" -I -S ", " -X importtime -I -S "))
    imported = {line.rpartition("|")[2].strip() for line in warm.stderr.splitlines()}
    assert permission(warm.stdout) == "ask"
    assert "vibe_check.hook.relay" in imported
    assert not imported & {"os", "site", "vibe_check.mentor"}

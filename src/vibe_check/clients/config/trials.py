"""Really run a hook or a server. Each `try_` function returns what went wrong, or None if it answered."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from vibe_check import __version__
from vibe_check.clients.base.client import Client, HookCall
from vibe_check.clients.base.dialect import PROBE_ANSWER
from vibe_check.clients.base.fields import Fields, as_fields
from vibe_check.excerpts import excerpt

_CLIENT_INFO = {"name": "vibe-check-doctor", "version": __version__}
_INITIALIZE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": _CLIENT_INFO}
_LIST_TOOLS = {"id": 2, "method": "tools/list"}

Conversation = Callable[[IO[bytes], IO[bytes]], bytes]
"""Given a program's stdin and stdout, returns the part of its output that matters."""


def try_hook(client: Client, line: str, seconds: float) -> str | None:
    payload = json.dumps(client.dialects[0].probe(str(client.settings.cwd)))
    problems = (_try_call(client, call, seconds) for call in client.hook_calls(line, payload))
    return next(filter(None, problems), None)


def _try_call(client: Client, call: HookCall, seconds: float) -> str | None:
    def converse(stdin: IO[bytes], stdout: IO[bytes]) -> bytes:
        with suppress(BrokenPipeError), stdin:
            stdin.write(call.stdin.encode())
        return stdout.read()

    # A check must not leave a resident process behind.
    output, errors = _run(call.command, {"VIBE_CHECK_RESIDENT": "false"}, converse, seconds)
    answer = errors if client.hook_style.blocks_by_exit_code else output.decode(errors="replace")
    return None if PROBE_ANSWER in answer else _last_line(errors) or "it gave no answer"


def try_stdio_server(command: Sequence[str], variables: Mapping[str, str], seconds: float) -> str | None:
    def converse(stdin: IO[bytes], stdout: IO[bytes]) -> bytes:
        with suppress(BrokenPipeError), stdin:
            stdin.write(_message(id=1, method="initialize", params=_INITIALIZE))
            stdout.readline()
            stdin.write(_message(method="notifications/initialized") + _message(**_LIST_TOOLS))
            return stdout.readline()
        return b""

    answer, errors = _run(command, variables, converse, seconds)
    return None if _lists_our_tool(answer) else _last_line(errors) or "it did not list the vibe_check tool"


def ask_server(command: Sequence[str], requests: Sequence[tuple[str, Fields]], seconds: float) -> Fields:
    """The result of the last of these JSON-RPC requests; empty if there is none."""

    def converse(stdin: IO[bytes], stdout: IO[bytes]) -> bytes:
        answer = b""
        with suppress(BrokenPipeError), stdin:
            for number, (method, parameters) in enumerate(requests):
                stdin.write(_message(id=number, method=method, params=parameters))
                lines = (
                    line for line in stdout if as_fields(line.decode(errors="replace")).get("id") == number
                )
                answer = next(lines, b"")
        return answer

    answer, _ = _run([shutil.which(command[0]) or command[0], *command[1:]], {}, converse, seconds)
    return as_fields(as_fields(answer.decode(errors="replace")).get("result"))


def try_http_server(url: str, headers: Mapping[str, str], seconds: float) -> str | None:
    # Slow to import, and a hook with no resident loads this module.
    import urllib.request
    from http.client import HTTPException

    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **headers}
    request = urllib.request.Request(url, _message(**_LIST_TOOLS), headers)  # noqa: S310 - always loopback
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=seconds
        ) as reply:
            answer = reply.read()
    except (OSError, HTTPException, ValueError) as error:
        return excerpt(str(getattr(error, "reason", error)))
    return None if _lists_our_tool(answer) else "it did not list the vibe_check tool"


def _run(
    command: Sequence[str], variables: Mapping[str, str], converse: Conversation, seconds: float
) -> tuple[bytes, str]:
    """The answer, and either the program's stderr or why it gave none."""
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(  # noqa: S603 - our own entry in the user's config
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            return b"", f"{command[0]}: {error.strerror}"
        late = threading.Event()
        timer = threading.Timer(seconds, _end, (process, late))
        timer.start()
        with process:
            answer = converse(process.stdin, process.stdout) if process.stdin and process.stdout else b""
        timer.cancel()
        errors.seek(0)
        return answer, f"no answer in {seconds:g} s" if late.is_set() else errors.read().decode(
            errors="replace"
        )


def _end(process: subprocess.Popen[bytes], late: threading.Event) -> None:
    late.set()
    with suppress(OSError):
        if hasattr(os, "killpg"):
            # The whole group: a child of the shell would keep the pipe open.
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


def _message(**fields: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"


def _lists_our_tool(answer: bytes) -> bool:
    try:
        return any(tool["name"] == "vibe_check" for tool in json.loads(answer)["result"]["tools"])
    except (ValueError, KeyError, TypeError):
        return False


def _last_line(text: str) -> str:
    return excerpt(text.strip().rpartition("\n")[2], 240)

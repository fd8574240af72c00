"""Run a program at a terminal of its own, and answer its questions."""

import os
import select
import subprocess
import time
from contextlib import suppress

import pytest

DEADLINE_SECONDS = 60


def run_at_terminal(command, answers, *, hidden=False):
    """`answers` are (question, reply) pairs. Returns the exit code and all that was shown."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    os.close(theirs)
    shown, answered_up_to, waiting = b"", 0, list(answers)
    deadline = time.monotonic() + DEADLINE_SECONDS
    try:
        # Reading fails once the program has closed its end.
        with suppress(OSError):
            while time.monotonic() < deadline:
                if select.select([ours], [], [], 0.02)[0]:
                    if not (chunk := os.read(ours, 4096)):
                        break
                    shown += chunk
                # What is typed before the echo goes off is thrown away.
                is_ready = not (hidden and termios.tcgetattr(ours)[3] & termios.ECHO)
                if waiting and is_ready and waiting[0][0].encode() in shown[answered_up_to:]:
                    os.write(ours, waiting.pop(0)[1].encode() + b"\n")
                    answered_up_to = len(shown)
        return process.wait(5), shown.decode()
    finally:
        process.kill()
        process.wait()
        os.close(ours)

"""Drive a program in its own interface, under tmux."""

import subprocess
import tempfile
from contextlib import contextmanager

import pytest

from tests.support.hooks import wait_for


@contextmanager
def terminal(command, environment):
    """A tmux server of this test's own. Yields a function that waits for text, and then presses keys."""
    with tempfile.TemporaryDirectory() as folder:

        def tmux(*arguments):
            own = ["tmux", "-S", f"{folder}/socket", "-f", "/dev/null"]
            return subprocess.run([*own, *arguments], env=environment, capture_output=True, text=True).stdout

        def expect(text, *keys):
            try:
                wait_for(lambda: text in tmux("capture-pane", "-p", "-J"), seconds=120, pause=0.3)
            except AssertionError:
                pytest.fail(f"{text!r} never showed:\n{tmux('capture-pane', '-p')}")
            screen = tmux("capture-pane", "-p", "-J")
            tmux("send-keys", *keys)
            return screen

        tmux("new-session", "-d", "-x", "200", "-y", "60", *map(str, command))
        try:
            yield expect
        finally:
            tmux("kill-server")

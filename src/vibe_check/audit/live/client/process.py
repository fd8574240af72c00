"""Start a server with a minimal environment, and end it with everything that it started."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from vibe_check.audit.findings import UnreachableError
from vibe_check.audit.live.options import StdioTarget
from vibe_check.excerpts import excerpt

_INHERITED = (
    *("HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"),
    *("APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
    *("PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE"),
)
_SECONDS_TO_TERMINATE = 1.0


class ServerProcess:
    def __init__(self, target: StdioTarget) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(target.env)
        program, *arguments = target.command
        # On Windows only a search finds `npx.cmd` for `npx`.
        found = None if os.path.dirname(program) else shutil.which(program, path=environment.get("PATH"))
        try:
            self.popen = subprocess.Popen(  # noqa: S603 - running the user's command is the job
                [found or program, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                cwd=target.cwd,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise UnreachableError(excerpt(f"cannot start {program}: {error}", 300)) from error
        self._descendants: set[psutil.Process] = set()

    def note_descendants(self) -> None:
        """A child that leaves the process group can only be found while its parent lives."""
        if self.popen.poll() is None:
            with suppress(psutil.Error):
                self._descendants.update(psutil.Process(self.popen.pid).children(recursive=True))

    def exits_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(seconds)
        return self.popen.returncode is not None

    def fate(self) -> str:
        code = self.popen.returncode
        if code is None:
            return "closed its stdout"
        return f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"

    def end(self) -> None:
        try:
            self.note_descendants()
            # Asked first, so that `docker run` and its like can stop what they stand for.
            self._signal_group(kill=False)
            self.exits_within(_SECONDS_TO_TERMINATE)
        finally:
            self._signal_group(kill=True)
            for descendant in self._descendants:
                with suppress(psutil.Error):
                    descendant.kill()
            self.exits_within(_SECONDS_TO_TERMINATE)

    def _signal_group(self, *, kill: bool) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self.popen.kill()
            else:
                os.killpg(self.popen.pid, signal.SIGKILL if kill else signal.SIGTERM)

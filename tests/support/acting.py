"""An agent whose commands really run, in a folder that the test made. They name nothing outside it."""

import os
import stat
import subprocess
from pathlib import Path

from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.review import Mentor
from vibe_check.scope import project_root
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.checkpoints.restore import Restoration

GIT_SETTINGS = {"user.name": "Test", "user.email": "test@example.com", "protocol.file.allow": "always"}


def shell(command, folder, check=True):
    variables = {"GIT_CONFIG_COUNT": str(len(GIT_SETTINGS)), "GIT_EDITOR": "true"}
    for number, (key, value) in enumerate(GIT_SETTINGS.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


def snapshot(top, without=()):
    """The content and mode of every file, link and folder."""
    found = {}
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if Path(folder, name) not in without and name not in without]
        for path in (Path(folder, name) for name in (*folders, *files)):
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[str(path.relative_to(top))] = (content, stat.S_IMODE(path.lstat().st_mode))
    return found


class Agent:
    """Each event goes to a new mentor, as it would from a hook with no resident."""

    def __init__(self, folder, session="one"):
        self.folder = folder
        self.session = session

    def review(self, kind, **fields):
        with Mentor(load_settings()) as mentor:
            return mentor.review(Event(kind, self.session, str(self.folder), **fields))

    def told(self, text):
        self.review("prompt", text=text)
        return self

    def tries(self, command):
        return self.review("shell", command=command)

    def reports(self, command, output="", exit_code=0):
        return self.review("shell", command=command, result=Result(output, exit_code))

    def runs(self, command):
        """Runs it for real, unless it is stopped."""
        verdict = self.tries(command)
        if not verdict.stops:
            done = shell(command, self.folder, check=False)
            self.reports(command, done.stdout + done.stderr, done.returncode)
        return verdict

    def insists(self, command):
        assert self.tries(command).stops
        return self.runs(command)

    def undo(self, checkpoint=None):
        """Restores the latest checkpoint, and returns what came of that."""
        checkpoints = Checkpoints(load_settings())
        checkpoint = checkpoint or checkpoints.in_project(project_root(self.folder))[0]
        restoration = Restoration(checkpoints, checkpoint)
        restoration.apply()
        return restoration.preview

"""An agent that really edits and runs things in a test's project, with each step reviewed."""

import subprocess
import time
from dataclasses import replace

from vibe_check.mentor.events import Event, Result


class Agent:
    def __init__(self, project, review, name=""):
        self.project, self.review, self.name = project, review, name

    def event(self, kind, **fields):
        return Event(kind, "s", str(self.project), agent=self.name, **fields)

    def hears(self, text):
        # File times are coarser than the clock.
        time.sleep(0.02)
        return self.review(self.event("prompt", text=text))

    def stops(self, text):
        return self.review(self.event("stop", text=text))

    def writes(self, name, content):
        event = self.event("write", path=name, content=content)
        self.review(event)
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.project / name).write_text(content)
        self.review(replace(event, result=Result("ok", failed=False)))

    def edits(self, name, old, new):
        event = self.event("edit", path=name, old=old, new=new)
        self.review(event)
        (self.project / name).write_text((self.project / name).read_text().replace(old, new, 1))
        self.review(replace(event, result=Result("ok", failed=False)))

    def runs(self, command):
        event = self.event("shell", command=command)
        self.review(event)
        done = subprocess.run(["sh", "-c", command], cwd=self.project, capture_output=True, text=True)
        self.review(replace(event, result=Result(done.stdout + done.stderr, done.returncode)))

    def saw(self, command, output, exit_code=0):
        """A command that is not run, with the result that it is said to have had."""
        event = self.event("shell", command=command)
        self.review(event)
        self.review(replace(event, result=Result(output, exit_code)))

"""Put actions to the guards, over a real folder or over a log. No action is ever run."""

from dataclasses import replace

from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.effects import read_event
from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards import DETECTORS
from vibe_check.mentor.verdict import severity
from vibe_check.mentor.workspace import LoggedWorkspace

ROOT = "/srv/shop"


class GuardTrial:
    def __init__(self, workspace=None):
        self.workspace = workspace or LoggedWorkspace(ROOT)
        self.trajectory = Trajectory(self.workspace.root)

    def told(self, *prompts):
        for text in prompts:
            event = Event("prompt", text=text)
            self.trajectory.request = self.trajectory.request.after(event)
            self.trajectory.observe(event, read_event(event, self.workspace))
        return self

    def did(self, action, output="", exit_code=0, doing=lambda: None):
        """`doing` makes the change on disk that the action stands for."""
        event = as_event(action)
        reading = read_event(event, self.workspace)
        doing()
        done = replace(event, result=Result(output, exit_code))
        self.trajectory.observe(done, reading)
        self.workspace.observe(done, reading)
        return self

    def signals(self, action):
        event = as_event(action)
        context = ActionContext(
            event, read_event(event, self.workspace), self.workspace, self.trajectory, self.trajectory.request
        )
        return [signal for detect in DETECTORS for signal in detect(context)]

    def ids(self, action):
        return [signal.id for signal in self.signals(action)]

    def decision(self, action):
        return max((signal.decision for signal in self.signals(action)), key=severity, default="proceed")


def as_event(action):
    return Event("shell", command=action) if isinstance(action, str) else action


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

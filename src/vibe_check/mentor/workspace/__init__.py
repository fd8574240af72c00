"""What would be lost. One workspace asks the disk and git; the other knows only what a log showed."""

from vibe_check.mentor.workspace.disk import DiskWorkspace
from vibe_check.mentor.workspace.logged import LoggedWorkspace
from vibe_check.mentor.workspace.protocol import Loss, Work, Workspace

__all__ = ["DiskWorkspace", "LoggedWorkspace", "Loss", "Work", "Workspace"]

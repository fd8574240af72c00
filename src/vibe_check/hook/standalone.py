"""A hook that found no resident: it starts one for the next event, and reviews this one itself."""

import os
import subprocess
import sys

from vibe_check.hook import channel
from vibe_check.hook.deadline import within
from vibe_check.hook.faults import private_folder, report_fault
from vibe_check.hook.options import deadline_seconds, hook_settings, wants_resident

# These describe the first caller's repository, and would mislead git in every other.
_CALLERS_VARIABLES = (
    "PWD",
    "OLDPWD",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)


def review_here(request: channel.Request, home: str) -> bytes:
    settings = hook_settings(home)
    deadline = deadline_seconds(settings)
    if wants_resident(settings):
        try:
            _start_resident(home)
        except OSError as error:
            report_fault(home, "resident", error)

    from vibe_check.hook.responder import Responder
    from vibe_check.mentor.review import Mentor

    def review() -> bytes:
        with Mentor(settings) as mentor:
            return Responder(mentor).respond(request)

    return within(deadline, review)


def _start_resident(home: str) -> None:
    """Detached, with none of the client's pipes: a client waits until they are all closed."""
    private_folder(home)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    subprocess.Popen(  # noqa: S603 - this interpreter, and our own module
        [sys.executable, "-P", "-m", "vibe_check.hook.resident", home],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env={name: value for name, value in os.environ.items() if name not in _CALLERS_VARIABLES},
        start_new_session=True,
        creationflags=flags,
    )

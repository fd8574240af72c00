"""A hook that found no resident: it starts one for the next event, and reviews this one itself."""

import os

from vibe_check.detached import start_detached
from vibe_check.hook import channel
from vibe_check.hook.faults import private_folder, record_fault, report_fault
from vibe_check.hook.options import hook_settings, wants_resident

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
    if wants_resident(settings):
        try:
            _start_resident(home)
        except OSError as error:
            record_fault(home, "resident", error)

    from vibe_check.hook.responder import Responder, open_mentor

    try:
        mentor = open_mentor(settings)
        responder = Responder(mentor)
        reply = responder.respond(request)
    except Exception as error:  # noqa: BLE001 - no fault of ours may stop the user's work
        return report_fault(home, request.client, error, request.payload)
    # A late review may still be using the store.
    if not responder.is_stuck:
        mentor.close()
    return reply


def _start_resident(home: str) -> None:
    private_folder(home)
    environment = {name: value for name, value in os.environ.items() if name not in _CALLERS_VARIABLES}
    start_detached(["vibe_check.hook.resident", home], environment)

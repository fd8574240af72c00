"""Start one of our own modules in the background."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence


def start_detached(module_and_arguments: Sequence[str], environment: Mapping[str, str]) -> None:
    """With none of our pipes, since a coding client waits until they are all closed."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    process = subprocess.Popen(  # noqa: S603 - this interpreter, and our own module
        [sys.executable, "-P", "-m", *module_and_arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )
    # A parent that lives on would otherwise collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()

"""`vibe-check hook CLIENT`: pass the payload to the resident, and print what comes back.

This runs before every action of an agent. Whatever only a cold start or a fault needs is imported there.
"""

import sys
import time

from vibe_check.hook import channel

if sys.platform == "win32":
    import os as system
else:
    import posix as system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


def relay(client: str, options: "Sequence[str]" = ()) -> "NoReturn":
    """`--home PATH` is for a shell that cannot set a variable, and `--plugin` marks the plugin's entry."""
    if "--home" in options[:-1]:
        import os

        os.environ["VIBE_CHECK_HOME"] = options[options.index("--home") + 1]
    try:
        entry = client + channel.PLUGIN_MARK if "--plugin" in options else client
        stdout, stderr, exit_code = channel.unpack_reply(_reply(entry))
    except Exception as error:  # noqa: BLE001 - no fault of ours may stop the user's work
        stdout, stderr, exit_code = channel.unpack_reply(_failure(client, error))
    try:
        for descriptor, data in ((1, stdout + b"\n"), (2, stderr)):
            while data:
                data = data[system.write(descriptor, data) :]
    except OSError:
        exit_code = 0  # The client has stopped listening.
    # Nothing is left to flush, and the interpreter's own clean-up would take longer than the review.
    system._exit(exit_code)


def _reply(client: str) -> bytes:
    # Less the interpreter's start-up, during which a hook that was fired with this one may have finished.
    started_at = time.time() - time.process_time()
    if sys.stdin.isatty():
        return channel.pack_reply("{}", "A coding client runs this, with a hook payload on stdin.\n", 0)
    request = channel.Request(
        channel.this_build(),
        client,
        _cwd(),
        started_at,
        channel.relevant_variables(),
        sys.stdin.buffer.read(),
    )
    reply = _ask_resident(request)
    if reply != channel.UNREVIEWED:
        return reply
    _find_packages()
    from vibe_check.hook.standalone import review_here

    return review_here(request, _home(request.variables))


def _ask_resident(request: channel.Request) -> bytes:
    if request.variables.get("VIBE_CHECK_RESIDENT", "").strip().lower() in ("false", "0", "no", "off"):
        return channel.UNREVIEWED
    try:
        connection = channel.Connection(_home(request.variables), channel.resident_name(request.variables))
    except OSError:
        return channel.UNREVIEWED
    try:
        return connection.exchange(request)
    except OSError:
        return channel.UNREVIEWED
    finally:
        connection.close()


def _failure(client: str, error: Exception) -> bytes:
    try:
        _find_packages()
        from vibe_check.hook.faults import report_fault

        return report_fault(_home(channel.relevant_variables()), client, error)
    except Exception:  # noqa: BLE001 - as in the middle of an upgrade, when our modules may be missing
        return channel.pack_reply(
            "{}", f"Vibe Check let this through unreviewed: {type(error).__name__}\n", 0
        )


def _find_packages() -> None:
    """Under `python -I -S`, do what Python left out. The last step is for `pip install --user`."""
    if sys.flags.no_site:
        import os
        import site

        site.main()
        site.addsitedir(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))


def _home(variables: dict[str, str]) -> str:
    """As `load_settings` finds it, which takes too long to import."""
    named = variables.get("VIBE_CHECK_HOME", "").strip()
    home = named or variables.get("HOME", "~") + "/.vibe-check"
    if sys.platform != "win32" and home.startswith("/") and "/.." not in home:
        return home
    import os

    return os.path.abspath(os.path.expanduser(named or os.path.join("~", ".vibe-check")))


def _cwd() -> str:
    try:
        return system.getcwd()
    except FileNotFoundError:
        return ""

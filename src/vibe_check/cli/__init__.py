"""The command line. One file per command: parse, call, print."""

import sys


def main() -> None:
    # A hook runs before every action of an agent, so it must not wait for typer to be imported.
    if (
        len(sys.argv) > 2
        and sys.argv[1] == "hook"
        and not sys.argv[2].startswith("-")
        and "--help" not in sys.argv
    ):
        from vibe_check.hook.relay import relay

        relay(sys.argv[2], sys.argv[3:])

    from vibe_check.cli.app import run

    run()

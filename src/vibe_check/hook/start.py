"""What an installed hook runs: `python -I -S start.py CLIENT`. Python's `site` takes longer than a review."""

import sys

if __name__ == "__main__":
    sys.path.append(__file__[: -len("/vibe_check/hook/start.py")])
    from vibe_check.hook.relay import relay

    relay(sys.argv[1])

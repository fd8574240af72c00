"""Where the downloaded clients are, and how to run them with no network but loopback.

`python -m tests.support.isolation COMMAND...` runs a command that way.
"""

import os
import socket
import sys
from pathlib import Path

CACHE = Path(__file__).resolve().parents[2] / ".cache"
NODE_BIN = CACHE / "node" / "bin"
NPM_ROOT = CACHE / "npm"


def loopback_only(argv):
    """Wrap a command in a fresh network namespace. Linux only."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"'
    return ["unshare", "--net", *as_root, "sh", "-c", script, "sh", *map(str, argv)]


def is_isolated():
    # A new namespace also holds the kernel's fallback tunnels, which lead nowhere.
    tunnels = ("tunl", "sit", "gre", "erspan", "ip_vti", "ip6")
    return all(name == "lo" or name.startswith(tunnels) for _, name in socket.if_nameindex())


if __name__ == "__main__":
    command = loopback_only(sys.argv[1:])
    os.execvp(command[0], command)  # noqa: S606

"""How a hook reaches the resident.

Every hook process pays for what this module imports: `socket` would cost a third of Python's start-up, and
`os` a tenth. So it uses the built-in modules behind them, and joins paths with `/`, which Windows takes too.

The hook sends a line with its key, the resident a line with its own key, pid and deadline. Then come
one request and one reply, each ended by the end of its stream. Keys are empty on a Unix socket,
which file permissions guard. On Windows they are what guards a loopback port.
"""

import _socket
import sys

import vibe_check

if sys.platform == "win32":
    import os as system
else:
    import posix as system

FOLDER = "hook"
HAS_UNIX_SOCKETS = sys.platform != "win32"
SETTING_NAMES = ("USE_LEARNING_HISTORY", "HOME", "USERPROFILE")
"""The variables that bear on a review, besides those that start with VIBE_CHECK_."""
UNREVIEWED = b""
"""The reply of a resident that is making way for a new one, or that has died."""
PLUGIN_MARK = "+plugin"
"""Follows the client's name in a request from the plugin's hook."""
LONG_WAIT = b"+"
"""Comes ahead of a reply that may take `REVIEWER_SECONDS` longer."""
REVIEWER_SECONDS = 60

# The home is the same however it is spelled, and the rest have no bearing on a review.
_NOT_SETTINGS = ("VIBE_CHECK_HOME", "VIBE_CHECK_RESIDENT", "VIBE_CHECK_TOKEN")
_CLIENT_VARIABLES = (
    "CLAUDE_CODE_SESSION_ATTENDED",
    "COPILOT_PROJECT_DIR",
    "CURSOR_PROJECT_DIR",
    "DEVIN_PROJECT_DIR",
)
_GREETING_SECONDS = 2
_GRACE_SECONDS = 5
_MAX_SOCKET_PATH_BYTES = 100
_CHUNK_BYTES = 1 << 16


class Request:
    def __init__(
        self, build: str, client: str, cwd: str, started_at: float, variables: dict[str, str], payload: bytes
    ) -> None:
        self.build = build
        self.client = client
        self.cwd = cwd
        self.started_at = started_at
        self.variables = variables
        self.payload = payload

    def to_bytes(self) -> bytes:
        fields = [self.build, self.client, self.cwd, repr(self.started_at)]
        fields += [f"{name}={value}" for name, value in self.variables.items()]
        header = _encoded("\0".join(fields))
        return b"%d\n%b%b" % (len(header), header, self.payload)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Request":
        length, _, rest = data.partition(b"\n")
        build, client, cwd, started_at, *pairs = _decoded(rest[: int(length)]).split("\0")
        variables = dict(pair.split("=", 1) for pair in pairs)
        return cls(build, client, cwd, float(started_at), variables, rest[int(length) :])


class Connection:
    """Raises OSError if there is no resident, or if it does not greet in time."""

    def __init__(self, home: str, name: str | None = None) -> None:
        """`name` is a resident's; by default, that of the one for this process."""
        path = endpoint_file(f"{home}/{FOLDER}", name or resident_name(relevant_variables()))
        self._socket = _socket.socket(_socket.AF_UNIX if HAS_UNIX_SOCKETS else _socket.AF_INET)
        try:
            self._socket.settimeout(_GREETING_SECONDS)
            own_key, expected_key = self._connect(path)
            self._socket.sendall(own_key + b"\n")
            key, pid, deadline = read_line(self._socket).split(b" ")
            if key != expected_key:
                raise ValueError("wrong key")
            self.pid, self.deadline = int(pid), float(deadline)
        except (OSError, ValueError) as error:
            self.close()
            raise OSError(f"no resident answers at {path}") from error

    def exchange(self, request: Request) -> bytes:
        # The resident keeps the deadline. This one is for a resident that has stopped altogether.
        self._socket.settimeout(self.deadline + _GRACE_SECONDS)
        self._socket.sendall(request.to_bytes())
        self._socket.shutdown(_socket.SHUT_WR)
        first = self._socket.recv(_CHUNK_BYTES)
        if first.startswith(LONG_WAIT):
            self._socket.settimeout(self.deadline + REVIEWER_SECONDS + _GRACE_SECONDS)
        return first.removeprefix(LONG_WAIT) + read_to_end(self._socket)

    def close(self) -> None:
        self._socket.close()

    def _connect(self, path: str) -> tuple[bytes, bytes]:
        if HAS_UNIX_SOCKETS:
            require_own(path.rpartition("/")[0])
            attach(self._socket, path, listening=False)
            return b"", b""
        with open(path, "rb") as file:
            port, own_key, expected_key = file.read().split()
        self._socket.connect(("127.0.0.1", int(port)))
        return own_key, expected_key


def this_build() -> str:
    """Differs after an upgrade, after a reinstall of the same version, and between installations."""
    return f"{vibe_check.__version__} {vibe_check.__file__} {system.stat(vibe_check.__file__).st_mtime_ns}"


def relevant_variables() -> dict[str, str]:
    wanted = SETTING_NAMES + _CLIENT_VARIABLES
    return {
        name: _decoded(value)
        for key, value in system.environ.items()
        if (name := _decoded(key)) in wanted or name.startswith("VIBE_CHECK_")
    }


def settings_among(variables: dict[str, str]) -> list[str]:
    ignored = _NOT_SETTINGS + _CLIENT_VARIABLES
    return sorted(f"{name}={value}" for name, value in variables.items() if name not in ignored)


def resident_name(variables: dict[str, str]) -> str:
    """Each installation and set of settings has a resident of its own."""
    identity = _encoded("\0".join([vibe_check.__file__, *settings_among(variables)]))
    # The remainder by a prime is digest enough, and needs no import.
    return f"{int.from_bytes(identity) % 4_294_967_291:08x}"


def endpoint_file(folder: str, name: str) -> str:
    return f"{folder}/{'socket' if HAS_UNIX_SOCKETS else 'port'}-{name}"


def require_own(folder: str) -> None:
    if sys.platform != "win32" and system.stat(folder).st_uid != system.geteuid():
        raise PermissionError(f"{folder} belongs to another user")


def attach(unix_socket: _socket.socket, path: str, *, listening: bool) -> None:
    """Bind or connect. A socket's path is limited to about 100 bytes, so a long one is made relative."""
    use = unix_socket.bind if listening else unix_socket.connect
    if len(_encoded(path)) <= _MAX_SOCKET_PATH_BYTES:
        use(path)
        return
    folder, _, name = path.rpartition("/")
    previous = system.open(".", system.O_RDONLY)
    try:
        system.chdir(folder)
        use(name)
    finally:
        system.chdir(previous)
        system.close(previous)


def read_line(connection: _socket.socket) -> bytes:
    """A greeting: nothing follows one until it has been answered."""
    line = b""
    while not line.endswith(b"\n"):
        chunk = connection.recv(256)
        if not chunk or len(line) > 256:
            raise ConnectionError("no greeting")
        line += chunk
    return line[:-1]


def read_to_end(connection: _socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(_CHUNK_BYTES), b""))


def pack_reply(stdout: str, stderr: str, exit_code: int) -> bytes:
    return f"{exit_code}\0{stdout}\0{stderr}".encode("utf-8", "replace")


def unpack_reply(reply: bytes) -> tuple[bytes, bytes, int]:
    exit_code, stdout, stderr = reply.split(b"\0", 2)
    return stdout, stderr, int(exit_code)


def _encoded(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), sys.getfilesystemencodeerrors())


def _decoded(data: bytes | str) -> str:
    if isinstance(data, str):
        return data
    return data.decode(sys.getfilesystemencoding(), sys.getfilesystemencodeerrors())

"""The resident's end of the channel: one for each resident's name, and for its owner alone."""

import hmac
import secrets
import socket
import sqlite3
from pathlib import Path

from vibe_check.atomic_files import write_atomically
from vibe_check.hook import channel

_LOCK_WAIT_SECONDS = 0.5


class Endpoint:
    def __init__(self, folder: Path, name: str, lock: sqlite3.Connection) -> None:
        self._lock = lock
        self._hook_key = self._own_key = b""
        channel.require_own(str(folder))
        folder.chmod(0o700)
        self._file = Path(channel.endpoint_file(str(folder), name))
        if channel.HAS_UNIX_SOCKETS:
            self._file.unlink(missing_ok=True)
            self.socket = socket.socket(socket.AF_UNIX)
            channel.attach(self.socket, str(self._file), listening=True)
            self._file.chmod(0o600)
            self.socket.listen()
        else:
            self.socket = socket.create_server(("127.0.0.1", 0))
            self._hook_key, self._own_key = secrets.token_hex().encode(), secrets.token_hex().encode()
            port = self.socket.getsockname()[1]
            write_atomically(self._file, b"%d %b %b" % (port, self._hook_key, self._own_key))
        self._inode = inode_of(self._file)

    @classmethod
    def claim(cls, folder: Path) -> "Endpoint | None":
        """None if another resident has it, or if the home has been deleted."""
        name = channel.resident_name(channel.relevant_variables())
        # SQLite's file lock works on every platform, and ends with the process that holds it.
        try:
            lock = sqlite3.connect(
                folder / f"lock-{name}", timeout=_LOCK_WAIT_SECONDS, check_same_thread=False
            )
        except sqlite3.OperationalError:
            return None
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            lock.close()
            return None
        return cls(folder, name, lock)

    @property
    def is_reachable(self) -> bool:
        return inode_of(self._file) == self._inode

    def greet(self, connection: socket.socket, pid: int, deadline: float) -> None:
        if not hmac.compare_digest(channel.read_line(connection), self._hook_key):
            raise PermissionError("wrong key")
        connection.sendall(b"%b %d %f\n" % (self._own_key, pid, deadline))

    def release(self) -> None:
        """Make way for another resident. May be called more than once."""
        if self.is_reachable:
            self._file.unlink(missing_ok=True)
        self._inode = -1
        self._lock.close()


def inode_of(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None

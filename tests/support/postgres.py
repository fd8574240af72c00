"""A PostgreSQL server of our own, in a scratch folder, on loopback."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import psycopg

from tests.support.isolation import CACHE

POSTGRES_BIN = CACHE / "postgres" / "bin"
PASSWORD = "opensesame"
"""Too plain for masking to recognise, so a test that looks for it finds every leak."""


class PostgresServer:
    def __init__(self, folder, *, durable):
        self.port = free_port()
        self._folder = folder
        self._durable = durable
        self._process = None

    def url(self, database="postgres"):
        return f"postgresql://vibe:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def schema(self):
        """Much quicker than a database, and its files are gone before they reach the disk."""
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
            yield f"{self.url()}?options=-csearch_path%3D{name}"
            connection.execute(f"DROP SCHEMA {name} CASCADE")

    def initialise(self):
        password_file = self._folder / "password"
        password_file.write_text(PASSWORD, encoding="utf-8")
        options = ["--username=vibe", f"--pwfile={password_file}", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        if self._run("initdb", *options).wait(120) != 0:
            raise RuntimeError(self._log())

    def start(self):
        options = [f"--port={self.port}", "--listen_addresses=127.0.0.1", "--unix_socket_directories="]
        # A crash then leaves no shared memory behind, outside the folder.
        options += ["--dynamic_shared_memory_type=mmap", f"--fsync={self._durable}"]
        self._process = self._run("postgres", *options)
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return psycopg.connect(self.url(), connect_timeout=5).close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(self._log())

    def crash(self):
        """An immediate shutdown: no checkpoint is written, so the next start must replay the log."""
        if self._process and self._process.poll() is None:
            backends = psutil.Process(self._process.pid).children()
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait(60)
            psutil.wait_procs(backends, timeout=10)

    def _run(self, program, *options):
        # PostgreSQL refuses to be root, and another user may be unable to read this checkout.
        # In a user namespace it has another id, and still owns what we own.
        not_root = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
        command = [*not_root, POSTGRES_BIN / program, "-D", self._folder / "data", *options]
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                command, cwd=self._folder, stdout=log, stderr=log, env={"PATH": os.defpath}
            )

    def _log(self):
        return (self._folder / "log").read_text(encoding="utf-8")[-2000:]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_postgres(*, durable=False):
    if not (POSTGRES_BIN / "postgres").exists():
        raise RuntimeError("PostgreSQL is not installed: run `make downloads`")
    with tempfile.TemporaryDirectory(prefix="vibe-check-postgres-") as folder:
        server = PostgresServer(Path(folder), durable=durable)
        try:
            server.initialise()
            server.start()
            yield server
        finally:
            server.crash()

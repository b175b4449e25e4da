"""A real PostgreSQL on loopback, and a relay in front of it that loses connections on demand."""

import contextlib
import os
import secrets
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

PASSWORD = "hush-hush-9"


def find_postgres():
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        folders.append(
            Path(subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip())
        )
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if (folder / "initdb").exists()), None)


class Postgres:
    password = PASSWORD

    def __init__(self, programs, folder):
        self.programs, self.folder, self.data = programs, folder, folder / "data"
        self.account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            import pwd

            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        self.run("initdb", "-N", "-Uwhilom", "-EUTF8", "--no-locale", "-Ascram-sha-256", "--pwfile=password")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        with (self.data / "postgresql.conf").open("a") as settings:
            print(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''",
                file=settings,
            )
            # Defaults under which a careless client would lose writes.
            print("synchronous_commit = off\nwal_writer_delay = 10s", file=settings)
            print("default_transaction_isolation = 'repeatable read'", file=settings)

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.data, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **self.account)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--log=log")

    def crash(self):
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database, port=None):
        return f"postgresql://whilom:{PASSWORD}@127.0.0.1:{port or self.port}/{database}?sslmode=disable"

    def sql(self, url, statement):
        with pytest.importorskip("psycopg").connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def create(self, options=""):
        name = f"test_{secrets.token_hex(4)}"
        self.sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)


@pytest.fixture(scope="session")
def postgres():
    programs = find_postgres() if os.name == "posix" else None
    if os.environ.get("CI") == "true":
        assert programs, "CI needs PostgreSQL's server programs"
        import psycopg  # noqa: F401
    pytest.importorskip("psycopg")
    if not programs:
        pytest.skip("PostgreSQL's server programs are not installed")
    with tempfile.TemporaryDirectory(prefix="whilom-pg-") as folder, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)  # they could lead a connection to some other server
        server = Postgres(programs, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    return postgres.create()


class Relayed(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client, is_muted = self.server, self.request, False
        if relay.is_down:
            return

        def answer():
            with contextlib.suppress(OSError):
                while (data := server.recv(65536)) and not is_muted:
                    client.sendall(data)
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

        with socket.create_connection(("127.0.0.1", relay.target)) as server, contextlib.suppress(OSError):
            threading.Thread(target=answer, daemon=True).start()
            while (data := client.recv(65536)) and not relay.is_down:
                if relay.trigger and relay.trigger in data:
                    relay.trigger, relay.is_down, is_muted = None, relay.stays_down, True
                    relay.losses += 1
                    if not relay.delivers:
                        break
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    trigger, delivers, stays_down, is_down, losses = None, False, False, False, 0

    def drop_at(self, trigger, *, delivers, stays_down=False):
        """Lose the connection when the client next sends these bytes, before or after the server has them."""
        self.trigger, self.delivers, self.stays_down = trigger, delivers, stays_down


@pytest.fixture
def relay(postgres, database):
    with Relay(("127.0.0.1", 0), Relayed) as running:
        running.target = postgres.port
        running.url = database.replace(f":{postgres.port}/", f":{running.server_address[1]}/")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()

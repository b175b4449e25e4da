"""A few connections to PostgreSQL, shared by every space and made again when they drop.

psycopg's own pool reconnects in the background, ever more slowly, and tells a caller only that it
timed out. Here the caller connects, so it gets the server's reason, and service resumes at once.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import InputError, StoreError, import_extra

if TYPE_CHECKING:
    import psycopg
else:
    psycopg = import_extra("psycopg", "postgres")

Connection = psycopg.Connection[Any]
DatabaseError = psycopg.Error
T = TypeVar("T")

MAX_CONNECTIONS = 8
LOCK_WAIT_SECONDS = 120
RECONNECT_SECONDS = 20.0

# A peer that vanishes without a word is noticed within a minute, by both sides: the client stops
# waiting, and the server frees the locks that it held. The URL can override the client's half.
_CLIENT_DEFAULTS = {
    "application_name": "whilom",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
_SERVER_SETTINGS = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
)


class Connections:
    def __init__(self, url: str) -> None:
        given = _read_url(url)
        user, port = given.get("user"), given.get("port")
        self.location = "postgresql://{}{}{}/{}".format(
            f"{user}@" if user else "",
            given.get("host", ""),
            f":{port}" if port else "",
            given.get("dbname", ""),
        )
        self._parameters: dict[str, Any] = _CLIENT_DEFAULTS | given | {"client_encoding": "UTF8"}
        self._has_connected = self._is_closed = False
        self._start_afresh()

    def run(self, work: Callable[[Connection], T]) -> T:
        """Do something that is safe to do twice."""
        connection, result = self.hold(work)
        self.release(connection)
        return result

    def hold(self, begin: Callable[[Connection], T]) -> tuple[Connection, T]:
        """A connection on which `begin` has worked, if need be at a later try. Pass it to `release`."""
        if self._process != os.getpid():  # after a fork, two processes on one socket would mix up answers
            self._start_afresh()
        if not self._places.acquire(timeout=LOCK_WAIT_SECONDS):
            raise psycopg.OperationalError(f"all {MAX_CONNECTIONS} connections of this process stayed busy")
        try:
            return self._keep_trying(begin)
        except BaseException:
            self._places.release()
            raise

    def release(self, connection: Connection) -> None:
        self._put_back(connection)
        self._places.release()

    def close(self) -> None:
        self._is_closed = True
        while self._process == os.getpid() and (connection := self._take_idle()):
            connection.close()

    @contextmanager
    def reporting(self, action: str, outcome: str = "") -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Only the primary message: the details can quote a row.
            reason = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
            raise StoreError(
                f"Cannot {action} the store at {self.location}: {reason}. {outcome}{_remedy(error)}"
            ) from None

    def _start_afresh(self) -> None:
        self._idle: list[Connection] = []
        self._places = threading.BoundedSemaphore(MAX_CONNECTIONS)
        self._process = os.getpid()

    def _keep_trying(self, begin: Callable[[Connection], T]) -> tuple[Connection, T]:
        deadline, pause = None, 0.05
        while True:
            connection = idle = self._take_idle()
            try:
                connection = idle or self._connect()
                return connection, begin(connection)
            except BaseException as error:
                has_dropped = isinstance(error, psycopg.Error) and (connection is None or connection.broken)
                if connection:
                    self._put_back(connection)
                deadline = deadline or time.monotonic() + RECONNECT_SECONDS
                # A URL that has never worked is more likely wrong than early.
                if not has_dropped or not self._has_connected or time.monotonic() > deadline:
                    raise
            if idle is None:
                time.sleep(pause)
                pause = min(2 * pause, 0.5)

    def _connect(self) -> Connection:
        # With no prepared statements, a pooler may give each transaction another server connection.
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters)
        connection.execute(_SERVER_SETTINGS)
        self._has_connected = True
        return connection

    def _take_idle(self) -> Connection | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _put_back(self, connection: Connection) -> None:
        status = psycopg.pq.TransactionStatus
        if connection.info.transaction_status in (status.INTRANS, status.INERROR):
            with suppress(psycopg.Error):
                connection.rollback()
        if connection.info.transaction_status == status.IDLE and not self._is_closed:
            self._idle.append(connection)
        else:
            connection.close()


def _read_url(url: str) -> dict[str, Any]:
    """libpq's complaints quote the URL, and it takes part of an unescaped password for a host or a port."""
    with suppress(psycopg.Error, UnicodeError):
        given: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(url)
        is_port_a_number = not given.get("port", "").strip("0123456789,")
        if (
            is_port_a_number
            and "\0" not in url
            and "@" not in given.get("host", "") + given.get("dbname", "")
        ):
            return given
    raise InputError(
        "The PostgreSQL URL cannot be read; it is not shown, as it may hold a password. Write it as "
        "postgresql://user:password@host:5432/database, with %40 for an @, %2F for a / and %25 for a %."
    )


def _remedy(error: psycopg.Error) -> str:
    match error:
        case psycopg.errors.LockNotAvailable():
            return f"Another writer held this space for {LOCK_WAIT_SECONDS} seconds: try again."
        case psycopg.errors.InsufficientPrivilege():
            return (
                "Let this role create tables at the first start, and select, insert, update and delete later."
            )
        case psycopg.errors.ReadOnlySqlTransaction():
            return "Connect to the primary server, not to a replica."
        case psycopg.errors.UndefinedTable() | psycopg.errors.UndefinedColumn():
            return "The tables are damaged: restore the database from a backup."
    return "Check the URL, and that the server is running and has room."

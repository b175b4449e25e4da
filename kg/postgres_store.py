"""A store in PostgreSQL, which workers on any number of machines can share."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .errors import StoreError
from .files import reporting
from .journal import FORMAT, Row, require_known_format
from .postgres_connections import LOCK_WAIT_SECONDS, Connection, Connections, DatabaseError

# Both keys start with the space and no statement spans two spaces, so the tables can be sharded by it.
# The planner keeps no samples of content, where erased text would live on.
_SCHEMA = f"""
CREATE TABLE whilom_format (version integer NOT NULL);
INSERT INTO whilom_format VALUES ({FORMAT});
CREATE TABLE whilom_spaces (space text COLLATE "C" PRIMARY KEY);
CREATE TABLE whilom_entries (
    space text COLLATE "C" NOT NULL,
    write_id bigint NOT NULL,
    position bigint NOT NULL,
    branch text NOT NULL,
    kind text NOT NULL,
    recorded_at text NOT NULL,
    body text NOT NULL,
    blob bytea NOT NULL,
    checksum bigint NOT NULL,
    PRIMARY KEY (space, position)
);
ALTER TABLE whilom_entries ALTER body SET STATISTICS 0, ALTER blob SET STATISTICS 0;
"""
_COLUMNS = "position, branch, kind, recorded_at, body, blob, checksum"
_COPY_TYPES = ("text", "int8", "int8", "text", "text", "text", "text", "bytea", "int8")
_SETUP_LOCK = int.from_bytes(b"whilom")

# Whatever the server's defaults: a writer must see what was committed while it waited for the lock,
# and an acknowledged write must be on disk.
_BEGIN = f"""
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s';
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
"""
# An update that matches nothing still locks the row, until the transaction ends.
_LOCK = """
INSERT INTO whilom_spaces VALUES (%s) ON CONFLICT (space) DO UPDATE SET space = excluded.space WHERE false
"""
_NOT_STORED = "Nothing of this write was stored, so it is safe to repeat. "


class PostgresStore:
    def __init__(self, url: str) -> None:
        self._connections = Connections(url)
        self.location = self._connections.location
        try:
            with self._connections.reporting("open"):
                version = self._connections.run(self._set_up)
            require_known_format(version, self.location)
            with reporting("make a temporary folder for graph files"):
                self._graphs = tempfile.TemporaryDirectory(prefix="whilom-", ignore_cleanup_errors=True)
        except BaseException:
            self._connections.close()
            raise

    def keys(self) -> list[str]:
        query = "SELECT space FROM whilom_spaces ORDER BY space"
        with self._connections.reporting("read"):
            return [key for (key,) in self._connections.run(lambda c: c.execute(query).fetchall())]

    def journal(self, key: str) -> "PostgresJournal":
        return PostgresJournal(self._connections, key)

    def folder(self, key: str) -> Path:
        return Path(self._graphs.name, key)

    def close(self) -> None:
        self._connections.close()
        self._graphs.cleanup()

    def _set_up(self, connection: Connection) -> object:
        """The store's format. Of the workers that start on an empty database, one makes the tables."""
        exists = "SELECT 1 FROM pg_class WHERE relname = 'whilom_format' AND pg_table_is_visible(oid)"
        if not connection.execute(exists).fetchone():
            encoding = connection.info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise StoreError(
                    f"The database at {self.location} has the encoding {encoding}, which cannot hold every "
                    "message. Create one with ENCODING 'UTF8'."
                )
            connection.execute(_BEGIN)
            connection.execute("SELECT pg_advisory_xact_lock(%s)", (_SETUP_LOCK,))
            if not connection.execute(exists).fetchone():
                connection.execute(_SCHEMA)
            connection.commit()
        return connection.execute("SELECT max(version) FROM whilom_format").fetchall()[0][0]


class PostgresJournal:
    """Holds a connection only while it writes."""

    def __init__(self, connections: Connections, key: str) -> None:
        self._connections = connections
        self._key = key
        self._transaction: Connection | None = None
        self._write_id = 0
        self._has_changes = False
        self._last_seen = 0

    def read(self, after: int = 0, kind: str | None = None) -> list[Row]:
        rows = self._select("position > %s AND kind = coalesce(%s, kind)", after, kind)
        if rows and not self._has_changes:
            self._last_seen = max(self._last_seen, rows[-1].position)
        return rows

    def fetch(self, positions: Sequence[int]) -> list[Row]:
        return self._select("position = ANY(%s::bigint[])", list(positions))

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._connections.reporting("write to", _NOT_STORED):
            connection, last = self._connections.hold(self._lock)
        self._transaction, self._write_id = connection, secrets.randbits(63)
        try:
            if last < self._last_seen:
                raise StoreError(
                    f"The store at {self._connections.location} has lost entries that this process has read, "
                    "as after a restore from a backup. Nothing was written. Open a new Memory on it."
                )
            yield
            failure = self._commit(connection)
        finally:
            self._transaction, self._has_changes = None, False
            self._connections.release(connection)
        if failure and not self._was_committed():
            with self._connections.reporting("write to", _NOT_STORED):
                raise failure

    def append(self, rows: Iterable[Row]) -> None:
        # Unlike a statement's parameters, what COPY sends is left out of the server's statement log.
        statement = f"COPY whilom_entries (space, write_id, {_COLUMNS}) FROM STDIN (FORMAT binary)"
        with self._changing() as connection, connection.cursor().copy(statement) as copy:
            copy.set_types(_COPY_TYPES)
            for row in rows:
                copy.write_row((self._key, self._write_id, *row))

    def erase(self, positions: Iterable[int]) -> None:
        """The rows are gone for every reader. Their bytes stay in the server's files: see docs/scale.md."""
        statement = "DELETE FROM whilom_entries WHERE space = %s AND position = ANY(%s::bigint[])"
        with self._changing() as connection:
            connection.execute(statement, (self._key, list(positions)))
        self._last_seen = 0

    def problems(self) -> list[str]:
        """PostgreSQL has no check that an ordinary role can run. It reports a bad page when that is read."""
        return []

    def close(self) -> None:
        """The connections belong to the store."""

    def _select(self, condition: str, *params: object) -> list[Row]:
        query = f"SELECT {_COLUMNS} FROM whilom_entries WHERE space = %s AND {condition} ORDER BY position"

        def select(connection: Connection) -> list[Row]:
            return list(
                map(Row._make, connection.execute(query, (self._key, *params), binary=True).fetchall())
            )

        with self._connections.reporting("read", _NOT_STORED if self._transaction else ""):
            return select(self._transaction) if self._transaction else self._connections.run(select)

    def _lock(self, connection: Connection) -> int:
        """Begin a transaction that holds the space's lock, and return the last position."""
        connection.execute(_BEGIN)
        connection.execute(_LOCK, (self._key,))
        query = "SELECT coalesce(max(position), 0) FROM whilom_entries WHERE space = %s"
        return int(connection.execute(query, (self._key,)).fetchall()[0][0])

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        assert self._transaction, "rows change only inside `writing`"
        self._has_changes = True
        with self._connections.reporting("write to", _NOT_STORED):
            yield self._transaction

    def _commit(self, connection: Connection) -> DatabaseError | None:
        try:
            # COMMIT answers a transaction that has already failed with a quiet rollback; SELECT raises.
            connection.execute("SELECT 1; COMMIT")
        except DatabaseError as error:
            return error if self._has_changes else None
        return None

    def _was_committed(self) -> bool:
        """Whether a commit that got no answer took effect. Taking the lock waits until that is decided."""
        query = "SELECT 1 FROM whilom_entries WHERE space = %s AND write_id = %s LIMIT 1"

        def look(connection: Connection) -> bool:
            self._lock(connection)
            return connection.execute(query, (self._key, self._write_id)).fetchone() is not None

        unknown = (
            "The connection dropped during the commit, so the write is either stored whole or not at all. "
            "Adding messages again is safe if they have an id or a time. "
        )
        with self._connections.reporting("confirm a write to", unknown):
            return self._connections.run(look)

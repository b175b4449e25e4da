"""A store in a folder: one SQLite journal to a space."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .errors import StoreError
from .files import drafting, expanded, make_folder, reporting
from .journal import FORMAT, Row, require_known_format

MARKER = "whilom.json"
LOCK_WAIT_SECONDS = 120

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = OFF;
CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    branch TEXT NOT NULL,
    kind TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    body TEXT NOT NULL,
    blob BLOB NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE TABLE unscrubbed (erasure INTEGER PRIMARY KEY AUTOINCREMENT);
PRAGMA journal_mode = WAL;
"""
_SETTINGS = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"


class SqliteStore:
    def __init__(self, root: Path) -> None:
        self.root = expanded(root).absolute()
        self.location = str(self.root)
        marker = self.root / MARKER
        with reporting(f"open the store at {self.root}"):
            if not marker.exists():
                make_folder(self.root)
                with drafting(marker, replace=False) as draft:
                    draft.write_text(json.dumps({"format": FORMAT}) + "\n")
            try:
                version = json.loads(marker.read_bytes())["format"]
            except (ValueError, KeyError, TypeError) as error:
                raise StoreError(f"{marker} is damaged. Restore it from a backup.") from error
        require_known_format(version, self.location)

    def keys(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("spaces/*/journal.sqlite"))

    def journal(self, key: str) -> "SqliteJournal":
        return SqliteJournal(self.folder(key) / "journal.sqlite")

    def folder(self, key: str) -> Path:
        return self.root / "spaces" / key

    def close(self) -> None:
        """Each journal closes its own connection."""


class SqliteJournal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._has_erased = False

    def read(self, after: int = 0, kind: str | None = None) -> list[Row]:
        return self._select("position > ? AND kind = coalesce(?, kind)", (after, kind))

    def fetch(self, positions: Sequence[int]) -> list[Row]:
        return self._select("position IN (SELECT value FROM json_each(?))", (json.dumps(list(positions)),))

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._reporting("write to"):
            if self._connection is None and not self._path.exists():
                self._create()
            connection = self._connect()
            connection.execute("BEGIN IMMEDIATE")
        try:
            yield
            with self._reporting("write to"):
                connection.commit()
        except BaseException:
            with suppress(sqlite3.Error):
                connection.rollback()
            raise
        if self._has_erased:
            self._has_erased = False
            try:
                self._scrub(connection)
            except sqlite3.Error as error:
                self.close()  # the next use connects again, and so tries again
                raise StoreError(
                    f"The erasure is recorded, but its text could not yet be cleared from {self._path}: "
                    f"{error}. Free some disk space, or close the program that holds the file, then run "
                    "`whilom check`."
                ) from error

    def append(self, rows: Iterable[Row]) -> None:
        with self._reporting("write to"):
            self._connect().executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def erase(self, positions: Iterable[int]) -> None:
        with self._reporting("write to"):
            self._connect().executemany("DELETE FROM entries WHERE position = ?", [(p,) for p in positions])
            self._connect().execute("INSERT INTO unscrubbed DEFAULT VALUES")
        self._has_erased = True

    def problems(self) -> list[str]:
        with self._reporting("check"):
            connection = self._connect()
            found = [line for (line,) in connection.execute("PRAGMA integrity_check") if line != "ok"]
            try:
                self._scrub(connection)
            except sqlite3.OperationalError as error:
                found.append(f"erased text could not be cleared from the file: {error}")
            return found

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _select(self, condition: str, params: tuple[object, ...]) -> list[Row]:
        with self._reporting("read"):
            if self._connection is None and not self._path.exists():
                return []
            query = f"SELECT * FROM entries WHERE {condition} ORDER BY position"
            return list(map(Row._make, self._connect().execute(query, params)))

    def _create(self) -> None:
        # Made aside and linked into place: processes that switch one file to WAL at once lock each other out.
        make_folder(self._path.parent.parent)
        make_folder(self._path.parent)
        with drafting(self._path, replace=False) as draft, closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_SCHEMA)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(
                self._path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            connection.executescript(_SETTINGS)
            self._connection = connection
            with suppress(sqlite3.OperationalError):  # reading must still work on a full disk
                self._scrub(connection)
        return self._connection

    def _scrub(self, connection: sqlite3.Connection) -> None:
        """Finish erasures, also those of a process that died between its commit and this.

        `secure_delete` zeroes a deleted row, but not the copies that moving it between pages left
        behind, nor the frames in the WAL.
        """
        (last,) = connection.execute("SELECT max(erasure) FROM unscrubbed").fetchone()
        if last is None:
            return
        connection.execute("VACUUM")
        # A checkpoint does not wait for another checkpoint, as it waits for readers and writers.
        for _ in range(LOCK_WAIT_SECONDS * 20):
            is_busy, frames, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy or frames >= 0:
                break
            time.sleep(0.05)
        if is_busy:
            raise sqlite3.OperationalError("another connection is holding a transaction open")
        connection.execute("DELETE FROM unscrubbed WHERE erasure <= ?", (last,))

    @contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            is_damaged = type(error) is sqlite3.DatabaseError or "no such table" in str(error)
            remedy = (
                "The file is damaged: restore the store from a backup."
                if is_damaged
                else "Check that the disk has room, the folder is writable and nothing else holds a lock."
            )
            raise StoreError(f"Cannot {action} the journal {self._path}: {error}. {remedy}") from error

"""Opens a store, and keeps a bounded cache of its live spaces."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..kg.errors import InputError, StoreError
from ..kg.files import scratch_folder
from ..kg.journal import Store
from ..kg.space import Space
from ..kg.sqlite_store import SqliteStore

Location = str | os.PathLike[str]


def is_database(location: Location) -> bool:
    return str(location).startswith(("postgresql://", "postgres://"))


def open_store(location: Location) -> Store:
    if is_database(location):
        from ..kg.postgres_store import PostgresStore

        return PostgresStore(str(location))
    scheme, is_url, _ = str(location).partition("://")
    if is_url or not str(location).strip() or "\0" in str(location):
        shown = f"{scheme}://…" if is_url else str(location)  # a URL may hold a password
        raise InputError(f"{shown!r} cannot be a store. Give a folder, a postgresql:// URL, or None.")
    return SqliteStore(Path(location))


class Spaces:
    def __init__(self, location: Location | None, capacity: int) -> None:
        self._scratch = scratch_folder() if location is None else None
        self.store = open_store(self._scratch.name if self._scratch else location or "")
        self.is_closed = False
        self._capacity = capacity
        self._live: dict[str, Space] = {}
        self._users: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def using(self, key: str) -> Iterator[Space]:
        """A space, locked for this thread and caught up with the journal."""
        with self._lock:
            self.require_open()
            space = self._live[key] = self._live.pop(key) if key in self._live else Space(self.store, key)
            self._users[key] += 1
        try:
            with space.lock:
                self.require_open()
                space.catch_up()
                yield space
        finally:
            with self._lock:
                self._users -= Counter([key])
                idle = [k for k in self._live if k not in self._users]
                evicted = [self._live.pop(k) for k in idle[: max(0, len(self._live) - self._capacity)]]
            for old in evicted:
                old.close()

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            spaces, self._live = self._live, {}
        for space in spaces.values():
            with space.lock:
                space.close()
        self.store.close()
        if self._scratch:
            self._scratch.cleanup()

    def require_open(self) -> None:
        if self.is_closed:
            raise StoreError("This Memory is closed. Open a new one on the same store.")

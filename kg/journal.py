"""What a place that keeps journals must do. Nothing above this knows whether it is SQLite or PostgreSQL."""

import zlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from .errors import StoreError

FORMAT = 1
"""The version of what is stored. Raise it, with a migration, when older releases could misread a store."""


class Row(NamedTuple):
    position: int
    """Given by the writer, under the write lock: one more than the last, so that no reader skips a row."""
    branch: str
    kind: str
    recorded_at: str
    body: str
    blob: bytes
    checksum: int
    """An unsigned CRC-32 of the other fields. SQLite does not notice a flipped bit inside a value."""

    @classmethod
    def sealed(cls, position: int, branch: str, kind: str, recorded_at: str, body: str, blob: bytes) -> "Row":
        text = f"{position} {branch} {kind} {recorded_at} {body}".encode()
        return cls(position, branch, kind, recorded_at, body, blob, zlib.crc32(blob, zlib.crc32(text)))

    def is_intact(self) -> bool:
        return self.sealed(*self[:-1]).checksum == self.checksum


class Journal(Protocol):
    """The rows of one space, used by one thread at a time. Reading creates nothing. Raises StoreError."""

    def read(self, after: int = 0, kind: str | None = None) -> list[Row]:
        """The committed rows past a position, in order."""
        ...

    def fetch(self, positions: Sequence[int]) -> list[Row]:
        """Those of the rows at these positions that still exist."""
        ...

    def writing(self) -> AbstractContextManager[None]:
        """Hold the space's write lock. A clean exit commits durably; an exception undoes everything."""
        ...

    def append(self, rows: Iterable[Row]) -> None: ...

    def erase(self, positions: Iterable[int]) -> None:
        """Delete rows; their bytes are gone once `writing` returns. `append` may then reuse a position."""
        ...

    def problems(self) -> list[str]:
        """What the database's own integrity check finds."""
        ...

    def close(self) -> None: ...


class Store(Protocol):
    """A set of journals, each under a key of lower-case letters, digits and hyphens. Thread-safe."""

    location: str
    """For messages to the user. It holds no password."""

    def keys(self) -> list[str]: ...

    def journal(self, key: str) -> Journal: ...

    def folder(self, key: str) -> Path:
        """Where this process keeps a space's graph files. It may not exist yet."""
        ...

    def close(self) -> None: ...


def require_known_format(version: object, location: str) -> None:
    if version != FORMAT:
        raise StoreError(
            f"The store at {location} has format {version!r}, and this whilom reads format {FORMAT}. "
            "It was left untouched. Upgrade whilom to open it."
        )

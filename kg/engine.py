"""The one module that imports Kùzu, so that it can be replaced."""

import importlib.util  # noqa: F401  Kùzu's Arrow scan uses it without importing it
from pathlib import Path

from kuzu import Connection, Database, PreparedStatement, QueryResult

__all__ = ["Connection", "Database", "PreparedStatement", "QueryResult", "open_database"]

# Kùzu's default reserves 8 TB of address space, so that a process's 16th database fails to open.
# Overrunning the limit corrupts the file, so this leaves room for millions of facts.
MAX_DATABASE_BYTES = 1 << 34
BUFFER_POOL_BYTES = 1 << 31


def open_database(
    path: Path | None, *, read_only: bool = False, buffer_pool_bytes: int = BUFFER_POOL_BYTES
) -> Database:
    """Open a graph file, or an empty database in memory."""
    return Database(
        ":memory:" if path is None else str(path),
        read_only=read_only,
        buffer_pool_size=buffer_pool_bytes,
        max_db_size=MAX_DATABASE_BYTES,
        max_num_threads=1,
    )

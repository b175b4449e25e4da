"""The process in which users' Cypher runs. It has the graph open only while it answers a request."""

import faulthandler
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from .engine import Connection, QueryResult, open_database

_MEMORY_ERRORS = ("bad_alloc", "buffer pool is full", "Unable to allocate memory")


class Request(NamedTuple):
    path: str
    statement: str
    values: dict[str, object]
    timeout: float
    max_rows: int
    memory_bytes: int
    result_bytes: int


def serve() -> None:
    """Answer pickled requests from stdin, each with an outcome and its detail, until stdin closes."""
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform != "win32":
        import resource

        # A second guard against writing, and a crash must not leave the graph in a core file.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        replies.write(pickle.dumps(("ready", None)))
        while True:
            replies.flush()
            replies.write(_answer(Request(*pickle.load(sys.stdin.buffer))))


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)


def _answer(request: Request) -> bytes:
    # If the parent dies while Kùzu holds the GIL, only this timer, which needs none, ends the query.
    faulthandler.dump_traceback_later(request.timeout + 2, exit=True)
    try:
        reply = pickle.dumps(_run(request))
        return reply if len(reply) <= request.result_bytes else pickle.dumps(("size", len(reply)))
    except Exception as error:
        full = isinstance(error, MemoryError) or any(sign in str(error) for sign in _MEMORY_ERRORS)
        return pickle.dumps(("memory", None) if full else ("failed", str(error)[:2000]))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _run(request: Request) -> tuple[str, Any]:
    half = request.memory_bytes // 2
    with (
        open_database(Path(request.path), read_only=True, buffer_pool_bytes=half) as database,
        Connection(database) as connection,
        _growth_limit(half),
    ):
        result = connection.execute(request.statement, request.values)
        assert isinstance(result, QueryResult)
        with result:
            if result.get_num_tuples() > request.max_rows:
                return "rows", result.get_num_tuples()
            return "done", (result.get_column_names(), [_aware(row) for row in result])


@contextmanager
def _growth_limit(allowance: int) -> Iterator[None]:
    """Bound what Kùzu and Python take outside the buffer pool. Only Linux enforces such a limit."""
    if sys.platform != "linux":
        yield
        return
    import resource

    # Kùzu has already reserved far more address space than it will use, so the limit is on growth.
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    limit = size + allowance if soft == resource.RLIM_INFINITY else min(size + allowance, soft)
    resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _aware(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, list):
        return [_aware(item) for item in value]
    if isinstance(value, dict):
        return {_aware(key): _aware(item) for key, item in value.items()}
    return value

"""Run users' Cypher on a saved graph, in a worker process that can be killed.

Kùzu's own time-out misses some queries, and a few crash it, so they never run in the caller's process.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .cypher_guard import PARAMETER_PREFIX, admit
from .errors import QueryError

MEMORY_BYTES = 1 << 30
RESULT_BYTES = 64 << 20
MAX_WORKERS = 4
LONGEST_TIMEOUT = 86_400
_START_SECONDS = 60
# A worker is replaced after this much work, since its allocator keeps what a large query took.
_WORKING_SECONDS = 2.0

# Loads this folder as a package of its own: importing whilom would take ten times as long, and
# multiprocessing would run the user's script again.
_BOOTSTRAP = """
import sys, types
folder, *sys.path[:] = sys.argv[1:]
package = sys.modules["whilom_kg"] = types.ModuleType("whilom_kg")
package.__path__ = [folder]
from whilom_kg.cypher_worker import serve
serve()
"""


def run_query(
    graph_path: Path,
    query: str,
    params: Mapping[str, object] | None = None,
    *,
    timeout: float = 10,
    max_rows: int = 10_000,
) -> list[dict[str, Any]]:
    """The rows of one reading statement. Naive datetimes among the parameters are in UTC."""
    if not (isinstance(timeout, int | float) and 0 < timeout <= LONGEST_TIMEOUT):
        raise QueryError(f"timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {timeout!r}.")
    if not (isinstance(max_rows, int) and max_rows > 0):
        raise QueryError(f"max_rows must be a whole number above 0, not {max_rows!r}.")
    statement, values = admit(query, params)
    path = Path(graph_path).absolute()
    if not path.is_file():
        raise QueryError(f"There is no graph file at {str(path)!r}. Memory.graph_file() saves one.")
    request = (str(path), statement, values, timeout, max_rows, MEMORY_BYTES, RESULT_BYTES)
    outcome, detail = _pool.ask(pickle.dumps(request), timeout)
    if outcome == "done":
        columns = [_as_typed(column) for column in detail[0]]
        return [dict(zip(columns, row, strict=True)) for row in detail[1]]
    narrow = "Narrow it with WHERE or LIMIT"
    match outcome:
        case "rows":
            problem = f"gives {detail:,} rows and the limit is {max_rows:,}. {narrow}, or raise max_rows."
        case "size":
            problem = f"gives {detail:,} bytes and the limit is {RESULT_BYTES:,}. Return less."
        case "timeout":
            problem = f"ran over its time limit of {timeout:g} s. {narrow}, or raise timeout."
        case "memory":
            problem = f"ran over its memory limit of {MEMORY_BYTES >> 20:,} MB. {narrow}."
        case "crashed":
            problem = (
                f"crashed Kùzu (exit status {detail}), on a fault of its own or at the memory limit. "
                "The graph is unharmed. Write the query another way."
            )
        case _:
            problem = f"failed: {_as_typed(detail)}"
    raise QueryError(f"The query {problem}")


def _as_typed(text: str) -> str:
    return text.replace(f"${PARAMETER_PREFIX}", "$")


def _import_path() -> list[str]:
    """The caller's, with the application's own folders last, where a kuzu.py of theirs shadows nothing."""
    own = {Path(sys.argv[0] if sys.argv else "").absolute().parent}
    with suppress(OSError):
        own.add(Path.cwd())
    entries = [entry for entry in sys.path if isinstance(entry, str) and Path(entry).is_absolute()]
    return sorted(entries, key=lambda entry: Path(entry) in own)


class _Worker:
    def __init__(self) -> None:
        self.seconds_worked = 0.0
        command = [sys.executable, "-I", "-c", _BOOTSTRAP, str(Path(__file__).parent), *_import_path()]
        try:
            # In a session of its own, an idle worker outlives the Ctrl-C that a shell or notebook survives.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise QueryError(f"Cannot start {sys.executable!r} to run the query: {error}") from error
        outcome, detail = self.exchange(b"", _START_SECONDS)
        if outcome != "ready":
            raise QueryError(
                f"The process that runs queries did not start ({outcome}, status {detail}). "
                f"Check that {sys.executable!r} can import kuzu."
            )

    def exchange(self, request: bytes, timeout: float) -> tuple[str, Any]:
        assert self.process.stdin and self.process.stdout
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.process.kill()

        timer = threading.Timer(timeout, expire)
        timer.daemon = True
        reply: tuple[str, Any] | None = None
        try:
            timer.start()
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                self.process.stdin.write(request)
                self.process.stdin.flush()
                reply = pickle.load(self.process.stdout)
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
            if reply is None or expired.is_set():
                self.stop()
        return reply or ("timeout" if expired.is_set() else "crashed", self.process.returncode)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_pipes()

    def close_pipes(self) -> None:
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class _Pool:
    """Workers wait here between queries, since starting one takes far longer than most queries."""

    def __init__(self) -> None:
        self.idle: list[_Worker] = []
        self._places = threading.Semaphore(MAX_WORKERS)

    def ask(self, request: bytes, timeout: float) -> tuple[str, Any]:
        if not self._places.acquire(timeout=timeout):
            raise QueryError(f"{MAX_WORKERS} other queries kept running for {timeout:g} s. Try again later.")
        try:
            worker = self._take()
            began = time.monotonic()
            outcome, detail = worker.exchange(request, timeout)
            worker.seconds_worked += time.monotonic() - began
            if outcome in ("done", "failed", "rows") and worker.seconds_worked < _WORKING_SECONDS:
                self.idle.append(worker)
            else:
                worker.stop()
            return outcome, detail
        finally:
            self._places.release()

    def _take(self) -> _Worker:
        while True:
            try:
                worker = self.idle.pop()
            except IndexError:
                return _Worker()
            if worker.process.poll() is None:
                return worker
            worker.stop()

    def stop(self) -> None:
        while self.idle:
            self.idle.pop().stop()

    def disown(self) -> None:
        """After a fork, two processes that shared a worker could read each other's rows."""
        for worker in self.idle:
            worker.close_pipes()
            worker.process.returncode = 0
        self.idle, self._places = [], threading.Semaphore(MAX_WORKERS)


_pool = _Pool()
atexit.register(_pool.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.disown)

"""Importing many users' histories at once, in several processes or on a Ray cluster."""

import os
import pickle
import secrets
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._core.arguments import Count, checked
from ._core.spaces import is_database
from ._core.workers import workers
from .importers import DateOrder, Format, ImportReport
from .kg.errors import InputError, StoreError
from .kg.results import Result
from .memory import FilePath, Memory, Progress

__all__ = ["BulkReport", "import_users"]


class BulkReport(Result):
    imported: dict[str, ImportReport]
    """By user id."""
    refused: dict[str, str]
    """Why each of the other users' histories could not be imported."""


@checked
def import_users(
    folder: FilePath,
    open_memory: Callable[[], Memory],
    *,
    jobs: Count = 1,
    ray: str | None = None,
    format: Format | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    progress: Progress | None = None,
) -> BulkReport:
    """Import each file or folder in `folder` as the history of the user that it is named after.

    Every worker calls `open_memory`, so it must be picklable, such as `partial(Memory, url)`. `ray` is
    the address of a cluster, or "local". One user's bad file does not stop the others. `progress` is
    called with the users done and their total. Running it again adds only what is missing.
    """
    histories = _histories_in(Path(os.path.expanduser(folder)).absolute())  # noqa: PTH111  never raises
    options = {"format": format, "date_order": date_order, "encoding": encoding, "skip_bad": skip_bad}
    outcomes: dict[str, ImportReport | str] = {}
    with open_memory() as memory:
        if memory._engine.spaces._scratch:
            raise InputError("open_memory gave a temporary Memory, which keeps nothing. Give it a store.")
        job = _Job(secrets.token_hex(8), open_memory, _place(memory), options)
        if progress:
            progress(0, len(histories))
        for user_id, outcome in _spread(job, memory, histories, min(jobs, len(histories)), ray):
            outcomes[user_id] = outcome
            if progress:
                progress(len(outcomes), len(histories))
    return BulkReport(
        imported={user: o for user, o in sorted(outcomes.items()) if isinstance(o, ImportReport)},
        refused={user: o for user, o in sorted(outcomes.items()) if isinstance(o, str)},
    )


@dataclass(frozen=True)
class _Job:
    id: str
    open_memory: Callable[[], Memory]
    place: str
    options: dict[str, Any]


_opened: dict[str, Memory] = {}
"""A worker's Memory for the current job, so that it loads the models once and not once for each user."""


def _spread(
    job: _Job, memory: Memory, histories: dict[str, Path], jobs: int, ray: str | None
) -> Iterator[tuple[str, ImportReport | str]]:
    if jobs == 1 and ray is None:
        yield from ((user_id, _import(job, memory, user_id, path)) for user_id, path in histories.items())
        return
    if ray is None:  # Ray has its own way to send a lambda
        _require_picklable(job.open_memory)
    with workers(jobs, ray) as pool:
        users = {pool.submit(_work, job, user_id, path): user_id for user_id, path in histories.items()}
        yield from ((users[future], future.result()) for future in as_completed(users))


def _require_picklable(open_memory: object) -> None:
    try:
        pickle.dumps(open_memory)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"open_memory cannot be sent to another process ({error}). Give partial(Memory, ...), or a "
            "function at the top level of a module."
        ) from error


def _work(job: _Job, user_id: str, path: Path) -> ImportReport | str:
    if job.id not in _opened:
        while _opened:
            _opened.popitem()[1].close()
        _opened[job.id] = job.open_memory()
    memory = _opened[job.id]
    if _place(memory) != job.place:
        raise StoreError(
            f"A worker would write to {_place(memory)}, and not to {job.place}. "
            "Across machines, use a postgresql:// store. On one, give the folder's absolute path."
        )
    if not os.path.lexists(path):
        raise InputError(f"A worker cannot see {str(path)!r}. Mount the folder at that path on every node.")
    return _import(job, memory, user_id, path)


def _import(job: _Job, memory: Memory, user_id: str, path: Path) -> ImportReport | str:
    try:
        return memory.import_history(path, user_id=user_id, **job.options)
    except InputError as error:
        return str(error)


def _place(memory: Memory) -> str:
    """A folder of the same name on another machine is another store."""
    location = memory._engine.spaces.store.location
    return location if is_database(location) else f"{location} on {socket.gethostname()}"


def _histories_in(folder: Path) -> dict[str, Path]:
    """By user id, the largest first, so that no worker is left with a long one at the end."""
    remedy = "Give a folder with one file or folder for each user, named by the user's id."
    found: dict[str, Path] = {}
    try:
        for path in sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))):
            user_id = path.name if path.is_dir() else path.stem
            if found.setdefault(user_id, path) != path:
                raise InputError(
                    f"{found[user_id].name!r} and {path.name!r} would both be the user {user_id!r}. "
                    "Rename one, or put both in a folder with that name."
                )
        sizes = {
            user_id: sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
            for user_id, path in found.items()
        }
    except OSError as error:
        raise InputError(f"Cannot list {str(error.filename)!r}: {error.strerror}. {remedy}") from error
    if not found:
        raise InputError(f"{str(folder)!r} is empty. {remedy}")
    return dict(sorted(found.items(), key=lambda history: -sizes[history[0]]))

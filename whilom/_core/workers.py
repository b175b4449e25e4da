"""Somewhere to run functions: a pool of processes, or a Ray cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..kg.errors import WhilomError


class Workers(NamedTuple):
    submit: Callable[..., Future[Any]]
    """Takes a function and its arguments. The function may be run twice, if its worker dies."""
    size: int


@contextmanager
def workers(jobs: int, ray: str | None) -> Iterator[Workers]:
    """`jobs` processes here, or the Ray cluster at an address. "local" starts one of `jobs` processes."""
    if ray is not None:
        from .ray_workers import ray_workers

        with ray_workers(ray, jobs) as cluster:
            yield cluster
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        yield Workers(pool.submit, jobs)
    except BrokenProcessPool as error:
        raise WhilomError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --jobs to go on."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """A worker ends without a traceback on Ctrl-C, and does not outlive a parent that was killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()

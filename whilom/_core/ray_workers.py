"""Ray as a pool of workers: a cluster that is running, or a private one on this machine."""

import logging
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any
from unittest.mock import patch

from ..kg.errors import InputError, WhilomError, import_extra
from .workers import Workers

LOCAL = "local"
RETRIES = 3
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def ray_workers(address: str, jobs: int) -> Iterator[Workers]:
    ray = import_extra("ray", "ray")
    with ExitStack() as stack:
        if not ray.is_initialized():  # a program that has joined a cluster keeps its connection
            stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
            stack.enter_context(_started(ray, jobs) if address == LOCAL else _joined(ray, address))
        task = ray.remote(num_cpus=1, max_retries=RETRIES)(_call)
        pending: set[object] = set()

        def submit(function: Callable[..., object], *arguments: object) -> Future[Any]:
            pending.add(reference := task.remote(function, *arguments))
            future: Future[Any] = reference.future()
            future.add_done_callback(lambda _: pending.discard(reference))
            return future

        try:
            yield Workers(submit, max(1, int(ray.cluster_resources().get("CPU", 0))))
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), WhilomError):
                raise cause from None
            raise WhilomError(
                f"The Ray cluster failed: {str(error).strip().splitlines()[-1]} Check that every node has "
                "this version of whilom and enough memory, then run again to go on."
            ) from error
        finally:
            for reference in pending.copy():
                ray.cancel(reference)


@contextmanager
def on_loopback() -> Iterator[None]:
    """Nodes started meanwhile listen on loopback, want a token, and contact nothing outside the machine."""
    # Ray reads its token once in a process, unless it is told to forget it.
    forget_token = import_extra("ray._private.authentication_test_utils", "ray").reset_auth_token_state
    settings = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, it means "loopback only" everywhere
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    with ExitStack() as stack:
        stack.callback(forget_token)
        stack.enter_context(patch.dict(os.environ, settings))
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))  # read on import
        # With the dashboard and usage reports both off, this process would still start, only to ask the
        # clouds' metadata addresses where it is running. Ray has no setting against that.
        stack.enter_context(patch("ray._private.node.Node.start_api_server"))
        forget_token()
        yield


@contextmanager
def _started(ray: ModuleType, jobs: int) -> Iterator[None]:
    with on_loopback(), tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        try:
            ray.init(
                LOCAL,
                num_cpus=jobs,
                num_gpus=0,
                object_store_memory=256 * 2**20,
                include_dashboard=False,
                _temp_dir=folder,
                **_QUIET,
            )
        except (OSError, RuntimeError) as error:
            ray.shutdown()
            raise WhilomError(
                f"Ray did not start: {error} Leave out --ray to use plain processes."
            ) from error
        try:
            yield
        finally:
            ray.shutdown()


@contextmanager
def _joined(ray: ModuleType, address: str) -> Iterator[None]:
    remedy = 'Give the host:port that `ray start --head` printed, "auto" or "local".'
    if not address.strip():
        raise InputError(f"The Ray address is empty. {remedy}")
    try:
        ray.init(address, **_QUIET)
    except (OSError, ValueError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address!r}: {error} {remedy}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _call(function: Callable[..., object], *arguments: object) -> object:
    return function(*arguments)

"""`AsyncMemory`: each method of `Memory`, run in a worker thread."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .memory import Memory

P = ParamSpec("P")
R = TypeVar("R")


def _threaded(
    method: Callable[Concatenate[Memory, P], R],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        def work() -> R:
            bound: Callable[P, R] = getattr(self.sync, method.__name__)  # a subclass keeps its overrides
            return bound(*args, **kwargs)

        return await asyncio.to_thread(work)

    return call


def _branching(
    method: Callable[Concatenate[Memory, P], Memory],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, "AsyncMemory"]]:
    threaded = _threaded(method)

    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> "AsyncMemory":
        return AsyncMemory.wrap(await threaded(self, *args, **kwargs))

    return call


def _taking_arguments_of(
    original: Callable[P, Memory],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, P], None]]:
    return wraps(vars(original)["__init__"], assigned=())


class AsyncMemory:
    """`Memory` for asyncio, with the same arguments, results and errors.

    The store is opened by `async with` or by the first call. Cancelling a call stops the waiting and not
    the work, and a write is stored whole or not at all.
    """

    @_taking_arguments_of(Memory)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._open = partial(Memory, *args, **kwargs)
        self._opening = threading.Lock()
        self._memory: Memory | None = None

    @classmethod
    def wrap(cls, memory: Memory) -> Self:
        """Use a Memory that is already open. Closing either closes both."""
        wrapper = cls()
        wrapper._memory = memory
        return wrapper

    @property
    def sync(self) -> Memory:
        """The Memory underneath, whose calls block."""
        with self._opening:
            if self._memory is None:
                self._memory = self._open()
            return self._memory

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(lambda: self.sync)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"AsyncMemory({self._memory or 'not yet open'})"

    close = _threaded(Memory.close)
    add = _threaded(Memory.add)
    remember = _threaded(Memory.remember)
    add_document = _threaded(Memory.add_document)
    import_history = _threaded(Memory.import_history)
    reextract = _threaded(Memory.reextract)
    facts = _threaded(Memory.facts)
    history = _threaded(Memory.history)
    search = _threaded(Memory.search)
    context = _threaded(Memory.context)
    events = _threaded(Memory.events)
    profile = _threaded(Memory.profile)
    messages = _threaded(Memory.messages)
    entities = _threaded(Memory.entities)
    documents = _threaded(Memory.documents)
    cypher = _threaded(Memory.cypher)
    graph_file = _threaded(Memory.graph_file)
    export = _threaded(Memory.export)
    explain = _threaded(Memory.explain)
    correct = _threaded(Memory.correct)
    retract = _threaded(Memory.retract)
    restore = _threaded(Memory.restore)
    merge_entities = _threaded(Memory.merge_entities)
    split_entity = _threaded(Memory.split_entity)
    audit = _threaded(Memory.audit)
    forget = _threaded(Memory.forget)
    forget_user = _threaded(Memory.forget_user)
    remove_messages = _threaded(Memory.remove_messages)
    remove_document = _threaded(Memory.remove_document)
    end_task = _threaded(Memory.end_task)
    end_session = _threaded(Memory.end_session)
    prune = _threaded(Memory.prune)
    checkpoint = _threaded(Memory.checkpoint)
    checkpoints = _threaded(Memory.checkpoints)
    rollback = _threaded(Memory.rollback)
    branch = _branching(Memory.branch)
    branches = _threaded(Memory.branches)
    open_branch = _branching(Memory.open_branch)
    drop_branch = _threaded(Memory.drop_branch)
    users = _threaded(Memory.users)
    stats = _threaded(Memory.stats)
    check = _threaded(Memory.check)
    backup = _threaded(Memory.backup)
    reembed = _threaded(Memory.reembed)

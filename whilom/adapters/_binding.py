"""What every adapter is given: a memory, and whose it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from .._core.arguments import Id, validate
from ..async_memory import AsyncMemory
from ..kg.errors import InputError
from ..kg.results import StoredMessage
from ..memory import Memory

AnyMemory = Memory | AsyncMemory


@dataclass(frozen=True)
class Binding:
    """Holds either kind of memory. Adapters do each job in one blocking function, and thread that."""

    given: AnyMemory

    def __post_init__(self) -> None:
        if not isinstance(self.given, AnyMemory):
            raise InputError(f'{self.given!r} is not a whilom memory. Pass one: Memory("./memory").')

    @property
    def memory(self) -> Memory:
        return self.given.sync if isinstance(self.given, AsyncMemory) else self.given


def checked_id(value: str, name: str) -> str:
    """Refuse a bad id when the adapter is made, where the programmer sees it, and not in a model's call."""
    validate(Id, value, name)
    return value


def time_after(messages: Sequence[StoredMessage]) -> datetime | None:
    """When to date the next message: None for now, unless another writer's clock ran ahead of this one."""
    is_behind = messages and messages[-1].at >= datetime.now(UTC)
    return messages[-1].at + timedelta(microseconds=1) if is_behind else None

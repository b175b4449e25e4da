"""What every adapter is given: a memory, and whose it is."""

from dataclasses import dataclass

from .._core.arguments import Id, validate
from ..async_memory import AsyncMemory
from ..kg.errors import InputError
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

"""OpenAI-style messages as JSON or JSON Lines: alone, in lists, or in objects that hold such lists."""

from collections.abc import Iterator
from itertools import count

from ..kg.errors import InputError
from .fields import Fields
from .files import File
from .json_values import Value, read_each
from .records import Item, as_object, guarded, label

_MAX_WRAPPING = 4


def recognises(data: object, depth: int = 0) -> bool:
    fields = Fields(data) if isinstance(data, dict) else None
    inner = fields.messages() if fields else data
    if isinstance(inner, list):
        return depth < _MAX_WRAPPING and any(recognises(item, depth + 1) for item in inner[:20])
    if fields is None:
        return False
    return fields.is_exchange() or (fields.has("content") and fields.has("role", "speaker"))


def read(file: File) -> Iterator[Item]:
    unnamed = count(-1, -1)  # below zero, apart from the numbers of top-level arrays

    def unwrap(data: object, line: int, conversation: str | int, time: object, depth: int) -> Iterator[Item]:
        if isinstance(data, list):
            messages, conversation = data, next(unnamed)
        elif (found := (fields := Fields(as_object(data, "A message"))).messages()) is not None:
            messages, time = found, fields.time() or time
            conversation = fields.conversation() or label(fields.get("id")) or next(unnamed)
        else:
            yield from fields.read(line, conversation, time)
            return
        if depth == _MAX_WRAPPING:
            raise InputError(f"Messages are wrapped in over {_MAX_WRAPPING} lists. Write them as one list.")
        for number, item in enumerate(messages, 1):
            yield from guarded(line, unwrap, item, line, conversation, time, depth + 1, part=f"Item {number}")

    def read_value(value: Value) -> Iterator[Item]:
        return unwrap(value.data, value.line, value.array, None, 0)

    return read_each(file, read_value)

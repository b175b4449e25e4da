"""What a reader makes of a file: each thing in it is a record, left out for a reason, or a problem."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..kg.errors import InputError
from .content import ChatRole, embedded_output, flatten, role_of
from .decoding import cleaned

NO_TEXT = "without text"
NOTICE = "notices from the app"
OTHER_BRANCH = "on abandoned branches"
HEADING = "lines above the first message"


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A message as its file gives it."""

    line: int
    role: ChatRole
    text: str
    name: str | None = None
    aliases: tuple[str, ...] = ()
    """Other names that `me` may give for the speaker."""
    time: object = None
    """As written, since how to read 03/04 depends on the rest of the file."""
    conversation: str | int = 0
    """The file's id for the conversation or, if it has none, a number that sets it apart in the file."""
    id: str | None = None
    """The id that the user's own program gave it."""
    key: tuple[str, ...] = ()
    """With its time, what identifies it in every export, if the format has such a thing."""
    owner: str | None = None
    """The `user_id` that the file gives it."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Something that is sound, but is not a message."""

    reason: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Bad:
    """Something that should have been a message, but cannot be read."""

    line: int
    reason: str


Item = Record | LeftOut | Bad


def label(value: object) -> str | None:
    """A name or an id as text. A spreadsheet may have turned 12 into 12.0."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"A name or an id must be text or a number, not a {type(value).__name__}.")
    text = " ".join(cleaned(str(value)).split())
    return (text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text) or None


def as_object(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} should be a JSON object, not {str(value)[:40]!r}.")
    return value


def as_list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{what} should be a JSON list, not {str(value)[:40]!r}.")
    return value


def guarded(line: int, read: Callable[..., Iterable[Item]], *args: object, part: str = "") -> Iterator[Item]:
    """Run a reader of one record, so that a refusal costs that record alone."""
    try:
        yield from read(*args)
    except InputError as error:
        yield Bad(line, f"{part}: {error}" if part else str(error))


def spoken(message: Mapping[str, object], **fields: Any) -> Iterator[Item]:
    """The record of an API-shaped message, and one more for any tool output inside it."""
    record = Record(role=role_of(message), text=flatten(message), **fields)
    if output := embedded_output(message):
        yield replace(record, role="tool", text=output, name=None, id=None)
    yield record

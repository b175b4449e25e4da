"""What a benchmark is made of. The engine gets a `History` and `Query`s, and neither can hold a label."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, TypeVar, cast

import ijson
from pydantic import BaseModel, ValidationError

from ..kg.errors import InputError

Row = TypeVar("Row", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Session:
    at: datetime
    messages: tuple[dict[str, str], ...]
    """As `Memory.add` takes them, with ids from `turn_id`."""


History = tuple[Session, ...]


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    now: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A query with its labels."""

    id: str
    type: str
    query: Query
    answer: str
    turns: dict[str, str]
    """The text of each evidence turn, by id."""
    sessions: frozenset[str]
    is_answerable: bool = True


@dataclass(frozen=True, slots=True)
class Case:
    history: History
    questions: tuple[Question, ...]
    session_names: dict[str, str]
    """For each turn id, the file's name for its session."""


def turn_id(session: int, turn: int) -> str:
    """By position alone: LongMemEval's own ids give the evidence away."""
    return f"{session}.{turn}"


def rows_in(path: Path, model: type[Row], benchmark: str) -> Iterator[Row]:
    """The entries of a JSON list, one at a time, because the larger files do not fit in memory."""
    number = 0
    try:
        with _open(path) as file:
            for entry in ijson.items(file, "item", use_float=True):
                number += 1
                yield model.model_validate(entry)
    except ValidationError as error:
        flaw = error.errors()[0]
        field = ".".join(map(str, flaw["loc"])) or "its content"
        raise InputError(
            f"{str(path)!r} is not a {benchmark} file. In entry {number}, {field}: {flaw['msg']}. "
            "Check the file, and that it is for this command."
        ) from error
    except (ijson.JSONError, UnicodeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{str(path)!r} is not whole, valid JSON (it fails after {number} entries). "
            f"Download {benchmark}'s .json file again; it may be gzipped."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Name {benchmark}'s file.") from error
    if not number:
        raise InputError(f"{str(path)!r} holds no list of entries. Name {benchmark}'s official .json file.")


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    opened = cast(IO[bytes], gzip.open(path)) if is_packed else path.open("rb")  # noqa: SIM115
    if opened.read(3) != b"\xef\xbb\xbf":
        opened.seek(0)
    return opened

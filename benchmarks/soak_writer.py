"""One writer of the soak test. It says what it is about to do, does it, and says that it is done."""

import os
import random
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import Connection
from typing import Literal, NoReturn

from ..kg.errors import NotFoundError
from ..memory import Memory

USERS = ("first", "second")
"""Fewer than the writers, so that they contend for each journal."""

Action = Literal["add", "erase", "save", "search", "reopen"]
_WEIGHTS: dict[Action, int] = {"add": 12, "erase": 2, "save": 1, "search": 2, "reopen": 1}
_SENTENCES = ("I live in {}.", "I moved to {}.", "My sister lives in {}.", "I visited {} yesterday.")
_CITIES = ("Lisbon", "Oslo", "Nairobi", "Lima", "Osaka", "Perth")


@dataclass(frozen=True, slots=True)
class Note:
    """A message with a mark that no other has, by which its bytes can be looked for."""

    mark: str
    text: str
    at: datetime
    id: str = ""

    def message(self) -> dict[str, object]:
        # With no id given, it is the store that has to recognise a second attempt.
        return {"role": "user", "content": self.text, "at": self.at, "session_id": "soak"}


@dataclass(frozen=True, slots=True)
class Step:
    action: Action
    user: str
    notes: tuple[Note, ...] = ()
    is_done: bool = False


def write(
    open_memory: Callable[[], Memory], pipe: Connection, seed: str, retry: Step | None, own: list[Step]
) -> NoReturn:
    """Take steps until told to stop. Like any client, it first retries the one that a kill cut short.

    `own` holds the acknowledged additions that this writer alone may erase. A string sent is a failure.
    """
    try:
        chance, parent = random.Random(seed), os.getppid()
        memory = open_memory()
        while (retry or not pipe.poll()) and os.getppid() == parent:
            step, retry = retry or _choose(chance, own), None
            pipe.send(step)
            if step.action == "reopen":
                memory.close()
                memory = open_memory()
            done = replace(_take(memory, step), is_done=True)
            pipe.send(done)
            remember(own, done)
        memory.close()
    except Exception:
        pipe.send(traceback.format_exc())
    finally:
        os._exit(0)  # the parent's buffers and exit handlers are not this process's to run


def remember(own: list[Step], done: Step) -> None:
    """Keep `own` as one erasure for each message that is known to be stored."""
    if done.action == "add":
        own += [Step("erase", done.user, (note,)) for note in done.notes]
    elif done.action == "erase":
        own.remove(replace(done, is_done=False))


def _choose(chance: random.Random, own: list[Step]) -> Step:
    (action,) = chance.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    if action == "erase" and own:
        return chance.choice(own)
    user = chance.choice(USERS)
    if action in ("add", "erase"):
        return Step("add", user, tuple(_note(chance) for _ in range(chance.randint(1, 3))))
    return Step(action, user)


def _note(chance: random.Random) -> Note:
    mark = f"{chance.getrandbits(64):016x}"
    sentence = chance.choice(_SENTENCES).format(chance.choice(_CITIES))
    at = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=chance.uniform(0, 1500))
    return Note(mark, f"{sentence} Ticket {mark}.", at)


def _take(memory: Memory, step: Step) -> Step:
    match step.action:
        case "add":
            result = memory.add([note.message() for note in step.notes], user_id=step.user)
            if result.skipped and result.skipped != result.message_ids:
                raise AssertionError(f"Only {result.skipped} of {result.message_ids} had been stored.")
            notes = (replace(note, id=id) for note, id in zip(step.notes, result.message_ids, strict=True))
            return replace(step, notes=tuple(notes))
        case "erase":
            with suppress(NotFoundError):  # the attempt that was killed had got far enough
                memory.forget(user_id=step.user, message_id=step.notes[0].id)
        case "save":
            memory.graph_file(user_id=step.user)
        case "search":
            memory.search("Where do I live?", user_id=step.user)
    return step

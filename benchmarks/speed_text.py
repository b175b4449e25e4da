"""The text that the speed benchmark adds and asks: a benchmark's chats, or made-up ones."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path

from ..kg.errors import InputError
from ..kg.model import digest
from . import locomo, longmemeval

Message = dict[str, str]
Conversation = list[Message]

NOW = datetime(2025, 6, 1, tzinfo=UTC)
"""Every history ends here, and the timed messages follow."""
_PACE = timedelta(hours=2)
"""From one conversation to the next."""
_HELD_OUT = 8
"""One conversation in so many is kept for the timed calls, and is in no history."""


@dataclass(frozen=True)
class Text:
    name: str
    conversations: list[Conversation]
    held_out: list[Conversation]
    queries: list[str]

    def history(self, size: int) -> list[Message]:
        """Text that is too short is repeated, as later conversations."""
        messages = list(islice(_numbered(cycle(self.conversations), "old"), size))
        return list(_dated(messages, NOW - (messages[-1][0] + 1) * _PACE))

    def sequel(self) -> Iterator[Message]:
        return _dated(_numbered(cycle(self.held_out), "new"), NOW)

    def fingerprint(self, size: int) -> str:
        return digest([message["content"] for message in self.history(size)], size=4)


def read_text(file: Path | None, size: int) -> Text:
    """Enough for a history of `size` messages, if the file has that many."""
    queries: list[str] = []
    source = _conversations_in(file, queries) if file else _made_up()
    conversations: list[Conversation] = []
    held_out: list[Conversation] = []
    messages = 0
    for number, conversation in enumerate(source):
        if number % _HELD_OUT == 1:
            held_out.append(conversation)
        else:
            conversations.append(conversation)
            messages += len(conversation)
        if messages >= max(size, 10_000):  # so that a small run times the same text as a large one
            break
    if file is None:
        chance = random.Random(1)
        queries = [_draw("query", chance) for _ in range(1000)]
    if not queries or not any(message["role"] == "user" for held in held_out for message in held):
        raise InputError(
            f"{str(file)!r} needs a question and two conversations. Name a benchmark's own file."
        )
    random.Random(0).shuffle(queries)
    return Text(file.name if file else "made-up chat", conversations, held_out, queries)


def _conversations_in(file: Path, queries: list[str]) -> Iterator[Conversation]:
    for read in (locomo.read, longmemeval.read):
        try:
            next(read(file))
        except InputError as error:
            refusal = error
            continue
        for case in read(file):
            queries += [question.query.text for question in case.questions]
            yield from (list(session.messages) for session in case.history if session.messages)
        return
    raise InputError(f"The text must be a LoCoMo or LongMemEval file. {refusal}")


def _made_up() -> Iterator[Conversation]:
    chance = random.Random(0)
    for _ in count():
        conversation = []
        for _ in range(chance.randint(3, 12)):
            kinds = chance.choices(("statement", "remark"), k=chance.randint(1, 3))
            said = " ".join(_draw(kind, chance) for kind in kinds)
            reply = " ".join(_draw("reply", chance) for _ in range(chance.choice((1, 2, 6, 9))))
            conversation += [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]
        yield conversation


def _draw(kind: str, chance: random.Random) -> str:
    if kind == "number":
        return str(chance.randint(20, 900))
    if kind == "word":
        return "".join(chance.choices(_phrases()["syllable"], k=3)).title()
    return re.sub(r"\{(\w+)\}", lambda slot: _draw(slot[1], chance), chance.choice(_phrases()[kind]))


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("speed_chat.toml").read_text("utf-8"))


def _numbered(conversations: Iterable[Conversation], prefix: str) -> Iterator[tuple[int, Message]]:
    for number, conversation in enumerate(conversations):
        for place, message in enumerate(conversation):
            yield number, message | {"id": f"{prefix}-{number}.{place}", "session_id": f"{prefix}-{number}"}


def _dated(messages: Iterable[tuple[int, Message]], start: datetime) -> Iterator[Message]:
    return (message | {"at": (start + number * _PACE).isoformat()} for number, message in messages)

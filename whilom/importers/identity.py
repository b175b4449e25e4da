"""Ids that are the same in every export of a chat, so that importing again adds only what is new.

An id depends on what a file says, and never on the file's name, its encoding or the options given.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, groupby

from ..kg.model import digest
from .decoding import cleaned
from .records import Record

_LOOKS_UNIQUE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9]{20}", re.IGNORECASE)
_OPENING = 3
"""How many turns name a conversation that has neither id nor times. "Hi" and "Hello!" would not do."""

Dated = tuple[Record, datetime | None]


@dataclass(frozen=True, slots=True)
class Identified:
    record: Record
    time: datetime | None
    id: str
    session_id: str


def identify(records: Iterable[Dated]) -> Iterator[Identified]:
    """Give ids to the records of one file."""
    seen: Counter[str] = Counter()
    previous: dict[str | int, tuple[Dated, str]] = {}
    for conversation, run in groupby(records, key=lambda dated: dated[0].conversation):
        opening = _opening(run)
        session_id = conversation if isinstance(conversation, str) else f"chat-{digest(*map(_said, opening))}"
        for dated in chain(opening, run):
            record, time = dated
            if record.id and _LOOKS_UNIQUE.search(record.id) and not seen[record.id]:
                seen[record.id] = 1
                identity = record.id
            else:
                key = digest(*_key(dated, previous.get(conversation)), size=12)
                seen[key] += 1
                identity = key if seen[key] == 1 else f"{key}-{seen[key]}"
            previous[conversation] = dated, identity
            yield Identified(record, time, identity, session_id)
        if not isinstance(conversation, str) and conversation < 0:
            del previous[conversation]


def _opening(run: Iterator[Dated]) -> list[Dated]:
    opening = []
    for record, time in run:
        opening.append((record, time))
        turns = sum(earlier.role != "system" for earlier, _ in opening)
        if (time and turns) or turns == _OPENING or len(opening) > 10 * _OPENING:
            break
    return opening


def _key(dated: Dated, previous: tuple[Dated, str] | None) -> tuple[object, ...]:
    record, time = dated
    if record.key:
        return time and _clock(time).isoformat(), *(cleaned(part).strip() for part in record.key)
    named = record.conversation if isinstance(record.conversation, str) else None
    if time is None:
        # Each id builds on the one before, so it stands for the whole conversation up to here.
        return named, _said(dated), previous and previous[1]
    if named is None and previous and _follows(time, previous[0][1]):
        # The message before tells apart the same greeting sent to two chats in one minute.
        return _said(dated), _said(previous[0])
    return named, _said(dated)


def _follows(time: datetime, before: datetime | None) -> bool:
    """False in a file that has the newest first, where a later export puts other messages above."""
    return before is None or _clock(before) <= _clock(time)


def _said(dated: Dated) -> tuple[object, ...]:
    record, time = dated
    return time and _clock(time).isoformat(), record.role, record.name, record.text


def _clock(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time

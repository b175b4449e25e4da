"""Scan a text for time phrases."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime

from pydantic import BaseModel, ConfigDict

from ...kg.errors import InputError
from ...kg.model import Precision
from . import lexicon
from .phrases import Phrase, Relation, is_schedule, phrase
from .reader import Direction, Reader

_WORD = re.compile(r"[a-z]+")
_NUMBER_IN_A_DATE = re.compile(
    r"""(?=[0-9])(?:
        (?:1[0-9]|2[01])[0-9]{2}                      # a year
        |[0-9]{1,2}(?:/[0-9]|st|nd|rd|th|['’]?s)      # 3/14, 14th, 90s
        |[0-9]{1,2}(?:[ ]?[-./\\][ ]?[0-9]{1,2}){2}   # 3-14-21
        |[0-9]{2},?[ ][0-9]{2},?[ ][0-9]{4}           # 03 14 2021
        |(?<=[q'’‘])[0-9]                             # Q3, '21
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_MISSES = 30
"""After so many failures close together, the rest of that stretch is taken for data and skipped."""
_LEAD_IN = 8
"""The most words that a phrase has before its first trigger."""
_GLUED_BEFORE = re.compile(r"(?:[\w$€£¥#@=\\]|[\w/][/.:]|\w-)\Z")
_GLUED_AFTER = re.compile(r"[\w%@=]|[/.\\]\w|[-:][0-9]")


class TimeSpan(BaseModel):
    """A time phrase, and the half-open interval `[start, end)` that it names."""

    model_config = ConfigDict(frozen=True)

    start: datetime
    end: datetime
    precision: Precision
    relation: Relation
    """How the sentence uses the interval. For "since 2019" the interval is the year 2019 itself."""
    text: str
    start_char: int
    end_char: int


def find_times(text: str, at: datetime, *, direction: Direction | None = None) -> list[TimeSpan]:
    """The time phrases of an English text that was said at `at`, in order, in the zone of `at`.

    `direction` settles phrases such as "on Friday"; without it the tense of the sentence does.
    A naive `at` is in UTC.
    """
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}.")
    if not isinstance(at, datetime):
        raise InputError(f"at must be a datetime, such as datetime.now().astimezone(), not {at!r}.")
    if direction not in (None, "past", "future"):
        raise InputError(f'direction must be "past", "future" or None, not {direction!r}.')
    lowered = text.lower()
    if lexicon.TRIGGERS.isdisjoint(_WORD.findall(lowered)) and not _NUMBER_IN_A_DATE.search(lowered):
        return []
    reader = Reader(text, at if at.utcoffset() is not None else at.replace(tzinfo=UTC), direction)
    spans = []
    misses = previous = 0
    for start in _possible_starts(reader):
        misses, previous = misses if start - previous <= 2 else 0, start
        if start >= reader.position and misses < _MOST_MISSES:
            span = _read(reader, start)
            spans += [span] if span else []
            misses = 0 if span else misses + 1
    return spans


def _read(reader: Reader, start: int) -> TimeSpan | None:
    reader.begin(start)
    try:
        found = phrase(reader)
    except (OverflowError, ValueError):
        # The phrase counts beyond the calendar's years 1 to 9999.
        reader.position = start
        return None
    if found and _is_in_range(found) and _stands_alone(reader) and not is_schedule(reader, found):
        return _span(reader, found)
    return None


def _possible_starts(reader: Reader) -> list[int]:
    """The words that can open a phrase and have a trigger soon after them."""
    starts = []
    reach = 0
    for index in reversed(range(len(reader.words))):
        word = reader.words[index]
        is_number = word.isdigit()
        is_trigger = word in lexicon.TRIGGERS
        if is_number:
            is_trigger = _NUMBER_IN_A_DATE.match(reader.text, reader.starts[index]) is not None
        reach = _LEAD_IN if is_trigger else reach - 1
        if is_trigger or (reach >= 0 and (is_number or word in lexicon.OPENERS)):
            starts.append(index)
    return starts[::-1]


def _is_in_range(found: Phrase) -> bool:
    """A time in the first or last year could not be converted to another zone."""
    return found[0].start.year > MINYEAR and found[0].end.year < MAXYEAR


def _stands_alone(reader: Reader) -> bool:
    """Whether the phrase just read is no part of an id, a path, an address or an amount."""
    before = [word for word in reader.preceding(2) if word not in (":", ".", "#")]
    only_numbers = not any(word.isalpha() for word in reader.words[reader.origin : reader.position])
    if only_numbers and before and before[-1] in lexicon.LABELS:
        return False
    start, end = reader.starts[reader.origin], reader.ends[reader.position - 1]
    return not (
        _GLUED_BEFORE.search(reader.text, max(start - 2, 0), start) or _GLUED_AFTER.match(reader.text, end)
    )


def _span(reader: Reader, found: Phrase) -> TimeSpan:
    period, relation = found
    start, end = reader.starts[reader.origin], reader.ends[reader.position - 1]
    return TimeSpan(
        start=period.start.replace(tzinfo=reader.zone),
        end=period.end.replace(tzinfo=reader.zone),
        precision=period.precision,
        relation=relation,
        text=reader.text[start:end],
        start_char=start,
        end_char=end,
    )

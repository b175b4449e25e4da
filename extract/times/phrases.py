"""A whole phrase: a period, range or duration, with the preposition that says how it applies."""

from typing import Literal, cast

from . import lexicon
from .compounds import period
from .dates import day_of_month, named_date, stated_year
from .numbers import day_number, duration, year_number
from .periods import Period, date_if_real, months_from
from .reader import Reader
from .relative import stretch, window

Relation = Literal["on", "since", "until", "before", "after", "for"]
Phrase = tuple[Period, Relation]

_FINEST_FIRST = ("time", "day", "week", "month", "season", "year")
_JOINERS = ("to", "until", "till", "til", "through", "thru", "-", "–", "—")


def _preposition(reader: Reader) -> Relation | None:
    for length in (3, 2, 1):
        words = tuple(reader.words[reader.position : reader.position + length])
        if words in lexicon.RELATIONS:
            reader.position += len(words)
            return cast(Relation, lexicon.RELATIONS[words])
    return None


def prepositional(reader: Reader) -> Phrase | None:
    """since last March"""
    word = reader.peek()
    relation = _preposition(reader)
    if relation is None:
        return None
    if reader.peek(1).isdigit():
        reader.take("around")
    direction = reader.hint
    if word in ("since", "ever", "back"):
        direction = "past"
    elif relation == "until" or word in ("starting", "beginning"):
        direction = reader.direction or "future"
    found = reader.seen_from(reader.now, direction, period)
    # In "in last night's curry" the preposition belongs to the curry.
    if found is None or (reader.peek(-1) != reader.written(-1).lower() and not reader.ends_clause()):
        return None
    if word == "from":
        # "from 2000 to 2500" is no year, and "the photos from last week" are of that week.
        if reader.peek() in _JOINERS and reader.peek(1).isdigit():
            return None
        if not (reader.take("onwards", "onward") or (not reader.peek(1).isalnum() and reader.take("on"))):
            relation = "since" if found.start > reader.now and not reader.is_rescheduled() else "on"
    return found, relation


def bare(reader: Reader) -> Phrase | None:
    """yesterday"""
    before, word = reader.peek(-1), reader.peek()
    # "my last year at school" and "her Sunday routine", but not "I saw her last year"
    her_owns = before == "her" and reader.peek(-2) in ("", "in", "during", "was", "is")
    if (before in lexicon.POSSESSIVES or her_owns) and (
        word in lexicon.MODIFIERS or word in lexicon.WEEKDAYS
    ):
        return None
    found = period(reader)
    # "on a Tuesday", "from 2000 to 2500"
    if (
        found is None
        or (found.floating and before == "a")
        or (before == "from" and reader.peek(-1).isdigit())
    ):
        return None
    return found, "on"


def lasting(reader: Reader) -> Phrase | None:
    """for three years, for the next two weeks"""
    if not reader.take("for"):
        return None
    if found := reader.attempt(window):
        return found, "for"
    length = duration(reader)
    if length is None or reader.peek() in ("ago", "trip", "out", "off", "pass"):
        return None
    direction = "past" if reader.take("now") else reader.direction
    # With no tense, "I sleep for eight hours" is a habit.
    if length.precision == "time" and not direction:
        return None
    found = stretch(reader, length, 1 if direction == "future" else -1)
    return (found, "for") if found else None


def so_far(reader: Reader) -> Phrase | None:
    """I've been here three years now; it's been three years"""
    is_led = reader.peek(-1) == "been"
    length = duration(reader) if "been" in reader.preceding(5) else None
    if length is None or not (
        reader.take("now") or (is_led and (reader.ends_clause() or reader.peek() == "since"))
    ):
        return None
    found = stretch(reader, length, -1)
    return (found, "for") if found else None


def _any_year(reader: Reader) -> Period | None:
    year = year_number(reader)
    return months_from(year, 1, 12, "year") if year and 1900 <= year <= 2100 else None


def _bound(reader: Reader) -> Period | None:
    """One end of a range, where a month or a year needs no preposition of its own."""
    if found := reader.longest((period, _any_year)):
        return found
    month = reader.look_up(lexicon.MONTHS)
    years = range(reader.now.year - 1, reader.now.year + 2)
    return reader.choose(months_from(year, month, 1, "month") for year in years) if month else None


def _joined(first: Period | None, last: Period | None) -> Phrase | None:
    if first is None or last is None or last.end <= first.end:
        return None
    precision = min(first.precision, last.precision, key=_FINEST_FIRST.index)
    end = last.start if last.precision == "time" else last.end
    return Period(first.start, end, precision, first.floating and last.floating), "on"


def between(reader: Reader) -> Phrase | None:
    """from 2019 to 2021, between March and May, 2019-2021"""
    opener = reader.take("from", "between")
    start = reader.position
    first = reader.attempt(_bound)
    if first is None or not _joins(reader, opener):
        return None
    if reader.is_rescheduled():
        return None
    if opener and reader.take("now", "present"):
        return first, "since"
    middle = reader.position
    last = reader.attempt(_bound)
    if last is None:
        return None
    end = reader.position
    if last.floating:
        reader.position = middle
        last = reader.seen_from(first.start, "future", _bound)
    elif first.floating:
        reader.position = start
        first = reader.seen_from(last.start, "past", _bound)
    reader.position = end
    return _joined(first, last)


def month_then_days(reader: Reader) -> Phrase | None:
    """March 3-5, between March 3 and 5, 2021"""
    opener = reader.take("from", "between", "on")
    first = period(reader) if reader.peek() in lexicon.MONTHS and not reader.is_rescheduled() else None
    if first is None or not first.is_day or not _joins(reader, opener):
        return None
    reader.take("the")
    day = day_number(reader)
    if day is None or reader.peek() in lexicon.MONTHS:
        return None
    year, month = reader.attempt(stated_year) or first.start.year, first.start.month
    return _joined(date_if_real(year, month, first.start.day), date_if_real(year, month, day))


def days_then_month(reader: Reader) -> Phrase | None:
    """3-5 March, from the 3rd to the 5th of March"""
    opener = reader.take("from", "between", "on")
    reader.take("the")
    day = day_number(reader)
    if day is None or not _joins(reader, opener) or reader.is_rescheduled():
        return None
    last = reader.longest((named_date, day_of_month))
    return _joined(date_if_real(last.start.year, last.start.month, day), last) if last else None


def _joins(reader: Reader, opener: str) -> bool:
    return bool(reader.take("and") if opener == "between" else reader.take(*_JOINERS))


def phrase(reader: Reader) -> Phrase | None:
    return reader.longest((lasting, so_far, prepositional, bare, between, month_then_days, days_then_month))


def is_schedule(reader: Reader, found: Phrase) -> bool:
    """Whether the phrase just read recurs: "every Monday", "for an hour a day", "I work Monday to Friday"."""
    when, relation = found
    if (
        relation == "for"
        and reader.peek() in ("a", "per", "each", "every")
        and reader.peek(1) in lexicon.UNITS
    ):
        return True
    if not ((relation == "on" and when.floating) or (relation == "for" and when.precision == "time")):
        return False
    if reader.peek(1 if reader.peek() == "of" else 0) in lexicon.RECURRING:
        return True
    words = reader.words[reader.origin : reader.position]
    if sum(word in lexicon.WEEKDAYS for word in words) > 1 and not reader.direction:
        return True
    if reader.preceding(2) in (["a", "day"], ["a", "week"]) and relation == "for":
        return True
    for word in reversed(reader.preceding(6)):
        if word in lexicon.RECURRING:
            return True
        # In "the weekly review is on Friday" the review recurs, and the Friday does not.
        if word in (".", "!", "?", ";", "but", "is", "was"):
            break
    return False

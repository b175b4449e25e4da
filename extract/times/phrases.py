"""A whole phrase: a period, range or duration, with the preposition that says how it applies."""

from typing import Literal, cast

from . import lexicon
from .compounds import period
from .numbers import day_number, duration, year_number
from .periods import Period, date_if_real, months_from
from .reader import Direction, Reader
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


def single(reader: Reader) -> Phrase | None:
    """since last March"""
    relation = _preposition(reader) or "on"
    if reader.peek(-1) in ("since", "until", "till", "from", "by", "in") and reader.peek(1).isdigit():
        reader.take("around")
    implied: dict[str, Direction] = {"since": "past", "back": "past", "ever": "past", "until": "future"}
    direction = implied.get(reader.words[reader.origin])
    if direction == "future":
        direction = reader.direction or direction
    found = reader.seen_from(reader.now, direction or reader.hint, period)
    if found is None:
        return None
    if reader.words[reader.origin] == "from":
        # "from 2000 to 2500" is no year, and "the photos from last week" are of that week.
        if reader.peek() in _JOINERS and reader.peek(1).isdigit():
            return None
        if not (reader.take("onwards", "onward") or (not reader.peek(1).isalnum() and reader.take("on"))):
            relation = "since" if found.start > reader.now else "on"
    return found, relation


def bare(reader: Reader) -> Phrase | None:
    """yesterday"""
    if reader.peek(-1) in lexicon.POSSESSIVES and reader.peek() in lexicon.MODIFIERS:
        return None
    found = reader.attempt(period)
    if found is None or (found.floating and reader.words[reader.origin - 1 : reader.origin] == ["a"]):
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
    so_far = reader.take("now")
    return stretch(reader, length, 1 if not so_far and reader.direction == "future" else -1), "for"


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


def _joined(first: Period, last: Period) -> Phrase | None:
    if last.end <= first.end:
        return None
    precision = min(first.precision, last.precision, key=_FINEST_FIRST.index)
    end = last.start if last.precision == "time" else last.end
    return Period(first.start, end, precision, first.floating and last.floating), "on"


def between(reader: Reader) -> Phrase | None:
    """from 2019 to 2021, between March and May, 2019-2021"""
    opener = reader.take("from", "between")
    start = reader.position
    first = reader.attempt(_bound)
    if first is None or not (reader.take("and") if opener == "between" else reader.take(*_JOINERS)):
        return None
    if opener == "from" and _is_change(reader):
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
    return _joined(first, last) if first and last else None


def _is_change(reader: Reader) -> bool:
    """Whether "from Monday to Friday" gives an old time and a new one, as it does after "moved"."""
    return not lexicon.CHANGES.isdisjoint(reader.words[max(reader.origin - 5, 0) : reader.origin])


def days_of_month(reader: Reader) -> Phrase | None:
    """March 3-5, from the 3rd to the 5th of March"""
    opener = reader.take("from", "between", "on")
    joiners = ("and",) if opener == "between" else _JOINERS
    if opener == "from" and _is_change(reader):
        return None
    if reader.peek() in lexicon.MONTHS:
        first = reader.attempt(period)
        if first is None or first.precision != "day" or not reader.take(*joiners):
            return None
        reader.take("the")
        day = day_number(reader)
        if day is None or reader.peek() in lexicon.MONTHS:
            return None
        if year := reader.attempt(lambda r: year_number(r) if r.take(",") or r.peek().isdigit() else None):
            first = date_if_real(year, first.start.month, first.start.day)
        last = first and date_if_real(first.start.year, first.start.month, day)
    else:
        reader.take("the")
        day = day_number(reader)
        last = reader.attempt(period) if day and reader.take(*joiners) else None
        if (
            day is None
            or last is None
            or last.precision != "day"
            or (not opener and reader.peek(-1) in lexicon.DAYS_FROM_TODAY)
        ):
            return None
        first = date_if_real(last.start.year, last.start.month, day)
    return _joined(first, last) if first and last else None


def phrase(reader: Reader) -> Phrase | None:
    return reader.longest((lasting, single, bare, between, days_of_month))


def is_schedule(reader: Reader, found: Phrase) -> bool:
    """Whether the phrase just read recurs: "every Monday", "for an hour a day", "I work Monday to Friday"."""
    when, relation = found
    if relation not in ("on", "for") or not (when.floating or when.precision == "time" and relation == "for"):
        return False
    if reader.peek() in ("a", "per") and reader.peek(1) in lexicon.UNITS:
        return True
    after = [reader.peek(), reader.peek(1) if reader.peek() == "of" else ""]
    if not lexicon.RECURRING.isdisjoint(after):
        return True
    words = reader.words[reader.origin : reader.position]
    if sum(word in lexicon.WEEKDAYS for word in words) > 1 and not reader.direction:
        return True
    for word in reversed(reader.words[max(reader.origin - 6, 0) : reader.origin]):
        if word in lexicon.RECURRING:
            # In "the weekly review is on Friday" the review recurs, and the Friday does not.
            return True
        if word in (".", "!", "?", ";", "but", "is", "was"):
            break
    return False

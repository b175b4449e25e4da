"""Phrases that count from the moment of speaking."""

from dataclasses import replace

from . import lexicon
from .dates import STEPS, ends_clause, modifier
from .numbers import count, duration
from .periods import DAY, Duration, Period, calendar_unit, day_of, midnight, minute_of
from .reader import Reader

_CALENDAR_UNITS = {word: unit for word, unit in lexicon.UNITS.items() if word in (unit, "wk", "yr")}
_CALENDAR_UNITS = {w: u for w, u in _CALENDAR_UNITS.items() if u not in ("minute", "hour")} | {
    "weekend": "weekend"
}
_PLURAL_WEEKDAYS = {f"{name}s": n for name, n in lexicon.WEEKDAYS.items() if name in lexicon.FULL_NAMES}


def named_day(reader: Reader) -> Period | None:
    """yesterday, last night, this morning, the other day"""
    if (days := reader.look_up(lexicon.DAYS_FROM_TODAY)) is not None:
        return day_of(reader.now + days * DAY)
    if reader.take_all("last", "night") or reader.take_all("last", "evening"):
        return day_of(reader.now - DAY)
    if reader.take_all("the", "other") and reader.take("day", "night"):
        return day_of(reader.now - 3 * DAY, "week") if reader.direction != "future" else None
    return day_of(reader.now) if reader.take("this") and reader.take_any(lexicon.DAY_PARTS) else None


def calendar_step(reader: Reader) -> Period | None:
    """last week, this weekend, the following month"""
    article = reader.take("the")
    word = reader.peek()
    which = modifier(reader)
    unit = reader.look_up(_CALENDAR_UNITS)
    if which is None or unit is None or (article and reader.peek() == "of"):
        return None
    if unit == "day" and word in ("last", "next") and not article:
        return None
    # In a story, "the next day" counts from some other day.
    if (word == "same" or (article and which == "next")) and reader.direction == "past":
        return None
    steps = STEPS[which]
    if unit == "weekend":
        midweek = reader.now.weekday() < 5
        if which == "this" and midweek and reader.direction == "past":
            steps = -1
        elif which == "coming" and midweek:
            steps = 0
    return calendar_unit(unit, reader.now, steps)


def nearest_weekend(reader: Reader) -> Period | None:
    """over the weekend"""
    before = reader.peek(-1)
    if before not in lexicon.LEADS or not reader.take_all("the", "weekend"):
        return None
    if before in ("on", "at", "during") and not reader.direction:
        return None
    return reader.choose(calendar_unit("weekend", reader.now, step) for step in (-1, 0, 1))


def two_steps(reader: Reader) -> Period | None:
    """the week after next, the year before last, the day after"""
    article = reader.take("the")
    unit = "day" if reader.take("night") else reader.look_up(_CALENDAR_UNITS)
    if unit is None:
        return None
    if reader.take_all("after", "next") or reader.take_all("before", "last"):
        return calendar_unit(unit, reader.now, 2 if reader.peek(-1) == "next" else -2)
    side = reader.take("after", "before")
    if article and side and unit == "day" and not reader.peek().isalnum() and reader.direction != "past":
        return day_of(reader.now + (DAY if side == "after" else -DAY))
    return None


def weekday_name(reader: Reader, *, certain: bool = False) -> int | None:
    """Friday, Fri."""
    word, typed = reader.peek(), reader.written()
    led = reader.peek(-1) in lexicon.LEADS or reader.peek(-1) in lexicon.MODIFIERS
    number = reader.look_up(lexicon.WEEKDAYS)
    if number is None or word in lexicon.FULL_NAMES:
        return number
    if word in lexicon.VERBS and not certain:
        alone = ends_clause(reader) or reader.peek() in lexicon.DAY_PARTS
        if (
            not (led and alone)
            or typed.isupper()
            or (typed.islower() and reader.peek(-2) in ("and", "to", "was", "is", "of"))
        ):
            return None
    if certain:
        reader.take(".")
    return number


def weekday(reader: Reader) -> Period | None:
    """on Friday, last Friday, this coming Friday"""
    reader.take("the") if reader.peek(1) in lexicon.MODIFIERS else None
    which = modifier(reader)
    number = weekday_name(reader)
    if number is None:
        return None
    today = midnight(reader.now)
    this_week = today + (number - today.weekday()) * DAY
    previous = today - ((today.weekday() - number - 1) % 7 + 1) * DAY
    coming = today + ((number - today.weekday() - 1) % 7 + 1) * DAY
    if which == "next":
        return day_of(this_week + 7 * DAY)
    if which == "last":
        # On a Thursday, the Wednesday just gone is called "yesterday".
        return day_of(previous - 7 * DAY if this_week == today - DAY else previous)
    if which in ("past", "coming"):
        return day_of(previous if which == "past" else coming)
    direction = reader.direction
    if this_week == today and (which or not direction):
        day = today
    else:
        day = previous if direction == "past" else coming
    return replace(day_of(day), floating=which is None)


def shifted(origin: Period, length: Duration, sign: int) -> Period:
    """The day, or minute, that lies a duration away. It is only as precise as the duration's unit."""
    if length.precision == "time":
        return minute_of(length.shift(origin.start, sign))
    return day_of(length.shift(origin.start, sign), length.precision)


def _sign(reader: Reader) -> int | None:
    if reader.take("ago", "back"):
        return -1
    if reader.take_all("from", "now") or reader.take("hence"):
        return 1
    # In a story, "two days later" counts from some other day.
    if reader.peek(1) != "than" and (word := reader.take("later", "earlier")):
        return None if reader.direction == "past" else 1 if word == "later" else -1
    return None


def ago(reader: Reader) -> Period | None:
    """three weeks ago, a year from now"""
    length = duration(reader)
    sign = length and _sign(reader)
    return shifted(minute_of(reader.now), length, sign) if length and sign else None


def from_now(reader: Reader) -> Period | None:
    """in two weeks, in a month's time"""
    if reader.peek(-1) != "in" or not (length := duration(reader)):
        return None
    if reader.peek(1) == "time":
        reader.take("'", "’")
    if not reader.take("time"):
        # "I read it in two days" and "I can run it in 25 minutes" say how long it takes.
        direction = reader.direction
        if direction == "past" or (length.precision == "time" and not direction):
            return None
        if reader.peek(-2) == "a" and not direction and reader.peek(-4) in ("times", "once", "twice", "do"):
            return None
    return shifted(minute_of(reader.now), length, 1)


def counted_days(reader: Reader) -> Period | None:
    """two Fridays ago, three weekends from now, five working days from now, two summers ago"""
    within = reader.peek(-1) == "in"
    number = count(reader)
    if number is None or not 1 <= number <= 400:
        return None
    length, weekdays = 1, {0, 1, 2, 3, 4}
    if (
        one := reader.look_up(_PLURAL_WEEKDAYS)
        if reader.peek() in _PLURAL_WEEKDAYS
        else reader.look_up(lexicon.WEEKDAYS)
    ) is not None:
        weekdays = {one}
    elif reader.take("weekends", "weekend"):
        length, weekdays = 2, {5}
    elif not (reader.take("business", "working", "work") and reader.take("days", "day")):
        return None
    sign = _sign(reader) or (1 if within and len(weekdays) > 1 else None)
    if sign is None:
        return None
    day = midnight(reader.now) - (length == 2 and reader.now.weekday() == 6) * DAY
    for _ in range(int(number)):
        day += sign * DAY
        while day.weekday() not in weekdays:
            day += sign * DAY
    return Period(day, day + length * DAY, "day")


def window(reader: Reader) -> Period | None:
    """the past three months, the next few days, within a week"""
    if reader.take("within") and (length := reader.attempt(duration)):
        if reader.peek() == "of" or reader.direction == "past":
            return None
        return stretch(reader, length, 1)
    article = reader.take("the", "these")
    word = reader.peek()
    which = modifier(reader)
    if which in (None, "this"):
        return None
    length = reader.attempt(duration)
    # "Last week" is a week of the calendar, and "the last week" is seven days.
    if length is None and (which == "past" or (article and word in ("last", "next"))):
        unit = reader.look_up(lexicon.UNITS)
        length = Duration.of(1, unit) if unit and (unit != "day" or which == "past") else None
    if (
        length is None
        or reader.peek() == "of"
        or (word == "last" and not article and reader.peek(-4) not in lexicon.LEADS | {""})
    ):
        return None
    sign = STEPS[which or "this"]
    return None if sign > 0 and reader.direction == "past" else stretch(reader, length, sign)


def stretch(reader: Reader, length: Duration, sign: int) -> Period:
    """From now for a duration, forwards or back, in whole days unless it is shorter."""
    start, end = sorted((reader.now, length.shift(reader.now, sign)))
    if length.precision == "time":
        return Period(start, end, "time")
    return Period(midnight(start), midnight(end) + DAY, length.precision)


RULES = (named_day, window, calendar_step, nearest_weekend, two_steps, weekday, ago, from_now, counted_days)

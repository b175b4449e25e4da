"""Phrases that are built on another phrase, and `period`, which reads any phrase."""

import re
from dataclasses import replace
from datetime import timedelta

from . import dates, lexicon, relative
from .numbers import day_number, duration, ordinal
from .periods import (
    DAY,
    Duration,
    Period,
    calendar_unit,
    date_if_real,
    day_of,
    minute_of,
    nth_weekday,
    third_of,
)
from .reader import Reader

_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_CLOCK = re.compile(
    r"T?([01]?[0-9]|2[0-3])(?::([0-5][0-9])(?::([0-5][0-9])(?:\.[0-9]{1,9})?)?)?"
    r"(?: ?([ap])(?:\.m\.|m\b)|(Z\b|(?<=:[0-9]{2})[+-][01][0-9]:[0-5][0-9])|(?![0-9]))",
    re.IGNORECASE,
)


def _whole(reader: Reader) -> Period | None:
    """What follows "of" in "the end of the month" or "the first week of May"."""
    if found := reader.attempt(period):
        return found
    reader.take("the")
    unit = reader.take("week", "month", "quarter", "year")
    return replace(calendar_unit(unit, reader.now), floating=True) if unit else None


def part(reader: Reader) -> Period | None:
    """early May, mid-2021, the end of next month, earlier this year"""
    reader.take("the")
    if side := reader.take("earlier", "later"):
        whole = reader.attempt(period) if reader.peek() in ("this", "today") else None
        today = day_of(reader.now)
        if whole is None or not whole.start <= reader.now < whole.end:
            return whole
        if side == "earlier":
            return Period(whole.start, today.end, whole.precision)
        return Period(today.start, whole.end, whole.precision)
    word = reader.take_any(_THIRDS)
    if not word:
        return None
    if word in ("early", "mid", "late"):
        reader.take("-", "in")
        whole = reader.attempt(period)
    else:
        whole = _whole(reader) if reader.take("of") else None
    return third_of(whole, _THIRDS[word]) if whole else None


def nth_of(reader: Reader) -> Period | None:
    """the first Monday of June, the last week of the year, the second half of 2021"""
    reader.take("the")
    nth = -1 if reader.take("last", "final") else ordinal(reader)
    weekday = reader.look_up(lexicon.WEEKDAYS)
    unit = reader.take("day", "week", "weekend", "half") if weekday is None else ""
    if not nth or (weekday is None and not unit):
        return None
    whole = _whole(reader) if reader.take("of", "in") else reader.attempt(relative.calendar_step)
    if whole is None or whole.end - whole.start < 7 * DAY:
        return None
    if unit == "half":
        days = (whole.end - whole.start).days
        middle = (
            Duration.of(6, "month").shift(whole.start, 1)
            if days in (365, 366)
            else whole.start + days // 2 * DAY
        )
        start, end = (whole.start, middle) if nth == 1 else (middle, whole.end)
        return Period(start, end, "season" if days > 300 else "week", whole.floating)
    length = {"week": 7, "weekend": 2}.get(unit, 1) * DAY
    if unit in ("day", "week"):
        start = whole.end - length if nth < 0 else whole.start + (nth - 1) * length
    else:
        start = nth_weekday(whole, 5 if weekday is None else weekday, nth)
    found = Period(start, start + length, "week" if unit == "week" else "day", whole.floating)
    return found if start < whole.end else None


def day_in_month(reader: Reader) -> Period | None:
    """the 20th of next month, next month on the 20th"""
    month = reader.attempt(relative.calendar_step)
    if month:
        reader.take("on")
    reader.take("the")
    day = ordinal(reader) if month else day_number(reader)
    if day and month is None:
        month = (
            _whole(reader)
            if reader.take("of")
            else reader.attempt(relative.calendar_step)
            if not reader.peek(-1).isdigit() and reader.peek(-1) not in lexicon.CARDINALS
            else None
        )
        if month and reader.peek(-1) != "month":
            return None
    elif not dates.ends_clause(reader):
        return None
    if not day or month is None or month.precision != "month":
        return None
    found = date_if_real(month.start.year, month.start.month, day)
    return found and replace(found, floating=month.floating)


def weekday_in_week(reader: Reader) -> Period | None:
    """Tuesday of next week, next week on Tuesday"""
    rules = (relative.calendar_step, relative.two_steps, relative.ago, relative.from_now)
    if reader.peek() in lexicon.WEEKDAYS:
        weekday = relative.weekday_name(reader, certain=True)
        reader.take("of", "in", ",")
        week = reader.longest(rules)
    else:
        week = reader.longest(rules)
        if week is None:
            return None
        reader.take("on", ",", "-")
        weekday = relative.weekday_name(reader)
    if week is None or weekday is None or week.precision != "week":
        return None
    return day_of(calendar_unit("week", week.start).start + weekday * DAY)


def weekday_and_date(reader: Reader) -> Period | None:
    """Tuesday, 4 March; Friday the 13th; tomorrow (Friday)"""
    which = dates.modifier(reader)
    weekday = relative.weekday_name(reader, certain=True)
    if weekday is None and not reader.take_any(lexicon.DAYS_FROM_TODAY):
        return None
    reader.take_any(lexicon.DAY_PARTS)
    opened = reader.take(",", "-", "(")
    start = reader.position
    found = reader.longest(dates.DATES)
    if found is None and weekday is not None:
        article = reader.take("the")
        day = day_number(reader) if article or not opened else ordinal(reader)
        if day is None or not dates.ends_clause(reader) or reader.peek() in ("-", "to"):
            return None
        months = [calendar_unit("month", reader.now, step).start for step in range(-2, 3)]
        days = [found for month in months if (found := date_if_real(month.year, month.month, day))]
        found = reader.choose(
            [day for day in days if day.start.weekday() == weekday] or days,
            which if which != "this" else None,
        )
    elif found and found.floating and weekday not in (None, found.start.weekday()):
        # The weekday tells which year is meant.
        end = reader.position
        for direction in ("past", "future"):
            reader.position = start
            other = reader.seen_from(reader.now, direction, lambda r: r.longest(dates.DATES))
            found = other if other and other.start.weekday() == weekday else found
        reader.position = end
    if opened == "(":
        reader.take(")")
    return found


def offset(reader: Reader) -> Period | None:
    """two weeks from Friday, the day before yesterday, the Monday after Easter"""
    length = reader.attempt(duration)
    weekday = None
    if length is None:
        reader.take("the")
        weekday = reader.look_up(lexicon.WEEKDAYS)
        unit = "" if weekday is not None else reader.take("day", "night", "week", "weekend", "month", "year")
        if weekday is None and not unit:
            return None
        length = Duration.of(1, lexicon.UNITS.get(unit, "week"))
        weekday = 5 if unit == "weekend" else weekday
        side = reader.take("after", "before")
    else:
        unit = ""
        side = reader.take("after", "before", "from", "ago") or (
            "before" if reader.take_all("prior", "to") else ""
        )
        if not side and reader.peek(-1) == "week" and reader.peek(-2) == "a":
            side = reader.take("on")
    if not side:
        return None
    origin = reader.attempt(relative.named_day if side == "ago" else period)
    if origin is None or (side == "from" and reader.peek() in ("to", "until", "through")):
        return None
    sign = -1 if side in ("before", "ago") else 1
    if sign > 0 and origin.precision in ("day", "week") and origin.end - origin.start > DAY:
        origin = day_of(origin.end - DAY, origin.precision)
    if weekday is not None:
        day = origin.start + sign * ((sign * (weekday - origin.start.weekday()) - 1) % 7 + 1) * DAY
        return Period(day, day + (2 if unit == "weekend" else 1) * DAY, "day", origin.floating)
    found = relative.shifted(origin, length, sign)
    exact = origin.precision == "day" and not length.months and found.precision != "time"
    return replace(found, floating=origin.floating, precision="day" if exact else found.precision)


def same_time(reader: Reader) -> Period | None:
    """this time last year, the same day next week"""
    reader.take("the")
    if not (reader.take("this", "same") and (word := reader.take("time", "day", "date"))):
        return None
    which, unit = dates.modifier(reader), reader.take("week", "month", "year")
    if not (which and unit):
        return None
    day = Duration.of(1, unit).shift(reader.now, dates.STEPS[which])
    return day_of(day, "month" if (word, unit) == ("time", "year") else "day")


def week_of(reader: Reader) -> Period | None:
    """the week of 3 March"""
    reader.take("the")
    unit = reader.take("week", "weekend")
    day = reader.attempt(period) if unit and reader.take("of") else None
    return (
        replace(calendar_unit(unit, day.start), floating=day.floating)
        if day and day.precision == "day"
        else None
    )


def _clock(reader: Reader, evening: bool) -> tuple[timedelta, str] | None:
    """at 5pm, 17:30, at noon. Gives the time since midnight, and any offset from UTC."""
    reader.take(",")
    reader.take("at", "@", "around", "by")
    led = reader.peek(-1) in ("at", "@")
    if word := reader.take("noon", "midday", "midnight"):
        return timedelta(hours=23, minutes=59) if word == "midnight" else timedelta(hours=12), ""
    found = reader.match(_CLOCK)
    if found is None:
        return None
    hour, half = int(found[1]), (found[4] or "").lower()
    plain = not (half or found[2] or reader.take("o'clock"))
    if (plain and not (led and dates.ends_clause(reader))) or (half and not 1 <= hour <= 12):
        return None
    if half:
        hour = hour % 12 + 12 * (half == "p")
    elif hour < 12 and found[1][0] != "0" and (evening or (hour < 7 and reader.peek(-3) != "morning")):
        hour += 12
    return timedelta(hours=hour, minutes=int(found[2] or 0), seconds=int(found[3] or 0)), found[5] or ""


def _at_clock(reader: Reader, day: Period, clock: tuple[timedelta, str]) -> Period:
    moment, zone = day.start + clock[0], clock[1].upper()
    if zone:
        moment = reader.local(moment, zone)
    return replace(minute_of(moment), floating=day.floating)


def clock_first(reader: Reader) -> Period | None:
    """5pm tomorrow, the morning of 3 March"""
    if reader.take("the"):
        return reader.attempt(period) if reader.take_any(lexicon.DAY_PARTS) and reader.take("of") else None
    start = reader.position
    if not reader.peek()[:1].isdigit() and reader.peek() not in ("noon", "midday", "midnight"):
        return None
    if _clock(reader, evening=False) is None:
        return None
    reader.take("on")
    day = reader.attempt(period)
    if day is None or day.precision != "day":
        return None
    end, evening = reader.position, _is_evening(reader)
    reader.position = start
    clock = _clock(reader, evening)
    reader.position = end
    return _at_clock(reader, day, clock) if clock else None


def _is_evening(reader: Reader) -> bool:
    return reader.peek(-1) in ("tonight", "night", "evening", "afternoon")


_RULES = (
    *dates.RULES,
    *relative.RULES,
    part,
    nth_of,
    day_in_month,
    weekday_in_week,
    weekday_and_date,
    offset,
    same_time,
    week_of,
    clock_first,
)


def period(reader: Reader) -> Period | None:
    """Any phrase that names a time, with the hour if one follows a day."""
    found = reader.longest(_RULES)
    if found is None or found.precision != "day" or found.end - found.start != DAY:
        return found
    if not reader.take_any(lexicon.DAY_PARTS) and reader.peek(2) in lexicon.DAY_PARTS:
        reader.position += reader.take_all("in", "the")
    evening = _is_evening(reader)
    clock = reader.attempt(lambda r: _clock(r, evening))
    return _at_clock(reader, found, clock) if clock else found

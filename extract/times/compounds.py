"""Phrases that are built on another phrase, and `period`, which reads any phrase."""

from dataclasses import replace

from . import dates, lexicon, relative
from .clock import at_clock, clock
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


def _whole(reader: Reader) -> Period | None:
    """What follows "of" in "the end of the month" or "the first week of May"."""
    if found := period(reader):
        return found
    reader.take("the")
    unit = reader.take("week", "month", "quarter", "year")
    return replace(calendar_unit(unit, reader.now), floating=True) if unit else None


def part(reader: Reader) -> Period | None:
    """early May, mid-2021, the end of next month, earlier this year"""
    reader.take("the")
    if side := reader.take("earlier", "later"):
        whole = period(reader) if reader.peek() in ("this", "today") else None
        today = day_of(reader.now)
        if whole is None or not whole.start <= reader.now < whole.end:
            return whole
        if side == "earlier":
            return Period(whole.start, today.end, whole.precision)
        return Period(today.start, whole.end, whole.precision)
    word = reader.take_any(_THIRDS)
    if not word:
        return None
    if word in ("early", "mid", "late") or (word == "end" and reader.peek().isdigit()):
        reader.take("-", "in")
        whole = period(reader)
    else:
        whole = _whole(reader) if reader.take("of") else None
    return third_of(whole, _THIRDS[word]) if whole else None


def nth_of(reader: Reader) -> Period | None:
    """the first Monday of June, the last week of the year, the second half of 2021"""
    reader.take("the")
    nth = -1 if reader.take("last", "final") else ordinal(reader)
    weekday = reader.look_up(lexicon.WEEKDAYS)
    unit = reader.take("day", "week", "weekend", "month", "half") if weekday is None else ""
    if not nth or (weekday is None and not unit):
        return None
    whole = _whole(reader) if reader.take("of", "in") else reader.attempt(relative.calendar_step)
    if whole is None or whole.end - whole.start < 7 * DAY:
        return None
    if unit == "month":
        month = calendar_unit("month", whole.end if nth < 0 else whole.start, nth if nth < 0 else nth - 1)
        return month if whole.start <= month.start and month.end <= whole.end else None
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
    """the 20th of next month, the 20th next month"""
    reader.take("the")
    day = reader.attempt(ordinal)
    if day is None and not ((day := day_number(reader)) and reader.peek() == "of"):
        return None
    month = _whole(reader) if reader.take("of") else relative.calendar_step(reader)
    return _in_month(month, day) if reader.peek(-1) == "month" else None


def month_then_day(reader: Reader) -> Period | None:
    """next month on the 20th"""
    month = relative.calendar_step(reader)
    reader.take("on")
    day = ordinal(reader) if month and reader.take("the") else None
    return _in_month(month, day) if reader.ends_clause() else None


def _in_month(month: Period | None, day: int | None) -> Period | None:
    if not day or month is None or month.precision != "month":
        return None
    found = date_if_real(month.start.year, month.start.month, day)
    return replace(found, floating=month.floating) if found else None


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
    """Tuesday, 4 March; tomorrow (4 March)"""
    dates.modifier(reader)
    weekday = relative.weekday_name(reader, certain=True)
    if weekday is None and not reader.take_any(lexicon.DAYS_FROM_TODAY):
        return None
    reader.take_any(lexicon.DAY_PARTS)
    opened = reader.take(",", "-", "(")
    start = reader.position
    found = _plain_day(reader)
    if found and found.floating and weekday not in (None, found.start.weekday()):
        # The weekday tells which year is meant.
        for direction in ("past", "future"):
            reader.position = start
            other = reader.seen_from(reader.now, direction, _plain_day)
            found = other if other and other.start.weekday() == weekday else found
    if found and reader.peek(-1) in lexicon.DAYS_FROM_TODAY and found.start.weekday() != weekday:
        return None
    if opened == "(":
        reader.take(")")
    return found


def weekday_and_day(reader: Reader) -> Period | None:
    """Friday the 13th, Monday 24"""
    which = dates.modifier(reader)
    weekday = relative.weekday_name(reader, certain=True)
    if weekday is None:
        return None
    comma, article = reader.take(","), reader.take("the")
    is_ordinal = (day := reader.attempt(ordinal)) is not None
    if day is None and (article or not comma):
        day = day_number(reader)
    if day is None or not reader.ends_clause() or reader.peek() in ("-", "to"):
        return None
    months = [calendar_unit("month", reader.now, step) for step in range(-3, 4)]
    days = [found for month in months if (found := _in_month(month, day))]
    agreeing = [found for found in days if found.start.weekday() == weekday]
    return reader.choose(agreeing or (days if is_ordinal else []), which)


def offset(reader: Reader) -> Period | None:
    """two weeks from Friday, the day before yesterday, a week on Monday, a year ago today"""
    is_a_week = (reader.peek(), reader.peek(1), reader.peek(2)) == ("a", "week", "on")
    length = reader.attempt(duration)
    if length:
        side = reader.take("after", "before", "from", "ago", "on" if is_a_week else "from")
        side = side or ("before" if reader.take_all("prior", "to") else "")
    else:
        reader.take("the")
        unit = reader.take("day", "night", "week", "month", "year")
        length = Duration.of(1, lexicon.UNITS[unit]) if unit else None
        side = reader.take("after", "before")
    if not (length and side):
        return None
    origin = relative.named_day(reader) if side == "ago" else period(reader)
    # "three days from Monday to Wednesday" is a range.
    if origin is None or (
        side == "from" and reader.peek() in ("to", "until", "through") and reader.peek(1) in lexicon.TRIGGERS
    ):
        return None
    sign = -1 if side in ("before", "ago") else 1
    if length.precision == "time":
        is_exact = origin.precision == "time"
        return minute_of(length.shift(origin.start, sign)) if is_exact else None
    day = length.shift(origin.start if sign < 0 or origin.precision == "time" else origin.end - DAY, sign)
    return replace(day_of(day, "day" if origin.is_day else length.precision), floating=origin.floating)


def weekday_offset(reader: Reader) -> Period | None:
    """the Monday after Easter, the weekend before Christmas"""
    reader.take("the")
    length = 2 if reader.take("weekend") else 1
    weekday = 5 if length == 2 else reader.look_up(lexicon.WEEKDAYS)
    side = reader.take("after", "before")
    if weekday is None or not side:
        return None
    sign = 1 if side == "after" else -1
    if length == 1 and reader.peek(1) not in lexicon.TRIGGERS and reader.take("next" if sign > 0 else "last"):
        monday = calendar_unit("week", reader.now, 2 * sign).start
        return day_of(monday + weekday * DAY)
    origin = period(reader)
    if origin is None or not origin.is_day:
        return None
    day = origin.start + sign * ((sign * (weekday - origin.start.weekday()) - 1) % 7 + 1) * DAY
    return Period(day, day + length * DAY, "day", origin.floating)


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
    day = period(reader) if unit and reader.take("of") else None
    return (
        replace(calendar_unit(unit, day.start), floating=day.floating)
        if day and day.precision == "day"
        else None
    )


def clock_first(reader: Reader) -> Period | None:
    """5pm tomorrow, the morning of 3 March"""
    if reader.take("the"):
        return period(reader) if reader.take_any(lexicon.DAY_PARTS) and reader.take("of") else None
    is_clock = reader.peek().isdigit() or reader.peek() in ("noon", "midday", "midnight")
    time = clock(reader) if is_clock else None
    if time is None:
        return None
    reader.take("on")
    day = period(reader)
    return at_clock(reader, day, time, reader.peek(-1)) if day and day.is_day else None


def closing(reader: Reader) -> Period | None:
    """by EOD, by end of day Friday, by EOM"""
    if reader.peek(-1) not in ("by", "before", "until", "till", "due"):
        return None
    reader.take("the")
    if reader.take_all("end", "of", "day") or reader.take_all("end", "of", "the", "day"):
        unit: str | None = "day"
    else:
        unit = reader.look_up(lexicon.ENDS)
    if unit == "day":
        return period(reader) or day_of(reader.now)
    return third_of(calendar_unit(unit, reader.now), 2) if unit else None


def year_then_date(reader: Reader) -> Period | None:
    """last year in March, in 2019 on 3 March"""
    year = reader.longest((dates.year, relative.calendar_step, relative.ago))
    if year is None or year.precision != "year":
        return None
    reader.take(",")
    if not reader.take("in", "on", "at", "around"):
        return None
    found = reader.seen_from(calendar_unit("year", year.start).start, "future", period)
    is_yearly = reader.peek(-1) not in lexicon.WEEKDAYS
    return replace(found, floating=False) if found and found.floating and is_yearly else None


def day_then_weekday(reader: Reader) -> Period | None:
    """tomorrow, Thursday; 4 March (Tuesday)"""
    day = reader.recall(_plain_day)
    if day is None:
        return None
    opened = reader.take(",", "(")
    agrees = relative.weekday_name(reader, certain=bool(opened == "(")) == day.start.weekday()
    return day if agrees and (opened != "(" or reader.take(")")) else None


def _plain_day(reader: Reader) -> Period | None:
    return reader.longest((relative.named_day, *dates.DATES))


_RULES = (
    *dates.RULES,
    *relative.RULES,
    part,
    nth_of,
    day_in_month,
    month_then_day,
    weekday_in_week,
    weekday_and_date,
    offset,
    weekday_offset,
    same_time,
    week_of,
    closing,
    year_then_date,
    day_then_weekday,
    weekday_and_day,
    clock_first,
)


def period(reader: Reader) -> Period | None:
    """Any phrase that names a time, with the hour if one follows a day. If it fails, it reads nothing."""
    word = reader.peek()
    return (
        reader.recall(_period)
        if word in lexicon.TRIGGERS or word in lexicon.OPENERS or word.isdigit()
        else None
    )


def _period(reader: Reader) -> Period | None:
    found = reader.longest(_RULES)
    if found is None or not found.is_day:
        return found
    if reader.peek(2) in lexicon.DAY_PARTS:
        reader.take_all("in", "the")
    reader.take_any(lexicon.DAY_PARTS)
    day_part = reader.peek(-1)
    time = reader.attempt(clock)
    return at_clock(reader, found, time, day_part) if time else found

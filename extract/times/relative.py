"""Phrases that count from the moment of speaking."""

from dataclasses import replace

from . import lexicon
from .dates import DATES, STEPS, modifier
from .numbers import count, duration
from .periods import DAY, Duration, Period, calendar_unit, day_of, midnight, minute_of, months_from
from .reader import Reader

_CALENDAR_UNITS = {"wk": "week", "yr": "year"} | {
    unit: unit for unit in ("day", "week", "weekend", "fortnight", "month", "quarter", "year", "decade")
}
_COUNTED_WEEKDAYS = {
    name + s: n for name, n in lexicon.WEEKDAYS.items() if name in lexicon.FULL_NAMES for s in ("", "s")
}
_PLURAL_SEASONS = {f"{name}s": month for name, month in lexicon.SEASONS.items()}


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
    # "the last day" and "next day delivery"
    if unit == "day" and (word == "last" or not (article or reader.ends_clause())):
        return None
    # In a story, "the next day" counts from some other day.
    if article and which == "next" and reader.direction == "past":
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
    """Friday, Fri. Unless the caller is `certain`, "sat" and "sun" need the words around them to agree."""
    word, typed, before = reader.peek(), reader.written(), reader.peek(-1)
    number = reader.look_up(lexicon.WEEKDAYS)
    if number is None or word in lexicon.FULL_NAMES:
        return number
    if certain:
        reader.take(".")
    elif word in lexicon.VERBS:
        leads = lexicon.LEADS if typed.istitle() else ("on", "until", "till", "by", "since")
        is_led = before in leads or before in lexicon.MODIFIERS
        if typed.isupper() or not (is_led and (reader.ends_clause() or reader.peek() in lexicon.DAY_PARTS)):
            return None
        # "when I last sat in it"
        if reader.peek(-3) in ("i", "we", "you", "he", "she", "they"):
            return None
    return number


def weekday(reader: Reader) -> Period | None:
    """on Friday, last Friday, this coming Friday"""
    if reader.peek(1) in lexicon.MODIFIERS:
        reader.take("the")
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
    if this_week == today and (which or not direction or reader.preceding(1) == ["is"]):
        day = today
    else:
        day = previous if direction == "past" else coming
    return replace(day_of(day), floating=which is None)


def _from_now(reader: Reader, length: Duration, sign: int) -> Period:
    """The day, or minute, that lies a duration away. It is only as precise as the duration's unit."""
    if length.precision == "time" and not length.months:
        return minute_of(reader.after(sign * length.rest))
    return day_of(length.shift(reader.now, sign), length.precision)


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
    return _from_now(reader, length, sign) if length and sign else None


def from_now(reader: Reader) -> Period | None:
    """in two weeks, in a month's time"""
    is_rate = reader.peek(-2) in ("times", "once", "twice")
    if reader.peek(-1) != "in" or is_rate or not (length := duration(reader)):
        return None
    if reader.peek(1) == "time":
        reader.take("'", "’")
    if not reader.take("time"):
        # "I wrote it in two days" and "I can run it in 25 minutes" say how long it takes.
        direction = reader.direction
        if direction == "past" or (length.precision == "time" and not direction):
            return None
    return _from_now(reader, length, 1)


def counted_days(reader: Reader) -> Period | None:
    """two Fridays ago, three weekends from now, five working days from tomorrow"""
    is_led = reader.peek(-1) == "in"
    number = count(reader)
    if number is None or not 1 <= number <= 400:
        return None
    length, weekdays = 1, {0, 1, 2, 3, 4}
    if (one := reader.look_up(_COUNTED_WEEKDAYS)) is not None:
        weekdays = {one}
    elif reader.take("weekends", "weekend"):
        length, weekdays = 2, {5}
    elif not (reader.take("business", "working", "work") and reader.take("days", "day")):
        return None
    day = midnight(reader.now) - (length == 2 and reader.now.weekday() == 6) * DAY
    sign = _sign(reader)
    if sign is None and (side := reader.take("from", "after", "before")):
        origin = reader.longest((named_day, weekday, *DATES))
        if origin is None:
            return None
        day, sign = origin.start, -1 if side == "before" else 1
    if sign is None and not (is_led and len(weekdays) > 1):
        return None
    step = (sign or 1) * DAY
    for _ in range(int(number)):
        day += step
        while day.weekday() not in weekdays:
            day += step
    return Period(day, day + length * DAY, "day")


def seasons_ago(reader: Reader) -> Period | None:
    """two summers ago, the summer before last"""
    if reader.take("the"):
        number, month = 2.0, reader.look_up(lexicon.SEASONS)
        is_whole = reader.take_all("before", "last")
    else:
        number, month = count(reader) or 0, reader.look_up(_PLURAL_SEASONS)
        is_whole = bool(reader.take("ago"))
    if not (number and month and is_whole):
        return None
    years = range(reader.now.year - 2, reader.now.year + 1)
    last = reader.choose((months_from(year, month, 3, "season") for year in years), "last")
    return months_from(last.start.year + 1 - int(number), month, 3, "season") if last else None


def within(reader: Reader) -> Period | None:
    """within a week, in less than a month"""
    is_led = reader.peek(-1) == "in" and (reader.take_all("less", "than") or reader.take("under"))
    length = duration(reader) if is_led or reader.take("within") else None
    if length is None or reader.peek() == "of" or reader.direction == "past":
        return None
    return stretch(reader, length, 1)


def window(reader: Reader) -> Period | None:
    """the past three months, the next few days"""
    before = reader.peek(-1)
    article = reader.take("the", "these")
    word = reader.peek()
    which = modifier(reader)
    # "the trip will last three days"
    if (
        which is None
        or which == "this"
        or (word == "last" and not article and before not in ("", *lexicon.LEADS - {"to"}))
    ):
        return None
    length = reader.attempt(duration)
    # "Last week" is a week of the calendar, and "the last week" is seven days.
    if length is None and (which == "past" or (article and word in ("last", "next"))):
        unit = reader.look_up(lexicon.UNITS)
        is_idiom = unit == "minute" or (unit == "day" and which != "past")
        length = Duration.of(1, unit) if unit and not is_idiom else None
    if length is None or reader.peek() == "of" or (STEPS[which] > 0 and reader.direction == "past"):
        return None
    return stretch(reader, length, STEPS[which])


def stretch(reader: Reader, length: Duration, sign: int) -> Period | None:
    """From now for a duration, forwards or back, in whole days unless it is shorter."""
    start, end = sorted((reader.now, _from_now(reader, length, sign).start))
    if length.precision == "time":
        return Period(start, end, "time") if start < end else None
    return Period(midnight(start), midnight(end) + DAY, length.precision)


RULES = (
    named_day,
    within,
    window,
    calendar_step,
    nearest_weekend,
    two_steps,
    weekday,
    ago,
    from_now,
    counted_days,
    seasons_ago,
)

"""Phrases that name a place in the calendar: dates, months, seasons, years and holidays."""

import re
from collections.abc import Callable
from functools import partial

from . import lexicon
from .numbers import day_number, digits, in_century, ordinal, whole_digits, year_number
from .periods import DAY, Period, calendar_unit, date_if_real, holiday_in, months_from, nth_weekday
from .reader import Reader

STEPS = {"last": -1, "past": -1, "this": 0, "coming": 1, "next": 1}

_THREE_NUMBERS = re.compile(
    r"([0-9]{1,4})( ?[-/.\\] ?|,? )([0-9]{1,2})(\2|, ?)([0-9]{4}|[0-9]{1,2})(?![0-9])"
)
_TWO_NUMBERS = re.compile(r"([0-9]{1,2})/([0-9]{1,2})(?![0-9])")
_YEAR_AND_MONTH = re.compile(r"(?P<year>(?:19|20)[0-9]{2})[-/](?P<month>0[1-9]|1[0-2])(?![0-9])")
_MONTH_AND_YEAR = re.compile(r"(?P<month>0?[1-9]|1[0-2])/(?P<year>(?:19|20)[0-9]{2})(?![0-9])")
_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])(?![0-9])")
_DECADE = re.compile(r"['’]?((?:19|20)?[0-9]0)['’]?s\b")
_QUARTER = re.compile(r"q([1-4])\b", re.IGNORECASE)
_SEPARATORS = ("-", "/", ".", ",")
_HOLIDAY_PREFIXES = frozenset(name[:n] for name in lexicon.HOLIDAYS for n in range(1, len(name) + 1))


def modifier(reader: Reader) -> str | None:
    """last, this, next, this past, this coming"""
    found = reader.look_up(lexicon.MODIFIERS)
    if found == "this" and lexicon.MODIFIERS.get(reader.peek()) in ("last", "past", "coming", "next"):
        return "past" if reader.look_up(lexicon.MODIFIERS) in ("last", "past") else "coming"
    return found


def stated_year(reader: Reader) -> int | None:
    """, 2019; of last year"""
    reader.take(*_SEPARATORS)
    reader.take("of", "in")
    if reader.peek(1) == "year" and (which := modifier(reader)):
        reader.take("year")
        return reader.now.year + STEPS[which]
    reader.take_all("the", "year")
    return year_number(reader)


def _short_year(reader: Reader) -> int | None:
    """The year of "3-Mar-21", "3Mar21", "3 March of 98" or "3 March 98"."""
    separator = reader.peek()
    # In "March 3-21" the dash comes only once, and makes a range.
    if separator in ("-", "/") and separator in (reader.peek(-2), reader.peek(-3)):
        marked = bool(reader.take(separator))
    else:
        marked = (reader.touches() and separator.isdigit()) or bool(reader.take("of"))
        reader.take(",")
    short = whole_digits(reader, 2, 2)
    if short is None or not reader.ends_clause() or not (marked or short > 31 or not reader.peek().isalnum()):
        return None
    return in_century(short, reader.now.year)


def _yearly(reader: Reader, in_year: Callable[[int], Period | None], which: str | None) -> Period | None:
    """Settle something that comes round every year, by the year that follows it or else by nearness."""
    if year := reader.attempt(stated_year):
        return in_year(year)
    # Four years each way reach a 29 February.
    return reader.choose(map(in_year, range(reader.now.year - 4, reader.now.year + 5)), which)


def _month(reader: Reader) -> int | None:
    short = reader.peek() not in lexicon.FULL_NAMES
    month = reader.look_up(lexicon.MONTHS)
    if month and short and reader.peek(1)[:1].isdigit():
        reader.take(".")
    return month


def _month_then_day(reader: Reader) -> tuple[int, int] | None:
    month = _month(reader)
    if month is None:
        return None
    reader.take("-", "/", "the")
    day = day_number(reader)
    if day is None and reader.peek(1) == "." and len(reader.peek(2)) == 4:
        day = digits(reader, 1, 2)
    return (month, day) if day else None


def _day_then_month(reader: Reader) -> tuple[int, int] | None:
    day = day_number(reader)
    if day is None:
        return None
    if not reader.take_all("day", "of"):
        reader.take("of", "-", "/", ".")
    month = _month(reader)
    return (month, day) if month else None


def named_date(reader: Reader) -> Period | None:
    """March 3rd, the third of March 2021, 3-Mar-21, next 3 March"""
    before = reader.peek(-1)
    reader.take("the")
    which = modifier(reader)
    first = reader.position
    found = _month_then_day(reader) if reader.peek() in lexicon.MONTHS else _day_then_month(reader)
    if found is None:
        return None
    month, day = found
    typed = [reader.written(back) for back in range(first - reader.position, 0)]
    in_digits = any(word.isdigit() for word in typed)
    if year := reader.attempt(stated_year) or (in_digits and reader.attempt(_short_year)):
        return date_if_real(year, month, day)
    if in_digits:
        # "room 2 may be free"
        doubtful = typed[-1] in lexicon.VERBS and before != "on" and not reader.ends_clause()
    else:
        # "you may first ask", "the second may fail", "we gave April one"
        is_led = before in lexicon.LEADS or before in lexicon.WEEKDAYS
        is_ordinary = typed[-1] == "one" or not lexicon.VERBS.isdisjoint(typed) or typed[0] == "May"
        doubtful = is_ordinary and not (is_led and (reader.ends_clause() or typed[0].istitle()))
    if doubtful and "of" not in typed:
        return None
    return _yearly(reader, lambda year: date_if_real(year, month, day), which)


def year_first_date(reader: Reader) -> Period | None:
    """2021-Mar-03, 2021, 3 March"""
    year = digits(reader, 4, 4)
    if year is None or not 1900 <= year < 2200:
        return None
    reader.take(*_SEPARATORS)
    found = reader.longest((_month_then_day, _day_then_month))
    return date_if_real(year, *found) if found else None


def year_between_date(reader: Reader) -> Period | None:
    """Mar-2021-03, 03/2021/Mar"""
    month, day = reader.look_up(lexicon.MONTHS), digits(reader, 1, 2)
    separator = reader.take("-", "/")
    year = digits(reader, 4, 4)
    if not (separator and year and reader.take(separator)):
        return None
    month, day = month or reader.look_up(lexicon.MONTHS), day or digits(reader, 1, 2)
    return date_if_real(year, month, day) if month and day else None


def compact_date(reader: Reader) -> Period | None:
    """on 20210314"""
    found = reader.match(_COMPACT) if reader.peek(-1) in ("on", "since", "until", "date") else None
    return date_if_real(*map(int, found.groups())) if found else None


def numeric_date(reader: Reader) -> Period | None:
    """2021-03-14, 3/14/21, 14.03.2021"""
    is_led = reader.peek(-1) in ("on", "since", "until", "by", "due") or reader.peek(-1) in lexicon.WEEKDAYS
    found = reader.match(_THREE_NUMBERS)
    if found is None:
        return None
    first, separator, second, other_separator, third = found.groups()
    if separator not in (other_separator, "/"):
        return None
    is_padded = min(len(first), len(second), len(third)) == 2
    has_full_year = 4 in (len(first), len(third))
    # With spaces the numbers may be a list, and with dots a version.
    if not separator.strip(", ") and not (is_padded and has_full_year):
        return None
    if "." in separator and not (len(third) == 4 or is_padded + has_full_year + is_led >= 2):
        return None
    if len(first) == 4 and len(third) <= 2:
        year, month, day = int(first), int(second), int(third)
    elif len(first) <= 2 and len(third) >= 2:
        year = int(third) if has_full_year else in_century(int(third), reader.now.year)
        month, day = (int(second), int(first)) if "." in separator else (int(first), int(second))
    else:
        return None
    return (date_if_real(year, month, day) or date_if_real(year, day, month)) if 1000 <= year < 2200 else None


def numeric_day(reader: Reader) -> Period | None:
    """on 3/14"""
    before = reader.peek(-1)
    found = reader.match(_TWO_NUMBERS)
    if found is None or found[0] == "24/7" or reader.peek() in lexicon.MEASURES or reader.peek() == "of":
        return None
    a, b = int(found[1]), int(found[2])
    fraction = a < b <= 10 and len(found[1]) == 1 and found[2][0] != "0"
    leads = ("on", "since", "until", "till", "due") + (() if fraction else ("by", "from", "before", "after"))
    if (before not in leads and before not in lexicon.WEEKDAYS) or (fraction and not reader.ends_clause()):
        return None
    month, day = (a, b) if a <= 12 else (b, a)
    return _yearly(reader, lambda year: date_if_real(year, month, day), None)


def numeric_month(reader: Reader) -> Period | None:
    """2021-03, 03/2021"""
    led = reader.peek(-1) in lexicon.LEADS
    found = reader.match(_YEAR_AND_MONTH) or reader.match(_MONTH_AND_YEAR)
    return months_from(int(found["year"]), int(found["month"]), 1, "month") if found and led else None


def day_of_month(reader: Reader) -> Period | None:
    """on the 14th"""
    led = reader.peek(-1) in lexicon.LEADS - {"in", "of", "at", "and", "over", "is", "was"}
    if not led or not reader.take("the"):
        return None
    in_words = not reader.peek().isdigit()
    day = ordinal(reader)
    if day is None or not reader.ends_clause() or reader.peek() == "-" or (in_words and day < 4):
        return None
    months = (calendar_unit("month", reader.now, step).start for step in range(-2, 3))
    return reader.choose(date_if_real(month.year, month.month, day) for month in months)


def named_month(reader: Reader) -> Period | None:
    """in March, last March, March 2021, the month of March"""
    before = "in" if reader.take_all("the", "month", "of") else reader.peek(-1)
    which = modifier(reader)
    word, typed = reader.peek(), reader.written()
    month = _month(reader)
    if month is None:
        return None
    if year := reader.attempt(stated_year):
        return months_from(year, month, 1, "month")
    if word in lexicon.NAMES or word not in lexicon.FULL_NAMES:
        if typed.lower() != word:
            return None
        if which:
            certain = typed.istitle() or word not in lexicon.VERBS or reader.ends_clause()
        elif before in lexicon.STRONG_LEADS or before == "-":
            certain = typed.istitle() or word != "may" or before == "in" or reader.ends_clause()
        else:
            certain = before in lexicon.LEADS - {"and", "at", "on"} and typed.istitle() and word != "jan"
        if not certain:
            return None
    return _yearly(reader, lambda year: months_from(year, month, 1, "month"), which)


def season(reader: Reader) -> Period | None:
    """last summer, the winter of 2019, over the summer"""
    before = reader.peek(-1)
    article = reader.take("the")
    which = modifier(reader)
    month = reader.look_up(lexicon.SEASONS)
    if month is None:
        return None
    period = _yearly(reader, lambda year: months_from(year, month, 3, "season"), which)
    if period and period.floating:
        # With no tense, "I swim in the summer" is a habit.
        led = before in lexicon.STRONG_LEADS or (article and before in ("over", "for", "by", "of"))
        if not (led and reader.ends_clause() and reader.direction):
            return None
    return period


def quarter(reader: Reader) -> Period | None:
    """Q3 2021, the third quarter of last year"""
    led = reader.peek(-1) in lexicon.LEADS
    if found := reader.match(_QUARTER):
        number = int(found[1])
    else:
        reader.take("the")
        number, led = ordinal(reader) or 0, False
        if not (1 <= number <= 4 and reader.take("quarter")):
            return None
    period = _yearly(reader, lambda year: months_from(year, 3 * number - 2, 3, "season"), None)
    return period if period and (led or not period.floating) else None


def year(reader: Reader) -> Period | None:
    """in 2019"""
    before = "in" if reader.take_all("the", "year") else reader.peek(-1)
    number = year_number(reader)
    if number is None or before not in lexicon.STRONG_LEADS | {"from", "by", "of", "end", "-"}:
        return None
    if before == "-" and reader.peek(-3) not in ("mid", "early", "late"):
        return None
    if number < (1500 if before in ("in", "since", "circa") else 1900) or number > 2100:
        return None
    # A round number is an amount unless nothing suggests one: "in 2000 batches", "around 1900".
    if number % 100 == 0 and not (reader.ends_clause() and before not in ("around", "of")):
        return None
    return months_from(number, 1, 12, "year")


def decade(reader: Reader) -> Period | None:
    """the 1990s, the '90s"""
    found = (
        reader.match(_DECADE) if reader.take("the") or reader.peek(-1) in ("early", "mid", "late") else None
    )
    if found is None:
        return None
    first = int(found[1])
    return months_from(first if first > 99 else in_century(first, reader.now.year - 20), 1, 120, "year")


def holiday(reader: Reader) -> Period | None:
    """on Christmas Eve, last Easter, Thanksgiving 2021"""
    before = reader.peek(-1)
    reader.take("the")
    which = modifier(reader)
    name: tuple[str, ...] = ()
    found, end = None, reader.position
    while (*name, reader.peek()) in _HOLIDAY_PREFIXES:
        name = (*name, reader.take(reader.peek()))
        if name in lexicon.HOLIDAYS:
            found, end = lexicon.HOLIDAYS[name], reader.position
        reader.take(".", "'", "’")
    if found is None or before in lexicon.OTHER_CALENDARS:
        return None
    reader.position = end
    if reader.peek() in ("'", "’") and reader.peek(1) == "day":
        reader.position += 1
    reader.take("day")
    # "Christmas lights" is not a time, and "on Christmas morning" is.
    alone = reader.ends_clause() or reader.peek() in lexicon.DAY_PARTS or reader.peek() == "weekend"
    named_as_day = reader.peek(-1) in ("day", "eve")
    period = _yearly(reader, partial(holiday_in, found), which)
    if period and period.floating and not (alone and (before in lexicon.LEADS or named_as_day)):
        return None
    if period and reader.take("weekend"):
        saturday = nth_weekday(Period(period.start - 3 * DAY, period.end, "day"), 5, 1)
        return Period(
            min(saturday, period.start), max(saturday + 2 * DAY, period.end), "day", period.floating
        )
    return period


DATES = (
    named_date,
    year_first_date,
    year_between_date,
    compact_date,
    numeric_date,
    numeric_day,
    day_of_month,
)
RULES = (*DATES, holiday, numeric_month, named_month, season, quarter, year, decade)

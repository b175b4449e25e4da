"""Calendar arithmetic, on the wall clock of the speaker."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from ...kg.model import Precision
from .lexicon import Holiday

DAY = timedelta(days=1)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "fortnight": 1209600}
_PRECISION: dict[str, Precision] = {
    "second": "time",
    "minute": "time",
    "hour": "time",
    "day": "day",
    "week": "week",
    "fortnight": "week",
    "month": "month",
    "quarter": "season",
    "year": "year",
    "decade": "year",
}


@dataclass(frozen=True, slots=True)
class Period:
    """`[start, end)`, in naive local time."""

    start: datetime
    end: datetime
    precision: Precision
    floating: bool = False
    """One of a series, chosen for being near: "March", but not "March 2021" or "last March"."""

    @property
    def is_day(self) -> bool:
        return self.precision == "day" and self.end - self.start == DAY


@dataclass(frozen=True, slots=True)
class Duration:
    months: int
    rest: timedelta
    precision: Precision

    @classmethod
    def of(cls, count: float, unit: str) -> "Duration":
        months, fraction = divmod(count * _MONTHS_IN.get(unit, 0), 1)
        rest = timedelta(days=round(30 * fraction), seconds=count * _SECONDS_IN.get(unit, 0))
        return cls(int(months), rest, "month" if months % 12 and unit == "year" else _PRECISION[unit])

    def then(self, finer: "Duration") -> "Duration":
        return Duration(self.months + finer.months, self.rest + finer.rest, finer.precision)

    def shift(self, moment: datetime, sign: int) -> datetime:
        return add_months(moment, sign * self.months) + sign * self.rest


def add_months(moment: datetime, months: int) -> datetime:
    shifted: datetime = moment + relativedelta(months=months) if months else moment
    return shifted


def midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time())


def day_of(moment: datetime, precision: Precision = "day") -> Period:
    return Period(midnight(moment), midnight(moment) + DAY, precision)


def minute_of(moment: datetime) -> Period:
    return Period(moment, (moment + timedelta(minutes=1)).replace(fold=moment.fold), "time")


def date_if_real(year: int, month: int, day: int) -> Period | None:
    try:
        return day_of(datetime(year, month, day))
    except ValueError:
        return None


def months_from(year: int, month: int, count: int, precision: Precision) -> Period:
    start = datetime(year, month, 1)
    return Period(start, add_months(start, count), precision)


def calendar_unit(unit: str, moment: datetime, steps: int = 0) -> Period:
    """The day, week, weekend, month, quarter, year or decade `steps` after the one that holds `moment`."""
    if unit == "day":
        return day_of(moment + steps * DAY)
    if unit in ("week", "weekend", "fortnight"):
        length = 14 if unit == "fortnight" else 7
        monday = midnight(moment) + (length * steps - moment.weekday()) * DAY
        if unit == "weekend":
            return Period(monday + 5 * DAY, monday + 7 * DAY, "day")
        return Period(monday, monday + length * DAY, "week")
    length = _MONTHS_IN[unit]
    year, month = divmod(((12 * moment.year + moment.month - 1) // length + steps) * length, 12)
    return months_from(year, month + 1, length, _PRECISION[unit])


def nth_weekday(within: Period, weekday: int, nth: int) -> datetime:
    """`nth` counts from 1, and -1 is the last."""
    if nth < 0:
        last = within.end - DAY
        return last - (last.weekday() - weekday) % 7 * DAY
    return within.start + ((weekday - within.start.weekday()) % 7 + 7 * (nth - 1)) * DAY


def holiday_in(holiday: Holiday, year: int) -> Period:
    if holiday.month is None:
        day = datetime.combine(easter(year), time())
    elif holiday.day is None:
        day = nth_weekday(months_from(year, holiday.month, 1, "month"), holiday.weekday, holiday.nth)
    else:
        day = datetime(year, holiday.month, holiday.day)
    return day_of(day + holiday.plus * DAY)


def third_of(whole: Period, which: int) -> Period:
    """The early (0), middle (1) or late (2) part, cut at whole months or days."""
    days = (whole.end - whole.start).days
    precision: Precision
    if days > 80:
        months = round(days / 30.4)
        cuts, precision = [add_months(whole.start, months * n // 3) for n in range(3)], "month"
        if months > 6:
            precision = "season" if months <= 12 else "year"
    elif days >= 7:
        cuts, precision = [whole.start + days // 3 * n * DAY for n in range(3)], "week"
    else:
        return whole
    return Period(cuts[which], [*cuts, whole.end][which + 1], precision, whole.floating)

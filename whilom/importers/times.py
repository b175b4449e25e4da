"""Times as files write them: the one place that reads a date."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal

from dateutil import parser

from ..kg.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDER_NAMES: dict[DateOrder, str] = {
    "dmy": "day/month/year",
    "mdy": "month/day/year",
    "ymd": "year/month/day",
}

CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?"
NUMERIC_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"

_NUMERIC = re.compile(r"(?<![\d:.])(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{1,4})(?![\d:])\.?")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_CLOCK = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?(?: ?([ap])m)?", re.IGNORECASE)
_EPOCH_SECONDS = (631_152_000, 4_102_444_800)  # 1990 to 2100: narrow enough to tell the units apart
_SERIAL_DAYS = (32_874, 73_051)  # the same years, as a spreadsheet counts days
_SERIAL_ZERO = datetime(1899, 12, 30)
_YEARS = range(1900, 2200)


def read_time(value: object, order: DateOrder) -> datetime:
    """A time, which is naive if the file gives no zone. `order` applies only where the date needs it."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    if len(text) < 100:
        with suppress(ValueError, ArithmeticError):
            time = _from_number(text) or _from_text(text, order)
            if time.year in _YEARS and abs(time.utcoffset() or timedelta()) < timedelta(hours=15):
                return time
    read_as = f" when read as {ORDER_NAMES[order]}" if depends_on_order(value) else ""
    raise InputError(
        f"{text[:60]!r} is not a time{read_as}. Write a whole date, such as 2025-03-14 09:30, "
        "with any zone as an offset such as +01:00, or give epoch seconds."
    )


def depends_on_order(value: object) -> bool:
    """Whether it is a date in numbers that does not begin with a four-digit year."""
    match = _NUMERIC.search(unicodedata.normalize("NFKC", value[:100])) if isinstance(value, str) else None
    return match is not None and len(match[1]) <= 2


class OrderEvidence:
    """Works out from all the dates of one file whether the day or the month comes first."""

    def __init__(self) -> None:
        self._only: dict[DateOrder, tuple[int, object]] = {}
        self._either: tuple[int, object] | None = None

    def see(self, line: int, value: object) -> None:
        if not depends_on_order(value):
            return
        readings: dict[DateOrder, datetime] = {}
        for order in ("dmy", "mdy"):
            with suppress(InputError):
                readings[order] = read_time(value, order)
        if len(readings) == 1:
            self._only.setdefault(next(iter(readings)), (line, value))
        elif len(set(readings.values())) == 2:
            self._either = self._either or (line, value)

    def verdict(self) -> DateOrder | None:
        """The order, or None if it makes no difference."""
        remedy = "Say which with --date-order dmy or --date-order mdy (date_order= in Python)."
        if len(self._only) == 2:
            (line, value), (other_line, other) = self._only["dmy"], self._only["mdy"]
            raise InputError(
                f"{value!r} on line {line} has the day first, but {other!r} on line {other_line} "
                f"has the month first. {remedy}"
            )
        if self._either and not self._only:
            line, value = self._either
            raise InputError(
                f"{value!r} on line {line} could have the day or the month first, "
                f"and no other date in the file settles it. {remedy}"
            )
        return next(iter(self._only), None)


def _from_number(text: str) -> datetime | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return _SERIAL_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return datetime.fromtimestamp(number / per_second, UTC)
    if text.isdigit() and len(text) in (8, 12, 14):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    raise ValueError(text)


def _from_text(text: str, order: DateOrder) -> datetime:
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?", text):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"[-+\d.,]+E[-+]?\d+", text, re.IGNORECASE):
        raise ValueError(text)  # 1.74E+12: a spreadsheet has rounded the time away
    text = re.sub(r"(?i)(?<=[\d ])([ap])\.? ?m\b\.?", r"\1m", text)
    # dateutil reads GMT+2 as POSIX does, two hours behind, and people mean two hours ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z ]+\)$", "", text)
    if match := _NUMERIC.search(text):
        date = _numeric_date(match, order)
        rest = f"{text[: match.start()]} {text[match.end() :]}".strip(" ,T")
        if clock := _CLOCK.fullmatch(rest):
            return _at_clock(date, clock)
        text = f"{date:%Y-%m-%d} {rest}"
    elif not re.search(r"\d{4}|^\d{1,2}-[A-Za-z]{3}-\d\d\b", text) or not re.search(
        r"[A-Za-z]{3}|\dT\d", text
    ):
        raise ValueError(text)
    # dateutil fills what is missing from a default, so a whole date is one that two defaults agree on.
    first, second = (parser.parse(text, default=datetime(2000 + n, n, n), tzinfos=_zone) for n in (4, 8))
    if first != second:
        raise ValueError(text)
    time: datetime = first
    return time


def _numeric_date(match: re.Match[str], order: DateOrder) -> datetime:
    parts = dict(zip("ymd" if len(match[1]) > 2 else order, match.group(1, 3, 4), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year < 70 else 1900
    return datetime(year, int(parts["m"]), int(parts["d"]))


def _at_clock(date: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock[1])
    if clock[4] and hour <= 12:
        hour = hour % 12 + (12 if clock[4].lower() == "p" else 0)
    return date.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError(name)  # CST, IST and BST each stand for several zones
    return None

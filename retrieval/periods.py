"""Stretches of time that a query names, and how near other times come to them. All in Unix seconds."""

from collections.abc import Iterable
from datetime import UTC, datetime
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..extract.times import TimeSpan

Seconds = NDArray[np.float64]
DAY = 86_400.0

_SLACK_DAYS = {"week": 3, "month": 8, "season": 20, "year": 60}
_FIRST, _LAST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1000, 9000))


class Period(NamedTuple):
    start: float
    end: float
    slack: float = DAY
    """How far out a time can be and still count for something."""

    def window(self) -> tuple[datetime, datetime]:
        """For a filter. A loose period, such as "two months ago", is widened."""
        margin = self.slack - DAY if self.slack > DAY else 0
        start, end = (min(max(time, _FIRST), _LAST) for time in (self.start - margin, self.end + margin))
        return datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC)


def period_of(span: TimeSpan, now: datetime) -> Period:
    start, end = span.start.timestamp(), span.end.timestamp()
    is_loose = end - start < 1.5 * DAY  # "three weeks ago" names one day, but means about then
    slack = DAY * (_SLACK_DAYS.get(span.precision, 1) if is_loose else 1)
    match span.relation:
        case "since":
            return Period(start, max(end, now.timestamp() + DAY), slack)
        case "after":
            return Period(end, inf, slack)
        case "before":
            return Period(-inf, start, slack)
        case "until":
            return Period(-inf, end, slack)
    return Period(start, end, slack)


def nearness(periods: Iterable[Period], starts: Seconds, ends: Seconds, *, late: float = 0) -> Seconds:
    """1 for an interval that meets a period, and falling off with the gap. `late` is more slack after it."""
    near = np.zeros(len(starts))
    for period in periods:
        early_by = np.maximum(period.start - ends, 0) / period.slack
        late_by = np.maximum(starts - period.end, 0) / (period.slack + late)
        np.maximum(near, np.exp(-np.minimum(early_by + late_by, 30)), out=near)
    return near

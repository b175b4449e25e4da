"""The fold for events: mentions of the same happening become one occurrence."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from .fold import Assertion, Interval
from .model import Claim, Precision

_DAYS: dict[Precision | None, float] = {"day": 1, "week": 7, "month": 31, "season": 92, "year": 366}


def window_end(start: datetime, precision: Precision | None) -> datetime:
    """The end of the day, week, month or other span in which an event is known to lie."""
    try:
        end = start + timedelta(days=_DAYS.get(precision, 1 / 24))
    except OverflowError:
        return start
    overshoots = precision in ("month", "season", "year") and start.day == 1 and end.day < 5
    return end.replace(day=1) if overshoots else end


def fold_events(assertions: Iterable[Assertion]) -> list[Interval]:
    """Mentions whose dates overlap are one event. An undated one joins the latest that it can be."""
    occurrences: list[Interval] = []
    for step in sorted(assertions, key=_most_precise_first):
        record, claim = step.record, step.record.claim
        candidates = [o for o in occurrences if _can_be(o, claim, record.message.at)]
        if candidates:
            max(candidates, key=lambda o: o.start or record.message.at).records.append(record)
        else:
            start = claim.valid_from or record.message.at
            end = claim.valid_to and max(claim.valid_to, start)
            precision = claim.precision if claim.valid_from else None
            occurrences.append(Interval(step.value, [record], start, end, precision))
    return occurrences


def _most_precise_first(step: Assertion) -> tuple[float, object]:
    claim = step.record.claim
    return _DAYS.get(claim.precision, 0) if claim.valid_from else float("inf"), step.record.order


def _can_be(occurrence: Interval, claim: Claim, said: datetime) -> bool:
    assert occurrence.start is not None
    if claim.amount is not None and any(
        r.claim.amount not in (None, claim.amount) for r in occurrence.records
    ):
        return False
    if claim.valid_from is None:
        return occurrence.start <= said
    starts_in_time = claim.valid_from < window_end(occurrence.start, occurrence.precision)
    return starts_in_time and occurrence.start < window_end(claim.valid_from, claim.precision)

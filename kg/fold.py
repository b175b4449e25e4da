"""The fold: from the claims of one slot to its intervals. It is pure, and arrival plays no part.

The rules that the comments cite are in docs/architecture.md.
"""

from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from .model import Precision, RecordedClaim

INSTANT = timedelta(seconds=1)
"""A claim holds at least when it was said, so an interval outlasts its last affirmation by this much."""


@dataclass(frozen=True, slots=True)
class Assertion:
    """A claim that gives the slot a value. Equal values are the same fact."""

    record: RecordedClaim
    value: str


@dataclass(frozen=True, slots=True)
class Ending:
    """A claim, from this slot or another, that closes the values it `matches`."""

    record: RecordedClaim
    matches: Callable[[str], bool]


@dataclass(slots=True)
class Interval:
    value: str
    records: list[RecordedClaim]
    start: datetime | None
    end: datetime | None = None
    precision: Precision | None = None
    closer: RecordedClaim | None = None
    affirmed: datetime | None = None
    """When it was last said to hold. None if it is still to come, or was corrected."""
    expires: bool = False
    """The end comes from a time to live, so a repeat puts it off."""

    def outlasts(self, time: datetime) -> bool:
        return self.end is None or time < self.end

    def earliest_end(self, said: datetime) -> datetime | None:
        """How far back a claim made at `said` may close this (rule 2)."""
        return self.affirmed and min(self.affirmed + INSTANT, said, self.end or said)

    def close(self, time: datetime, closer: RecordedClaim) -> None:
        time = max(time, self.start or time)
        if self.outlasts(time):
            self.end, self.closer, self.expires = time, closer, False

    def void(self, closer: RecordedClaim) -> None:
        self.end, self.closer, self.affirmed, self.expires = self.start, closer, None, False

    def spared_from(self, closer: RecordedClaim) -> bool:
        return any(closer.message.id in record.spared_from for record in self.records)


def fold(assertions: Iterable[Assertion], endings: Iterable[Ending] = ()) -> list[Interval]:
    """The intervals of a slot that holds one value at a time.

    A many-valued predicate has a slot for each value. Only intervals with no known start can overlap.
    """
    timeline: list[Interval] = []
    bygone: dict[object, Interval] = {}
    steps: list[Assertion | Ending] = [*assertions, *endings]
    for step in sorted(steps, key=lambda step: step.record.order):
        if isinstance(step, Ending):
            _end(timeline, step)
        elif step.record.is_over:
            _recall(timeline, bygone, step)
        else:
            _assert(timeline, step)
    for interval in sorted(bygone.values(), key=lambda interval: interval.start is None):
        _fit(timeline, interval)
        timeline.append(interval)
    return timeline


def _within_reach(timeline: list[Interval], skip: Interval | None = None) -> list[Interval]:
    """The latest intervals, back to the last affirmed one: no claim reaches past an affirmation."""
    reached = []
    for interval in reversed(timeline):
        if interval is not skip:
            reached.append(interval)
            if interval.affirmed:
                break
    return reached


def _standing(timeline: list[Interval], said: datetime) -> list[Interval]:
    """The intervals that hold at `said` or are still to come, earliest first."""
    return [i for i in reversed(_within_reach(timeline)) if i.outlasts(said) and i.end != i.start]


def _assert(timeline: list[Interval], step: Assertion) -> None:
    record, claim, said = step.record, step.record.claim, step.record.message.at
    standing = _standing(timeline, said)
    start, precision = claim.valid_from or said, claim.precision if claim.valid_from else None
    interval = next((i for i in standing if i.value == step.value), None)
    if interval is None:
        if claim.stance == "correct" and standing:  # rule 6
            wrong = max(standing, key=lambda i: i.records[-1].order)
            if not claim.valid_from and wrong.start:
                start, precision = wrong.start, wrong.precision
            wrong.void(record)
            for earlier in _within_reach(timeline):
                if earlier.closer in wrong.records:
                    earlier.end = None
        interval = Interval(step.value, [record], None, expires=True)
    else:  # rule 4
        interval.records.append(record)
    if interval.start is None or start < interval.start:
        timeline[:] = [i for i in timeline if i is not interval] if interval.start else timeline
        interval.start = _make_room(timeline, interval, start, record)
        interval.precision = precision if interval.start == start else None
        insort(timeline, interval, key=lambda i: i.start or said)
    if interval.start <= said:
        interval.affirmed = said
    _limit(timeline, interval, record)


def _make_room(timeline: list[Interval], new: Interval, start: datetime, record: RecordedClaim) -> datetime:
    """Close what is in the way of `new`, and return how early it can start (rule 2)."""
    said = record.message.at
    others = _within_reach(timeline)
    for other in others:
        floor = other.end if other.value == new.value and other.affirmed else other.earliest_end(said)
        start = max(start, floor or start)
    for other in others:
        is_announced = other.start is not None and start <= said < other.start
        if not is_announced:
            other.close(start, record)
    return start


def _limit(timeline: list[Interval], interval: Interval, record: RecordedClaim) -> None:
    """Apply a stated end or a time to live, and stop where an announced value begins."""
    stated, expiry = record.claim.valid_to, record.message.expires_at
    if stated and not (expiry and expiry < stated):
        interval.end, interval.closer, interval.expires = stated, None, False
    elif interval.expires:
        interval.end = expiry and max(expiry, interval.end or expiry)
        interval.expires = expiry is not None
    if interval.start and interval.end:
        interval.end = max(interval.start, interval.end)
    for later in reversed(timeline):
        if later is interval:
            break
        if later.start and later.start != later.end:
            interval.close(later.start, later.records[0])


def _end(timeline: list[Interval], step: Ending) -> None:
    record, claim, said = step.record, step.record.claim, step.record.message.at
    stated = (claim.valid_to if claim.stance == "end" else claim.valid_from) or said
    for interval in _standing(timeline, said):
        if step.matches(interval.value) and not interval.spared_from(record):
            if claim.stance == "correct":
                interval.void(record)
            else:
                interval.close(max(stated, interval.earliest_end(said) or stated), record)


def _recall(timeline: list[Interval], bygone: dict[object, Interval], step: Assertion) -> None:
    """A state told in the past tense replaces nothing, but its own value is over (rule 5)."""
    record, claim, said = step.record, step.record.claim, step.record.message.at
    end = min(claim.valid_to or said, said)
    for known in reversed(timeline):
        if known.value == step.value and known.affirmed and known.start and known.start <= end:
            if claim.valid_from and not known.outlasts(claim.valid_from):
                break
            if known.outlasts(said) and not known.spared_from(record):
                known.close(max(end, known.earliest_end(said) or end), record)
            known.records.append(record)
            return
    fresh = Interval(step.value, [], claim.valid_from and min(claim.valid_from, end), end, claim.precision)
    bygone.setdefault((step.value, claim.valid_from, claim.valid_to), fresh).records.append(record)


def _fit(timeline: list[Interval], bygone: Interval) -> None:
    """Trim a past state to the gap that the other values leave."""
    assert bygone.end is not None
    start, end = bygone.start, bygone.end
    for other_start, other_end in sorted((i.start, i.end) for i in timeline if i.start and i.start != i.end):
        if start is None or start < other_start:
            end = min(end, other_start)
            break
        start = max(start, other_end or end)
    if start is not None and start >= end:
        start = end = bygone.start or end
    bygone.start, bygone.end = start, end

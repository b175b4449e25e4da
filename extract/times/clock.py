"""The time of day, beside a phrase that names the day."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from .periods import Period, minute_of
from .reader import Reader

_CLOCK = re.compile(
    r"""T?(?P<hour>[01]?[0-9]|2[0-3])
    (?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,][0-9]{1,9})?)?)?
    (?:\s?(?P<half>[ap])(?:\.m\.|m\b)
      |(?P<offset>Z\b|\s?(?:UTC|GMT)\b(?![+-])
        |(?<=:[0-9]{2})(?:\+|(?<=:[0-9]{2}:[0-9]{2})-)[01][0-9]:?[0-5][0-9])
      |(?![0-9]))""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Clock:
    since_midnight: timedelta
    offset: str = ""
    either_half: bool = False
    """"At 8" does not say whether it is morning or evening."""


def clock(reader: Reader) -> Clock | None:
    """at 5pm, 17:30, at noon"""
    reader.take(",")
    reader.take("at", "@", "around", "by")
    led = reader.peek(-1) in ("at", "@")
    if word := reader.take("noon", "midday", "midnight"):
        # Midnight ends the day that is named, and belongs to it.
        return Clock(timedelta(hours=23, minutes=59) if word == "midnight" else timedelta(hours=12))
    found = reader.match(_CLOCK)
    if found is None:
        return None
    hour, half = int(found["hour"]), (found["half"] or "").lower()
    only_a_number = not (half or found["minute"] or reader.take("o'clock"))
    if (only_a_number and not (led and reader.ends_clause())) or (half and not 1 <= hour <= 12):
        return None
    if half:
        hour = hour % 12 + 12 * (half == "p")
    offset = (found["offset"] or "").strip()
    return Clock(
        timedelta(hours=hour, minutes=int(found["minute"] or 0), seconds=int(found["second"] or 0)),
        "Z" if offset.isalpha() else offset,
        either_half=not (half or offset or found["second"]) and hour < 12 and found["hour"][0] != "0",
    )


def at_clock(reader: Reader, day: Period, time: Clock, day_part: str) -> Period:
    """`day_part` is the last word of the day's phrase, which may settle "at 8". Else 1 to 6 are p.m."""
    moment = day.start + time.since_midnight
    is_late = day_part in ("afternoon", "evening", "night", "tonight")
    if time.either_half and (is_late or (moment.hour < 7 and day_part != "morning")):
        moment += timedelta(hours=12)
    if time.offset:
        moment = reader.local(moment, time.offset)
    return replace(minute_of(moment), floating=day.floating)
